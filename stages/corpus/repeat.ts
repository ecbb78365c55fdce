import { DataType, type Field, Precision, type RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { type Declaration, defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { cellReader } from '../../lib/arrow/cells.js';
import { textColumn } from '../../lib/arrow/columns.js';
import { packFields } from '../../lib/arrow/packed-fields.js';
import { dataAt } from '../../lib/arrow/paths.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { takeRows } from '../../lib/arrow/take.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { fieldsOfAll, requireColumn } from './shard-fields.js';

/** FineWeb-2's rehydration: pages with some copies are the best, and those with a thousand are mostly boilerplate. */
const REHYDRATION = { 1: 1, 2: 2, 3: 3, 5: 5, 100: 8, 1000: 1 };
const CLUSTER_SIZE = 'cluster_size';
const MOST_COPIES = 1000;
/** A document weighs at least this, which bounds the rows of a shard of very short texts. */
const LEAST_WEIGHT = 100;

const params = z.strictObject({
  by: z.string().min(1).optional().describe('The column of numbers that decides. By default `cluster_size`.'),
  copies: z
    .record(z.string(), z.int().min(0).max(MOST_COPIES))
    .refine((table) => Object.keys(table).every((bound) => /^-?\d+(\.\d+)?$/.test(bound)), {
      error: 'expected numbers as lower bounds, such as { 1: 1, 10: 3 }',
    })
    .refine((table) => Object.keys(table).length > 0, { error: 'expected at least one lower bound' })
    .default(REHYDRATION)
    .describe(
      'For each lower bound, how many times to give a document whose number is at least that and below the next ' +
        "bound. One below them all, or with no number, is given once. The default is FineWeb-2's.",
    ),
});
type Params = z.infer<typeof params>;

/** The columns below `read` are not known in advance, but it is known whether `near-dedup` will add this one. */
function infer({ by }: Params, nearest: (fact: string) => Declaration[]): undefined {
  const [without] = nearest('without cluster sizes');
  if (by === undefined && without && nearest('with cluster sizes').length === 0)
    throw new UsageError(
      `needs the column "${CLUSTER_SIZE}", which "${without.stage}" does not add. Set annotate: true on near-dedup, ` +
        'or name a column of your files in "by"',
    );
}

function checkColumn(fields: readonly Field[], by = CLUSTER_SIZE): void {
  if (by === CLUSTER_SIZE && !fields.some(({ name }) => name === by))
    throw new UsageError(
      'its input has no column "cluster_size". Set annotate: true on near-dedup, or name another in "by"',
    );
  requireColumn(fields, 'by', by);
}

/** Gives each row's number of copies, or nothing if the row has no number. */
function copiesReader(batch: RecordBatch, { by = CLUSTER_SIZE, copies }: Params): (row: number) => number | undefined {
  const column = dataAt(batch, by);
  if (!column || DataType.isNull(column.data.type)) return () => undefined;
  const { type } = column.data;
  if (!DataType.isInt(type) && !DataType.isFloat(type))
    throw new DataError(`the column "${by}" is ${type}, and "by" needs one of numbers`);
  // A score of 0.7 in single precision is a little below the 0.7 of the table.
  const rounded = DataType.isFloat(type) && type.precision === Precision.SINGLE ? Math.fround : Number;
  const steps = Object.entries(copies)
    .map(([bound, count]) => ({ bound: rounded(Number(bound)), count }))
    .sort((first, second) => second.bound - first.bound);
  const cellAt = cellReader(column.data);
  return (row) => {
    const value = column.hasValue(row) ? Number(cellAt(row)) : Number.NaN;
    return Number.isNaN(value) ? undefined : (steps.find(({ bound }) => bound <= value)?.count ?? 1);
  };
}

/**
 * The rows of each shard to give. Copies keep their id, and share a shard, where later stages tell equal ids apart.
 * A shard has all its first copies, then all its second ones, so that copies are seldom neighbours.
 */
function* shardsOf(batch: RecordBatch, copies: readonly number[]): Generator<number[]> {
  const { offsets } = textColumn(batch, 'text');
  let passes: number[][] = [];
  let bytes = 0;
  for (const [row, count] of copies.entries()) {
    const weight = Math.max(LEAST_WEIGHT, offsets[row + 1] - offsets[row]);
    for (let copy = 0; copy < count; copy++) {
      if (bytes >= (copy === 0 ? SHARD_BYTES : 2 * SHARD_BYTES)) {
        yield passes.flat();
        [passes, bytes] = [[], 0];
      }
      passes[copy] ??= [];
      passes[copy].push(row);
      bytes += weight;
    }
  }
  yield passes.flat();
}

async function map(batch: RecordBatch, task: Task<Params>): Promise<void> {
  task.summarise(packFields(batch.schema.fields));
  const copiesAt = copiesReader(batch, task.params);
  const copies: number[] = [];
  const kept = filterDocuments(batch, task, (row) => {
    const count = copiesAt(row);
    if (count === 0) return 'no-copies';
    if (count === undefined) task.count('given once', 'no number');
    else task.count('copies added', `documents given ${count} times`, count - 1);
    copies.push(count ?? 1);
    return undefined;
  });
  for (const rows of shardsOf(kept, copies)) await task.emit(takeRows(kept, rows));
}

export default defineStage<Params>({
  name: 'repeat',
  version: 1,
  summary: 'Gives each document several times, by a number such as the size of its cluster of copies.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: false,
  phases: { map },
  fuses: 'map',
  readsOnce: true,
  reasons: { 'no-copies': 'the table "copies" gives 0 for its number' },
  infer,
  columns({ by }, input) {
    if (input) checkColumn(input, by);
    return input;
  },
  async flow({ input, params, map: mapShards }) {
    const { shards, summaries } = await mapShards<Params, string>(map, input.shards, params);
    // A column may be absent from some shards, so only all of them together can show that it is misspelt.
    if (input.shards.some(({ rows }) => rows > 0)) checkColumn(fieldsOfAll(summaries), params.by);
    return { ...input, shards };
  },
});
