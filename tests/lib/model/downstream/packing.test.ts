import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { sum } from '../../../../lib/algorithms/collections.js';
import { Random } from '../../../../lib/algorithms/random.js';
import { labellingLayout, trainingLayout } from '../../../../lib/model/downstream/layout.js';
import type { Network } from '../../../../lib/model/downstream/network.js';
import { packedIds, packRows, wordSlots } from '../../../../lib/model/downstream/packing.js';
import { pairWindow, windowsOf } from '../../../../lib/model/downstream/subwords.js';

const test = suite('windows and packing');

const FRAME = { start: 0, end: 2, separator: [2, 2] };
const PADDING = 1;

function networkOf(sentences: number[][][], window: number, needsWholeSentences: boolean) {
  const windows = (sentence: number, length: number) => windowsOf(sentences[sentence], sentence, length, FRAME);
  return { heads: [{ needsWholeSentences }], window, windows } as unknown as Network;
}

test('every word of every sentence gets one slot, which holds its first piece', () => {
  const word = fc.array(fc.integer({ min: 4, max: 999 }), { minLength: 1, maxLength: 9 });
  const sentences = fc.array(fc.array(word, { minLength: 1, maxLength: 20 }), { minLength: 1, maxLength: 12 });
  const sizes = fc.record({ window: fc.integer({ min: 3, max: 60 }), batch: fc.integer({ min: 1, max: 20 }) });
  const property = fc.property(sentences, sizes, fc.boolean(), (all, { window, batch }, isWhole) => {
    const network = networkOf(all, window, isWhole);
    const numbers = [...all.keys()];
    const training = trainingLayout(network, numbers, { batch, mostSlots: 64, mayCut: true });
    for (const { groups, grid } of [training, labellingLayout(network, numbers, 64)]) {
      const found = all.map((): number[] => []);
      for (const placed of packRows(groups, grid)) {
        const { ids, positions } = packedIds(placed.flat(), grid, PADDING);
        assert.ok(Math.max(...positions) < window);
        for (const group of placed) {
          found[group[0].sentence].push(...wordSlots(group).map((slot) => ids[slot]));
          for (const { slot, ids } of group) assert.ok((slot % grid.length) + ids.length <= grid.length);
        }
      }
      assert.equal(
        found.map((ids) => ids.sort()),
        all.map((words) => words.map(([first]) => first).sort()),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('updates hold about the asked number of sentences, and little padding', () => {
  const random = new Random(1);
  const sentences = Array.from({ length: 2000 }, () =>
    new Array(Math.ceil(Math.exp(3 + 0.6 * random.normal()))).fill([5]),
  );
  for (const batch of [16, 128]) {
    const options = { batch, mostSlots: 1024, mayCut: true };
    const { groups, grid, parts } = trainingLayout(networkOf(sentences, 512, true), [...sentences.keys()], options);
    const batches = [...packRows(groups, grid)].length;
    assert.ok(sum(groups.flat(), ({ ids }) => ids.length) > 0.9 * batches * grid.rows * grid.length);
    assert.ok(Math.abs(sentences.length / (batches / parts) / batch - 1) < 0.1);
    assert.ok(grid.rows * grid.length < 1100);
  }
});

test("a pair is framed as RoBERTa's, and its longer side is cut first", () => {
  assert.equal(pairWindow([[5], [6, 7]], [[8]], 0, 20, FRAME).ids, [0, 5, 6, 7, 2, 2, 8, 2]);
  assert.equal(pairWindow([[5, 6, 7, 8]], [[9]], 0, 7, FRAME).ids, [0, 5, 6, 2, 2, 9, 2]);
  assert.equal(pairWindow([[9]], [[5, 6, 7, 8]], 0, 7, FRAME).ids, [0, 9, 2, 2, 5, 6, 2]);
});

test.run();
