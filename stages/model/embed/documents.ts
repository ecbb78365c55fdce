import { Field, Float32, type RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { withColumn } from '../../../lib/arrow/batches.js';
import { hasColumn } from '../../../lib/arrow/columns.js';
import { SHARD_BYTES } from '../../../lib/arrow/shard-size.js';
import { sliceRows } from '../../../lib/arrow/take.js';
import { readConfig } from '../../../lib/model/config-file.js';
import { CONFIG_FILE } from '../../../lib/model/folder.js';
import { listOf } from '../../../schemas/fields.js';
import { runTextModel, type TextModelParams } from '../text-model.js';

/** A vector for each document. */

export const EMBEDDING: Field = new Field('embedding', listOf(new Float32()), true);

/** Short texts have vectors far larger than themselves, so one shard may give several. */
export async function embedDocuments(batch: RecordBatch, task: Task<TextModelParams>): Promise<void> {
  const { hidden } = readConfig(task.params.model[CONFIG_FILE]).config;
  const rowsAtOnce = Math.ceil(SHARD_BYTES / (hidden * Float32Array.BYTES_PER_ELEMENT));
  if (hasColumn(batch, EMBEDDING.name)) task.warn(`it replaces the column "${EMBEDDING.name}" of its input`);
  for (let done = 0; done < batch.numRows; done += rowsAtOnce) {
    const part = sliceRows(batch, done, Math.min(batch.numRows, done + rowsAtOnce));
    const values = await runTextModel(part, task, { done, total: batch.numRows });
    const offsets = Int32Array.from({ length: part.numRows + 1 }, (_, row) => row * hidden);
    await task.emit(withColumn(part, EMBEDDING.name, EMBEDDING.type, { values, offsets }));
  }
}
