import { readFileSync, writeFileSync } from 'node:fs';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
// Compiled, since its thread cannot load TypeScript.
import { Feeder } from '../../../dist/lib/model/pretraining/feeder.js';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { encodeParquet } from '../../../lib/formats/parquet.js';
import { trainingExamples } from '../../../lib/model/pretraining/examples.js';
import { feedsOf, layoutOf } from '../../../lib/model/pretraining/feeds.js';
import { maskedSequences } from '../../../schemas/corpus.js';
import { Project } from '../../support/project.js';

const test = suite('the thread that builds batches');

const SIZE = 40;
const project = new Project();
const train = [10, 20].map((first) => {
  const rows = [0, 1, 2].map((row) => ({ id: `${first + row}`, ids: new Array(8).fill(first + row) }));
  const batch = batchFromRows(
    maskedSequences,
    rows.map((row) => ({ ...row, split: 'train', positions: [1], replacements: [4] })),
  );
  const path = project.at(`${first}.parquet`);
  writeFileSync(path, encodeParquet(batch));
  return { rows: rows.length, path, sha256: sha256(readFileSync(path)), read: () => batch };
});
const tables = { isSpecial: new Uint8Array(SIZE), startsWord: new Uint8Array(SIZE) };
const vocabulary = { size: SIZE, bos: 0, pad: 1, eos: 2, unk: 3, mask: 4, ...tables };
const corpus = {
  train,
  validation: [],
  vocabulary,
  mask: { unit: 'subword', rate: 0.25, seed: 1 },
  length: 8,
} as const;
const course = { layout: layoutOf(2, 8, 0.25, 1, true), seed: 1, batch: 4, firstStep: 1, threads: 1 };

for (const threads of [1, 3])
  test(`${threads} threads give the updates of a plain reading, from any step and across epochs`, async () => {
    using feeder = new Feeder(corpus, { ...course, threads });
    const examples = trainingExamples(corpus, 1, 4);
    for (let step = 0; step < 4; step++) {
      const batch = Array.from({ length: 4 }, () => examples.next().value);
      assert.equal(await feeder.next(), { feeds: [...feedsOf(batch, course.layout)], tokens: 32 });
    }
  });

test("a damaged shard fails with its own reader's error", async () => {
  const read = () => {
    throw new Error('make it again');
  };
  using feeder = new Feeder({ ...corpus, train: [{ ...train[0], path: train[1].path, read }] }, course);
  assert.is(await feeder.next().catch(({ message }) => message), 'make it again');
});

test.run();
