import { closeSync, openSync, readSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../../engine/pipeline/stage.js';
import { draftIn } from '../../../../engine/store/ownership/drafts.js';
import type { FileRef } from '../../../../engine/task/values.js';
import { batchFromRows } from '../../../../lib/arrow/batches.js';
import { rowsOf } from '../../../../lib/arrow/cells.js';
import { DataError } from '../../../../lib/messages/errors.js';
import { percent } from '../../../../lib/metrics/metrics.js';
import { predictionsFromBatch } from '../../../../lib/metrics/predictions.js';
import { tallyRun } from '../../../../lib/metrics/runs.js';
import type { LogRow } from '../../../../lib/model/pretraining/trainer.js';
import { exportedFiles } from '../../../../schemas/corpus.js';
import { type Drafted, draftedRow, type FileRow } from '../phases.js';

const CHUNK_BYTES = 2 ** 22;

/** In percent. */
export type Score = { readonly split: string; readonly metric: string; readonly value: number };

/** Each chunk is overwritten by the next. */
function* chunksOf(path: string): Generator<Uint8Array> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, 'r');
  try {
    for (let read = readSync(file, chunk); read > 0; read = readSync(file, chunk)) yield chunk.subarray(0, read);
  } finally {
    closeSync(file);
  }
}

/** Drafts a copy, since an edit through a link would damage the store. */
export async function copyFile(_: unknown, task: Task<{ folder: string; name: string; file: FileRef }>): Promise<void> {
  const { folder, name, file } = task.params;
  const draft = await draftIn(folder, name, chunksOf(file.path), task.signal);
  if (draft.sha256 !== file.sha256)
    throw new DataError(`${file.name} is damaged in the store. Run \`affinage verify\`.`);
  task.summarise({ files: [draftedRow(draft)] } satisfies Drafted);
}

/** The last row of a training log, or the last that is no later than `step`. */
export function readLog(batches: Iterable<RecordBatch>, task: Task<{ step?: number }>): void {
  const rows = Array.from(batches, (batch) => rowsOf<LogRow>(batch)).flat();
  task.summarise(rows.findLast(({ step }) => step <= (task.params.step ?? step)) ?? null);
}

export function scoreRun(batch: RecordBatch, task: Task): void {
  const cells = tallyRun(predictionsFromBatch(batch));
  task.summarise(cells.map((cell): Score => ({ split: cell.split, metric: cell.metric, value: percent(cell) })));
}

export function listModel(_: unknown, task: Task<{ rows: readonly FileRow[] }>): RecordBatch {
  return batchFromRows(exportedFiles, task.params.rows);
}
