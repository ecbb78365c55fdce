import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { qualityJudge } from '../../../lib/text/quality/judge.js';
import { TextMeter } from '../../../lib/text/quality/meter.js';
import { BUILT_IN_SETTINGS } from '../../../lib/text/quality/settings.js';
import { splittingOf } from '../../../lib/text/quality/splittings.js';
import { splitByPatterns } from '../../support/split-by-patterns.js';
import { tokensOf } from '../../support/tokens-of.js';

const spaced = (text: string, language = 'fr') => tokensOf(text, language).join(' ');

test('splits words as spaCy does', () => {
  assert.is(
    spaced("«L'eau, dit-il, qu’on boit aujourd'hui (3,5km) à Saint-Malo...» cf. www.a.fr/b-c chou-rave/navet."),
    "« L' eau , dit -il , qu’ on boit aujourd'hui ( 3,5 km ) à Saint-Malo ... » cf. www.a.fr/b-c chou - rave / navet .",
  );
  assert.is(spaced("Mr. Lee's well-aged brie isn't $5.", 'en'), "Mr. Lee 's well - aged brie is n't $ 5 .");
});

test('each language has its own cuts', () => {
  const cuts = {
    deu_Latn: ['Am 3. Mai kam z.B. die E-Mail (1/2).', 'Am 3. Mai kam z.B. die E-Mail ( 1 / 2 ) .'],
    spa_Latn: ['¿El 10% franco-alemán, Sr. Gil?', '¿ El 10% franco-alemán , Sr. Gil ?'],
    rus_Cyrl: ['Кто-то в 1990 г. ушёл.', 'Кто - то в 1990 г. ушёл .'],
    ita_Latn: ["Dell'acqua, l'uva.", "Dell' acqua , l' uva ."],
    arb_Arab: ['في عام، ثم بعد.', 'في عام ، ثم بعد.'],
    tam_Taml: ['அவர் வந்தார்.', 'அவர் வந்தார் .'],
    cmn_Hani: ['我们在a.fr/2.5%喜欢中国，“历史”很长。', '我们 在 a . fr / 2.5% 喜欢 中国 ， “ 历史 ” 很 长 。'],
    jpn_Jpan: ['私はa.fr/2.5のチーズが好きです。', '私 は a . fr / 2 . 5 の チーズ が 好き です 。'],
    tha_Thai: ['ฉันชอบกินข้าว', 'ฉัน ชอบ กิน ข้าว'],
    kor_Hang: ['치즈는 프랑스에서 왔다.', '치즈 는 프랑스 에서 왔 다 .'],
    bod_Tibt: ['བོད་དང་རྒྱ།', 'བོད་ དང་ རྒྱ །'],
  };
  for (const [language, [text, tokens]] of Object.entries(cuts)) assert.is(spaced(text, language), tokens);
});

test('a long run with no space has the same words all along', () => {
  const words = tokensOf('ฉันชอบกินข้าว'.repeat(150), 'tha_Thai');
  assert.is(words.join(' '), Array(150).fill('ฉัน ชอบ กิน ข้าว').join(' '));
  const rare = `${'𠀀'.repeat(3000)}${'ア'.repeat(3000)}`;
  assert.is(tokensOf(`中${rare}`, 'jpn_Jpan').join(''), `中${rare}`);
});

test('a very long stretch loses no character', () => {
  for (const unit of ['(', 'a.', 'a-', ')', '.', 'a@']) {
    const text = `x${unit.repeat(20_000)}`;
    assert.is(spaced(text).replaceAll(' ', ''), text);
  }
});

test('French and English are cut as their rules, written as patterns, cut them', () => {
  const parts = [
    ..."l D d ' ’ ( ) , ; : . .. … - -- – / @ :// http fr a A AB est ce il anti Saint en n't s ll 5 km m² €".split(' '),
    ...'% + © 中 。 « ? # _ ° n etc Mrs maison ÉTÉ = * C e.g 𐐀 \u00a0 \t'.split(' '),
  ];
  const text = fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 7 }).map((some) => some.join(''));
  const agrees = (text, language) => assert.equal(tokensOf(text, language), splitByPatterns(text, language));
  const examples = ['arc-en-ciel,', 'a@b.fr/c:d', 'Est-ce', 'anti-l’eau-là'].map((one) => [one, 'fr']);
  fc.assert(fc.property(text, fc.constantFrom('fr', 'en'), agrees), { seed: 1, numRuns: 5000, examples });
});

test('counts n-grams as a table of strings would', () => {
  const meter = new TextMeter(splittingOf('fr'));
  const agrees = (words: string[]) => {
    meter.countLines(Buffer.from(words.join(' ')));
    meter.countTokens();
    const measured = meter.countNgrams();
    const runs = (size: number) => words.slice(size - 1).map((_, at) => words.slice(at, at + size).join(' '));
    for (const size of [2, 3, 4]) {
      const counts = runs(size).map((run, _, all) => all.filter((other) => other === run).length);
      const most = Math.max(0, ...counts);
      assert.is(measured(size), most && most * runs(size)[counts.indexOf(most)].length);
    }
    for (const size of [5, 7, 10]) {
      const met = new Set();
      let repeated = 0;
      for (let at = 0, all = runs(size); at < all.length; at += met.size < met.add(all[at]).size ? 1 : size) {
        if (met.has(all[at])) repeated += all[at].replaceAll(' ', '').length;
      }
      assert.is(measured(size), repeated);
    }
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
  for (const [rule, [text, value]] of Object.entries(MEASURES)) {
    const verdicts = [-1e-6, 0, 1e-6].map((step) =>
      qualityJudge('fr', { ...BUILT_IN_SETTINGS.get('fr'), thresholds: { [rule]: value + step } })(Buffer.from(text)),
    );
    assert.equal(verdicts, rule.startsWith('few') ? [undefined, undefined, rule] : [rule, undefined, undefined], rule);
  }
});

test('the measures of a text do not depend on which rules are on', () => {
  const french = BUILT_IN_SETTINGS.get('fr');
  const [bare, judged] = [{}, { 'repeated-10-grams': 1 }].map((thresholds) => {
    const heard = [];
    qualityJudge('fr', { ...french, thresholds }, (measures) => heard.push(measures))(
      Buffer.from('a bb a bb c d e f g h i'),
    );
    return heard;
  });
  assert.equal([judged.length, judged], [1, bare]);
});

test.run();
