import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { questionsOf } from '../../../lib/model/held-out/questions.js';

const SIZE = 40;
const flags = (isSet: (id: number) => boolean) => Uint8Array.from({ length: SIZE }, (_, id) => Number(isSet(id)));
const vocabulary = {
  ...{ size: SIZE, bos: 0, pad: 1, eos: 2, unk: 3, mask: 4 },
  ...{ isSpecial: flags((id) => id < 5), startsWord: flags((id) => id % 3 === 0) },
};

const lines = fc.array(
  fc.array(fc.oneof(fc.constant(3), fc.integer({ min: 5, max: SIZE - 1 })), { maxLength: 60, size: 'max' }),
);

function documentOf(ofLines: number[][]) {
  const lineEnds = ofLines.map((_, line) => ofLines.slice(0, line + 1).flat().length);
  return { ids: Int32Array.from(ofLines.flat()), lineEnds: Int32Array.from(lineEnds) };
}

const maskedTokens = ({ examples }) => examples.flatMap(({ ids, positions }) => positions.map((at) => ids[at]));

test('15% of the known tokens are masked, the same ones at any length', () => {
  const property = fc.property(lines, fc.integer({ min: 8, max: 40 }), (ofLines, length) => {
    const [short, long] = [length, 512].map((most) => questionsOf(documentOf(ofLines), vocabulary, most, 1));
    const known = ofLines.flat().filter((id) => id > 4).length;
    assert.is(maskedTokens(short).length, known && Math.max(1, Math.round(0.15 * known)));
    assert.equal([short.hash, maskedTokens(short)], [long.hash, maskedTokens(long)]);
    assert.ok(maskedTokens(short).every((id) => id > 4));
    assert.ok(short.examples.every(({ ids }) => ids.length <= length && ids[0] === 0 && ids.at(-1) === 2));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('another seed asks other questions', () => {
  const document = documentOf([Array.from({ length: 200 }, (_, at) => 5 + (at % 35))]);
  const [first, second] = [1, 2].map((seed) => questionsOf(document, vocabulary, 64, seed));
  assert.is.not(first.hash, second.hash);
  assert.not.equal(maskedTokens(first), maskedTokens(second));
});

test.run();
