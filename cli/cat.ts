import type { RecordBatch } from 'apache-arrow';
import type { PipelineOptions } from '../api/open.js';
import { fetchBatch, finishedStage, readableShards } from '../api/results.js';
import type { Store } from '../engine/store/store.js';
import type { Shard } from '../engine/task/values.js';
import { sum } from '../lib/algorithms/collections.js';
import { Random } from '../lib/algorithms/random.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { jsonOf } from '../lib/arrow/json-text.js';
import { sliceRows, takeRows } from '../lib/arrow/take.js';
import { UsageError } from '../lib/messages/errors.js';
import { printable } from '../lib/messages/printable.js';

const ROWS_PER_WRITE = 256;

interface Options extends PipelineOptions {
  readonly rejected?: boolean;
  readonly limit?: number;
  readonly sample?: number;
  readonly seed?: number;
}

async function* firstRows(
  store: Store,
  shards: readonly Shard[],
  limit = Number.POSITIVE_INFINITY,
): AsyncGenerator<RecordBatch> {
  let left = limit;
  for (const shard of shards) {
    if (left <= 0) return;
    const batch = await fetchBatch(store, shard);
    yield left < batch.numRows ? sliceRows(batch, 0, left) : batch;
    left -= batch.numRows;
  }
}

/** The manifest says how many rows each shard has, so the rows are drawn first and only their shards are read. */
async function* sampledRows(
  store: Store,
  shards: readonly Shard[],
  size: number,
  seed: number,
): AsyncGenerator<RecordBatch> {
  const total = sum(shards, ({ rows }) => rows);
  if (size >= total) return yield* firstRows(store, shards);
  const drawn = new Random(seed).distinctBelow(total, size);
  let [firstRow, next] = [0, 0];
  for (const shard of shards) {
    const rows: number[] = [];
    while (next < drawn.length && drawn[next] < firstRow + shard.rows) rows.push(drawn[next++] - firstRow);
    if (rows.length > 0) yield takeRows(await fetchBatch(store, shard), rows);
    firstRow += shard.rows;
  }
}

export async function cat(file: string, name: string, options: Options): Promise<void> {
  const { rejected, limit, sample, seed } = options;
  if (seed !== undefined && !sample) throw new UsageError('--seed draws the rows of --sample, so it needs that too');
  const finished = await finishedStage(file, name, options);
  const [{ store }, shards] = [finished, readableShards(finished, rejected)];
  for await (const batch of sample ? sampledRows(store, shards, sample, seed ?? 1) : firstRows(store, shards, limit)) {
    const rows = rowsOf(batch);
    for (let start = 0; start < rows.length; start += ROWS_PER_WRITE) {
      const lines = rows.slice(start, start + ROWS_PER_WRITE).map((row) => `${jsonOf(row)}\n`);
      // The escapes that make it safe for a terminal are JSON's own, so the values do not change.
      const failure = await new Promise((resolve) => process.stdout.write(printable(lines.join('')), resolve));
      // A reader such as `head` has seen enough.
      if (failure) return;
    }
  }
}
