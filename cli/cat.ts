import { once } from 'node:events';
import { readBatch } from '../engine/task/context.js';
import { rowsOf } from '../lib/arrow/batches.js';
import { UsageError } from '../lib/errors.js';
import { checkStored, finishedStage, type PipelineOptions } from './open.js';
import { printable } from './terminal.js';

const ROWS_PER_WRITE = 256;

function jsonCell(_: string, value: unknown): unknown {
  if (typeof value !== 'bigint') return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export async function cat(
  file: string,
  name: string,
  options: PipelineOptions & { rejected?: boolean },
): Promise<void> {
  const finished = await finishedStage(file, name, options);
  const { store, stage, result } = finished;
  if (!options.rejected) checkStored(finished);
  else if (!stage.node.spec.keepsRejects) {
    throw new UsageError(`stage "${name}" does not keep its rejected rows. Give it "keep-rejected: true" and run it.`);
  }
  for (const shard of options.rejected ? stage.rejects : result.shards) {
    const rows = rowsOf(readBatch(store, shard));
    for (let start = 0; start < rows.length; start += ROWS_PER_WRITE) {
      const lines = rows.slice(start, start + ROWS_PER_WRITE).map((row) => `${JSON.stringify(row, jsonCell)}\n`);
      // The escapes that make it safe for a terminal are JSON's own, so the values do not change.
      if (!process.stdout.write(printable(lines.join('')))) await once(process.stdout, 'drain');
    }
  }
}
