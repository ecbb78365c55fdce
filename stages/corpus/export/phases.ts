import { gzipSync } from 'node:zlib';
import { DataType, type RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { writeDraft } from '../../../engine/store/ownership/drafts.js';
import { batchFromRows, withColumn } from '../../../lib/arrow/batches.js';
import { hasColumn } from '../../../lib/arrow/columns.js';
import { concatBatches, sliceRows } from '../../../lib/arrow/take.js';
import { encodeJsonLines, encodePlainText } from '../../../lib/formats/export-lines.js';
import { encodeParquet, fromIpc, toIpc } from '../../../lib/formats/parquet.js';
import { exportedFiles } from '../../../schemas/corpus.js';
import { otherDataFiles } from './destination.js';
import type { Style } from './style.js';

export type Encoding = {
  readonly kind: 'documents' | 'tokens';
  readonly format: Style['format'];
  readonly compression: Style['compression'];
  /** Every shard's columns together, from `packColumns`. */
  readonly columns: string;
};

export type WriteParams = Encoding & { readonly folder: string; readonly name: string };
export type ListParams = {
  readonly folder: string;
  readonly note: string;
  /** For each file's name, a digest of what went into it. */
  readonly files: Readonly<Record<string, string>>;
  readonly rows: readonly FileRow[];
};
export type FileRow = { file: string; rows: number; size: number; sha256: string };

/** A batch's columns without its rows, as text that a summary or a parameter can hold. */
export function packColumns(batch: RecordBatch): string {
  return Buffer.from(toIpc(sliceRows(batch, 0, 0))).toString('base64');
}

export function unpackColumns(packed: string): RecordBatch {
  return fromIpc(Buffer.from(packed, 'base64'));
}

/** Readers take a corpus's schema from its first rows. Absent text is empty, since a null there would give no type. */
function withAllColumns(batch: RecordBatch, template: RecordBatch): RecordBatch {
  let filled = batch;
  for (const { name, type } of template.schema.fields) {
    if (hasColumn(batch, name) || !DataType.isUtf8(type)) continue;
    filled = withColumn(filled, name, type, { values: new Uint8Array(0), offsets: new Int32Array(batch.numRows + 1) });
  }
  return concatBatches([template, filled]);
}

export function survey(batch: RecordBatch, task: Task): void {
  task.summarise(packColumns(batch));
}

/** Drafts one file. The flow puts it in place once all are drafted. */
export function write(batches: Iterable<RecordBatch>, task: Task<WriteParams>): void {
  const { kind, format, compression, folder, name } = task.params;
  const template = unpackColumns(task.params.columns);
  let rows = 0;

  function encodeLines(batch: RecordBatch): Uint8Array {
    rows += batch.numRows;
    if (format === 'jsonl') return encodeJsonLines(withAllColumns(batch, template));
    const { bytes, blankLines, blankDocuments } = encodePlainText(batch, kind);
    task.count('left out', 'blank-lines', blankLines);
    task.count('left out', 'blank-documents', blankDocuments);
    rows -= blankDocuments;
    return bytes;
  }

  function* chunks(): Generator<Uint8Array> {
    if (format === 'parquet') {
      const whole = concatBatches([template, ...Array.from(batches, (batch) => withAllColumns(batch, template))]);
      rows = whole.numRows;
      yield encodeParquet(whole, compression === 'zstd' ? 'zstd' : 'snappy');
      return;
    }
    let isEmpty = true;
    for (const batch of batches) {
      isEmpty = false;
      yield compression === 'gzip' ? gzipSync(encodeLines(batch)) : encodeLines(batch);
    }
    // A file of no bytes is not gzip.
    if (isEmpty && compression === 'gzip') yield gzipSync('');
  }

  const { size, sha256 } = writeDraft(folder, name, chunks());
  task.summarise({ row: { file: name, rows, size, sha256 } });
}

export function list(_: Iterable<RecordBatch>, task: Task<ListParams>): RecordBatch {
  const { folder, note, files, rows } = task.params;
  const others = otherDataFiles(folder, note, files);
  if (others.length > 0) {
    task.warn(`${folder} also holds data that export did not write, such as ${others[0]}. Read only its part-* files.`);
  }
  if (rows.every((file) => file.rows === 0)) task.warn('the export is empty, since no row reached it');
  task.summarise(others.length);
  return batchFromRows(exportedFiles, rows);
}
