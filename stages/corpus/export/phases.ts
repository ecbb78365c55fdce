import { gzipSync } from 'node:zlib';
import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { type Draft, draftIn } from '../../../engine/store/ownership/drafts.js';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { packFields, unpackFields } from '../../../lib/arrow/packed-fields.js';
import { concatAs } from '../../../lib/arrow/take.js';
import { describeFields } from '../../../lib/arrow/widen.js';
import { encodeJsonLines, encodePlainText } from '../../../lib/formats/export-lines.js';
import { encodeParquet } from '../../../lib/formats/parquet.js';
import { exportedFiles } from '../../../schemas/corpus.js';
import type { Style } from './style.js';

export type Encoding = {
  readonly kind: 'documents' | 'pages' | 'tokens';
  readonly format: Style['format'];
  readonly compression: Style['compression'];
  /** Every shard's columns together, from `packFields`. */
  readonly columns: string;
};

export type WriteParams = Encoding & { readonly folder: string; readonly name: string };
export type ListParams = {
  readonly folder: string;
  readonly rows: readonly FileRow[];
  /** The data files in the folder that export did not write. */
  readonly others: readonly string[];
};
export type FileRow = { file: string; rows: number; size: number; sha256: string };

export type DraftedRow = FileRow & { upload?: string };

/** The summary of a task that drafts files. */
export type Drafted = { files: DraftedRow[] };

export function draftedRow({ name: file, size, sha256, upload }: Draft, rows = 0): DraftedRow {
  return { file, rows, size, sha256, upload };
}

export function survey(batch: RecordBatch, task: Task): void {
  task.summarise(packFields(describeFields(batch)));
}

/** Drafts one file. The flow puts it in place once all are drafted. */
export async function write(batches: Iterable<RecordBatch>, task: Task<WriteParams>): Promise<void> {
  const { kind, format, compression, folder, name } = task.params;
  const fields = unpackFields(task.params.columns);
  let rows = 0;

  function encodeLines(batch: RecordBatch): Uint8Array {
    rows += batch.numRows;
    if (format === 'jsonl') return encodeJsonLines(concatAs(fields, [batch]));
    const { bytes, blankLines, blankDocuments } = encodePlainText(batch, kind === 'tokens' ? kind : 'documents');
    task.count('left out', 'blank-lines', blankLines);
    task.count('left out', 'blank-documents', blankDocuments);
    rows -= blankDocuments;
    return bytes;
  }

  function* chunks(): Generator<Uint8Array> {
    if (format === 'parquet') {
      const whole = concatAs(fields, [...batches]);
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

  const draft = await draftIn(folder, name, chunks(), task.signal);
  task.summarise({ files: [draftedRow(draft, rows)] } satisfies Drafted);
}

export async function writeCard(_: unknown, task: Task<{ folder: string; name: string; text: string }>): Promise<void> {
  const { folder, name, text } = task.params;
  const draft = await draftIn(folder, name, [Buffer.from(text)], task.signal);
  task.summarise({ files: [draftedRow(draft)] } satisfies Drafted);
}

export function list(_: Iterable<RecordBatch>, task: Task<ListParams>): RecordBatch {
  const { folder, rows, others } = task.params;
  if (others.length > 0) {
    task.warn(`${folder} also holds data that export did not write, such as ${others[0]}. Read only its part-* files.`);
  }
  if (rows.every((file) => file.rows === 0)) task.warn('the export is empty, since no row reached it');
  task.summarise(others.length);
  return batchFromRows(exportedFiles, rows);
}
