import { type RecordBatch, Utf8 } from 'apache-arrow';
import type { Task } from '../../engine/pipeline/stage.js';
import { withColumn } from '../../lib/arrow/batches.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { textColumn, totalLength } from '../../lib/arrow/columns.js';

/** The documents with each text for which `rewrite` gives another. A batch in which none changes is not copied. */
export function rewriteTexts(
  batch: RecordBatch,
  task: Task,
  rewrite: (text: Buffer, row: number) => string | undefined,
): RecordBatch {
  const column = textColumn(batch, 'text');
  const { values, offsets } = column;
  const bytesAt = (row: number): Buffer =>
    Buffer.from(values.buffer, values.byteOffset + offsets[row], offsets[row + 1] - offsets[row]);
  let texts: TextBuilder | undefined;
  for (let row = 0; row < batch.numRows; row++) {
    const rewritten = rewrite(bytesAt(row), row);
    if (rewritten === undefined) continue;
    task.count('documents', 'rewritten');
    texts ??= new TextBuilder(totalLength(column));
    while (texts.rows < row) texts.addRow(bytesAt(texts.rows));
    texts.addString(rewritten);
  }
  if (!texts) return batch;
  while (texts.rows < batch.numRows) texts.addRow(bytesAt(texts.rows));
  return withColumn(batch, 'text', new Utf8(), texts.toColumn());
}
