import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Ngrams } from '../../../lib/text/quality/repetition.js';
import { qualityJudge, RULE_NAMES } from '../../../lib/text/quality/rules.js';
import { ENGLISH_SPLITTING, FRENCH_SPLITTING, splitStretch } from '../../../lib/text/quality/splitting.js';
import { WordSplitter } from '../../../lib/text/quality/tokens.js';

const splitters = new Map([FRENCH_SPLITTING, ENGLISH_SPLITTING].map((rules) => [rules, new WordSplitter(rules)]));

function spaced(text: string, splitting = FRENCH_SPLITTING) {
  const splitter = splitters.get(splitting);
  return Array.from(splitter.split(Buffer.from(text)), (token) => splitter.texts[token]).join(' ');
}

test('splits words as spaCy does', () => {
  assert.is(
    spaced("«L'eau, dit-il, qu’on boit aujourd'hui (3,5km) à Saint-Malo...» cf. www.a.fr/b-c chou-rave/navet."),
    "« L' eau , dit -il , qu’ on boit aujourd'hui ( 3,5 km ) à Saint-Malo ... » cf. www.a.fr/b-c chou - rave / navet .",
  );
  assert.is(
    spaced("Mr. Lee's well-aged brie isn't $5.", ENGLISH_SPLITTING),
    "Mr. Lee 's well - aged brie is n't $ 5 .",
  );
});

test('a very long stretch loses no character', () => {
  for (const unit of ['(', 'a.', 'a-', ')', '.', 'a@']) {
    const text = `x${unit.repeat(20_000)}`;
    assert.is(spaced(text).replaceAll(' ', ''), text);
  }
});

test('the short cut for usual words gives what the rules do', () => {
  const parts = [
    'l',
    'D',
    "'",
    '’',
    '(',
    ')',
    ',',
    ';',
    '.',
    'etc',
    'juill',
    'Mrs',
    'maison',
    'ÉTÉ',
    'à',
    '中',
    'n',
    't',
  ];
  const stretch = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 5 }).map((some) => some.join(''));
  const agrees = (text, splitting) => spaced(text, splitting) === splitStretch(text, splitting).join(' ');
  fc.assert(fc.property(stretch, fc.constantFrom(FRENCH_SPLITTING, ENGLISH_SPLITTING), agrees), {
    seed: 1,
    numRuns: 3000,
  });
});

test('counts n-grams as a table of strings would', () => {
  const agrees = (words: string[]) => {
    const splitter = splitters.get(FRENCH_SPLITTING);
    const ngrams = new Ngrams().read(splitter.split(Buffer.from(words.join(' '))), splitter.characters.values);
    const runs = (size: number) => words.slice(size - 1).map((_, at) => words.slice(at, at + size).join(' '));
    const counts = runs(2).map((run, _, all) => all.filter((other) => other === run).length);
    const most = Math.max(0, ...counts);
    assert.is(ngrams.commonest(2), most && most * runs(2)[counts.indexOf(most)].length);
    const met = new Set();
    let repeated = 0;
    for (let at = 0, all = runs(5); at < all.length; at += met.size < met.add(all[at]).size ? 1 : 5) {
      if (met.has(all[at])) repeated += all[at].replaceAll(' ', '').length;
    }
    assert.is(ngrams.repeated(5), repeated);
  };
  const words = fc.array(fc.constantFrom('un', 'deux', 'trois'), { maxLength: 120, size: 'max' });
  fc.assert(fc.property(words, agrees), { seed: 1 });
});

// For each rule, a text and the value that the rule must measure on it, worked out by hand.
const MEASURES: Record<string, [text: string, value: number]> = {
  'repeated-paragraphs': ['a\n\nb\n\n\na\n\nc', 1 / 4],
  'repeated-paragraph-characters': ['abc\n\nabc', 3 / 8],
  'repeated-lines': ['a\na\n\na\nb', 2 / 4],
  'repeated-line-characters': ['é🧀\né🧀', 2 / 5],
  'top-2-gram': ['a bb a bb c', 8 / 11],
  'repeated-5-grams': ['a b c d e a b c d e f', 5 / 21],
  'few-punctuated-lines': ['a.\r\n \nb\nc ?\nd. ', 2 / 4],
  'short-lines': [`${'é'.repeat(30)}\n${'a'.repeat(31)}`, 1 / 2],
  'repeated-text': ['ab\nab\nc', 2 / 5],
  'line-breaks': ['a, b\nc', 1 / 4],
  'few-words': ["l'eau , là !", 3],
  'long-words': ['ab, abcd', 3],
  hashes: ['# a b c', 1 / 4],
  ellipses: ['a... b…', 2 / 4],
  'bullet-lines': [' - a\n• b\nc\n', 2 / 3],
  'ellipsis-lines': ['a... \nb', 1 / 2],
  'few-letters': ['a 1 , b2', 2 / 4],
  'few-stop-words': ["de de La l'eau", 2],
};

test('each rule turns at the value it should measure', () => {
  const off = Object.fromEntries(RULE_NAMES.map((name) => [name, 'off' as const]));
  for (const [rule, [text, value]] of Object.entries(MEASURES)) {
    const verdicts = [-1e-6, 0, 1e-6].map((step) =>
      qualityJudge('fr', { ...off, [rule]: value + step })(Buffer.from(text)),
    );
    assert.equal(verdicts, rule.startsWith('few') ? [undefined, undefined, rule] : [rule, undefined, undefined], rule);
  }
});

test.run();
