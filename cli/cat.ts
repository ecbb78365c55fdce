import type { PipelineOptions } from '../api/open.js';
import { finishedStage, readableShards } from '../api/results.js';
import { readBatch } from '../engine/task/context.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { jsonOf } from '../lib/arrow/json-text.js';
import { printable } from '../lib/messages/printable.js';

const ROWS_PER_WRITE = 256;

export async function cat(
  file: string,
  name: string,
  options: PipelineOptions & { rejected?: boolean },
): Promise<void> {
  const finished = await finishedStage(file, name, options);
  for (const shard of readableShards(finished, options.rejected)) {
    const rows = rowsOf(readBatch(finished.store, shard));
    for (let start = 0; start < rows.length; start += ROWS_PER_WRITE) {
      const lines = rows.slice(start, start + ROWS_PER_WRITE).map((row) => `${jsonOf(row)}\n`);
      // The escapes that make it safe for a terminal are JSON's own, so the values do not change.
      const failure = await new Promise((resolve) => process.stdout.write(printable(lines.join('')), resolve));
      // A reader such as `head` has seen enough.
      if (failure) return;
    }
  }
}
