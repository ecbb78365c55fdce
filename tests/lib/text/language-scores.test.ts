import { eld } from 'eld/small';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BUILT_IN_LANGUAGES } from '../../../lib/text/language/built-in.js';
import { LanguageScores } from '../../../lib/text/language/scores.js';
import { ENGLISH, FRENCH, GERMAN } from '../../support/fasttext.js';

const WORDS = [
  ...[ENGLISH, FRENCH, GERMAN].flat().join(' ').split(' '),
  ..."' ’ ` , … 12 😀 İstanbul ΟΔΟΣ ΣΟΦΙΑ Москва 今天的天气很好 नमस्ते aujourd’hui".split(' '),
  'a'.repeat(75),
];

test("the scores of the built-in detector are eld's own", () => {
  const ours = new LanguageScores();
  const codes = Object.values(eld.info().Languages);
  assert.equal(codes.with(codes.indexOf('ku'), 'ckb'), BUILT_IN_LANGUAGES);
  const word = fc.tuple(fc.constantFrom(...WORDS), fc.constantFrom(' ', ' ', '. ', " '", '\n'));
  const agrees = (words) => {
    const text = words.flat().join('');
    const found = eld.detect(text);
    assert.is(ours.read(text), found.language !== '');
    const scores = found.getScores();
    for (const [at, code] of codes.entries()) {
      const mean = ours.means[at] || 0;
      assert.ok(Math.abs(mean / (mean + 25) - (scores[code] ?? 0)) < 1e-12, code);
    }
  };
  fc.assert(fc.property(fc.array(word, { maxLength: 90, size: 'max' }), agrees), { seed: 1, numRuns: 400 });
});

test.run();
