import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { outputFolder } from '../../engine/pipeline/outputs.js';
import { seed } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { sum } from '../../lib/algorithms/collections.js';
import { textColumn } from '../../lib/arrow/columns.js';
import { indicesWhere, takeRows } from '../../lib/arrow/take.js';
import { drawsForTexts } from '../../lib/text/sampling.js';
import { SUM_TOLERANCE, summingToOne } from './shares.js';

const MOST_OUTPUTS = 100;

const params = z.strictObject({
  shares: z
    .record(z.string().regex(/^[\w-]{1,60}$/), z.number().positive().max(1), {
      error: 'expected names of letters and digits, each with a share above 0',
    })
    .superRefine((shares, context) => summingToOne(Object.values(shares), context))
    .refine((shares) => Object.keys(shares).length <= MOST_OUTPUTS, { error: `there may be ${MOST_OUTPUTS} at most` })
    .describe("Each output's share of the documents, such as `{ train: 0.99, validation: 0.01 }`."),
  seed: seed(),
});
type Params = z.infer<typeof params>;

async function map(batch: RecordBatch, task: Task<Params>): Promise<void> {
  const { shares } = task.params;
  const draws = drawsForTexts(textColumn(batch, 'text'), task.params.seed);
  // The order in which the shares were written enters no key, so it must not change the result.
  const names = Object.keys(shares).sort();
  const ends = names.map((_, at) => sum(names.slice(0, at + 1), (name) => shares[name])).with(-1, 1 + SUM_TOLERANCE);
  for (const [at, name] of names.entries()) {
    const rows = indicesWhere(batch.numRows, (row) => draws[row] >= (ends[at - 1] ?? 0) && draws[row] < ends[at]);
    task.count('outputs', name, rows.length);
    await task.emit(takeRows(batch, rows), outputFolder(name));
  }
}

export default defineStage<Params>({
  name: 'split',
  version: 1,
  summary: 'Deals documents to several outputs by a hash of their text, so that each always falls in the same one.',
  params,
  input: 'documents',
  output: 'documents',
  outputs: ({ shares }) => Object.keys(shares),
  phases: { map },
  columns: (_, input) => input,
});
