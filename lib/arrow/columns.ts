import type { Data, RecordBatch } from 'apache-arrow';

/** A batch's columns as plain buffers, so that hot loops need no string or object per row. */

export type NumberArray =
  Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array | BigUint64Array | BigInt64Array;

/** Row `i` is `values` from `offsets[i]` up to `offsets[i + 1]`. The first offset need not be 0. */
export interface Ragged<Values extends NumberArray> {
  readonly values: Values;
  readonly offsets: Int32Array;
}

/** UTF-8 text. */
export type TextColumn = Ragged<Uint8Array>;

export function columnData(batch: RecordBatch, name: string): Data {
  const index = batch.schema.fields.findIndex((field) => field.name === name);
  if (index < 0) throw new Error(`the batch has no column "${name}"`);
  return batch.data.children[index];
}

export function hasColumn(batch: RecordBatch, name: string): boolean {
  return batch.schema.fields.some((field) => field.name === name);
}

// Arrow leaves out the offsets of a column with no rows.
function offsetsOf(data: Data): Int32Array {
  return data.length === 0 ? new Int32Array(1) : (data.valueOffsets as Int32Array).subarray(0, data.length + 1);
}

export function textColumn(batch: RecordBatch, name: string): TextColumn {
  const data = columnData(batch, name);
  return { values: data.values as Uint8Array, offsets: offsetsOf(data) };
}

/** The text of documents, or the HTML of pages. */
export function bodyColumn(batch: RecordBatch): TextColumn {
  return textColumn(batch, hasColumn(batch, 'text') ? 'text' : 'html');
}

export function listColumn<Values extends NumberArray = Int32Array>(batch: RecordBatch, name: string): Ragged<Values> {
  const data = columnData(batch, name);
  return { values: data.children[0].values as Values, offsets: offsetsOf(data) };
}

export function numberColumn<Values extends NumberArray>(batch: RecordBatch, name: string): Values {
  const data = columnData(batch, name);
  return (data.values as Values).subarray(0, data.length) as Values;
}

/** One row, without a copy. */
export function rowOf<Values extends NumberArray>(column: Ragged<Values>, row: number): Values {
  return column.values.subarray(column.offsets[row], column.offsets[row + 1]) as Values;
}

export function stringAt({ values, offsets }: TextColumn, row: number): string {
  return Buffer.from(values.buffer, values.byteOffset + offsets[row], offsets[row + 1] - offsets[row]).toString();
}

/** The length of all rows together. */
export function totalLength({ offsets }: Ragged<NumberArray>): number {
  return offsets[offsets.length - 1] - offsets[0];
}
