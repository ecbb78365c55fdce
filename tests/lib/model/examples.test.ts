import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { type Corpus, trainingExamples } from '../../../lib/model/pretraining/examples.js';
import { learningRateAt } from '../../../lib/model/schedule.js';
import { maskedSequences } from '../../../schemas/corpus.js';

const test = suite('what pre-training sees');

const SIZE = 40;
const STORED = { positions: [0], replacements: [0] };
let reads = 0;
const shards = [[10, 11, 12], [13], [14, 15, 16, 17, 18, 19]].map((firsts) => ({
  rows: firsts.length,
  read() {
    reads++;
    return batchFromRows(
      maskedSequences,
      firsts.map((first) => ({ id: `${first}`, split: 'train', ids: new Array(20).fill(first), ...STORED })),
    );
  },
}));
const tables = { isSpecial: new Uint8Array(SIZE), startsWord: new Uint8Array(SIZE) };
const corpus: Corpus = {
  train: shards,
  validation: [],
  vocabulary: { size: SIZE, bos: 0, pad: 1, eos: 2, unk: 3, mask: 4, ...tables },
  mask: { unit: 'subword', rate: 0.25, seed: 1 },
  length: 20,
};

function take(start: number, count: number) {
  const examples = trainingExamples(corpus, 1, start);
  return Array.from({ length: count }, () => examples.next().value).map(({ ids, positions }) => ({
    first: ids[0],
    positions: Array.from(positions),
  }));
}

test('each epoch has every sequence once, in its own order, with the stored masks and then new ones', () => {
  const epochs = [0, 10, 20].map((start) => take(start, 10));
  assert.is(new Set(epochs.map((epoch) => epoch.map(({ first }) => first).join())).size, 3);
  for (const epoch of epochs) epoch.sort((left, right) => left.first - right.first);
  for (const epoch of epochs)
    assert.equal(
      epoch.map(({ first }) => first),
      [10, 11, 12, 13, 14, 15, 16, 17, 18, 19],
    );
  assert.equal(
    epochs.map(([{ positions }]) => positions.length),
    [1, 5, 5],
  );
  assert.not.equal(epochs[1], epochs[2]);
});

test('a run can go on from any example, reading one shard to do so', () => {
  const all = take(0, 30);
  for (let start = 0; start < all.length; start++) assert.equal(take(start, all.length - start), all.slice(start));
  reads = 0;
  take(1_000_009, 1);
  assert.is(reads, 1);
});

test('the rate rises to its peak, then falls towards zero', () => {
  const rates = (warmup: number) =>
    [1, 2, 3, 4, 5, 6].map((step) => learningRateAt(step, { peak: 12, warmup, steps: 6 }));
  assert.equal(rates(2), [6, 12, 12, 9, 6, 3]);
  assert.equal(rates(0), [12, 10, 8, 6, 4, 2]);
});

test.run();
