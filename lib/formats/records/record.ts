import type { RecordBatch } from 'apache-arrow';
import type { ByteRange } from '../../io/bytes.js';
import type { Damage } from '../../io/damage.js';

export type Row = Record<string, unknown>;

export interface FileRecord {
  /** Where it is, for messages: "line 3, at byte 80 of the text", "line 3" or "row 3". */
  readonly place: string;
  /**
   * Lists are arrays, and nested columns are objects. CSV gives only strings. Parquet gives a `bigint` for a 64-bit
   * integer, and exact text for a decimal, a date or a timestamp.
   */
  readonly values: Row;
  /** The same values with each number as the text that was written, since JSON's may not fit a double. */
  readonly asWritten?: () => Row;
  /** JSON: the record's text. */
  readonly json?: string;
  /** Parquet: its row among the columns that `typedColumns` picked. */
  readonly typed?: { readonly batch: RecordBatch; readonly row: number };
}

/** A remote file of which parts can be fetched. */
export interface RangedFile {
  readonly size: number;
  read(range: ByteRange): Promise<Uint8Array>;
}

export type RecordRuns = AsyncIterable<Iterable<FileRecord>>;

export interface RecordOptions {
  /** Hears of bad records that the reader can get past. Without it, the first one is thrown. */
  readonly skip?: (damage: Damage, records?: number) => void;
  /** CSV: whether a row of these cells can be the header. Where none can, the first of the usual width is. */
  readonly isHeader?: (cells: readonly string[]) => boolean;
  /**
   * Parquet: called before any row is read, to pick the top-level columns that are needed. `shape` has an object for
   * each column, with its nested columns. `metadata` is the footer's, where the key `huggingface` names class labels.
   */
  readonly pickColumns?: (shape: Row, metadata: Readonly<Record<string, string>>) => readonly string[];
  /** Parquet: picks top-level columns to give as Arrow columns of the same types, and hears of one that cannot be read. */
  readonly typedColumns?: { pick(shape: Row): readonly string[]; onFault(name: string, damage: Damage): void };
  /** Parquet: leaves strings as bytes, which are not checked to be UTF-8. */
  readonly keepsBytes?: boolean;
}

export type ReaderOptions = RecordOptions & Required<Pick<RecordOptions, 'skip'>>;

export function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}
