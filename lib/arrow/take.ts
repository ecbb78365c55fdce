import {
  type Data,
  DataType,
  type Field,
  makeData,
  makeVector,
  type RecordBatch,
  Type,
  vectorFromArray,
} from 'apache-arrow';
import { batchFromData } from './batches.js';
import type { NumberArray } from './columns.js';
import { bitmapOf, strideOf, type Validity } from './from-values.js';
import { describeFields, joinFields, undescribed, widenColumn } from './widen.js';

/** Picks and joins rows by copying buffers. Arrow's own `slice` keeps the whole batch, and it has no `take`. */

/** Stretches of rows of one column, as pairs of start and end. */
interface Picks {
  readonly data: Data;
  readonly spans: Int32Array;
}

/** Below this many values, a loop is quicker than making a view to copy from. */
const SHORT_COPY = 32;
const FIXED_WIDTH = [
  Type.Int,
  Type.Float,
  Type.Decimal,
  Type.Date,
  Type.Time,
  Type.Timestamp,
  Type.Duration,
  Type.FixedSizeBinary,
];

function countRows(picks: readonly Picks[]): number {
  let rows = 0;
  for (const { spans } of picks) for (let at = 0; at < spans.length; at += 2) rows += spans[at + 1] - spans[at];
  return rows;
}

function copyValues(picks: readonly Picks[], type: DataType, stride: number): NumberArray {
  const copy: Int32Array = new type.ArrayType(countRows(picks) * stride);
  let filled = 0;
  for (const { data, spans } of picks) {
    const values = data.values as Int32Array;
    for (let at = 0; at < spans.length; at += 2) {
      const start = spans[at] * stride;
      const end = spans[at + 1] * stride;
      if (end - start < SHORT_COPY) {
        for (let index = start; index < end; index++) copy[filled++] = values[index];
      } else {
        copy.set(values.subarray(start, end), filled);
        filled += end - start;
      }
    }
  }
  return copy;
}

/** The offsets of the picked rows of a text or list column, and the stretches of its values that they hold. */
function copyOffsets(picks: readonly Picks[], rows: number): { valueOffsets: Int32Array; inner: Picks[] } {
  const valueOffsets = new Int32Array(rows + 1);
  let row = 0;
  const inner = picks.map(({ data, spans }) => {
    const offsets = data.valueOffsets as Int32Array;
    for (let at = 0; at < spans.length; at += 2) {
      const shift = valueOffsets[row] - offsets[spans[at]];
      for (let index = spans[at] + 1; index <= spans[at + 1]; index++) valueOffsets[++row] = offsets[index] + shift;
    }
    return { data, spans: spans.map((index) => offsets[index]) };
  });
  return { valueOffsets, inner };
}

function copyCells(picks: readonly Picks[], type: DataType): Data {
  const cells: unknown[] = [];
  for (const { data, spans } of picks) {
    const vector = makeVector(data);
    for (let at = 0; at < spans.length; at += 2) {
      for (let row = spans[at]; row < spans[at + 1]; row++) cells.push(vector.get(row));
    }
  }
  return vectorFromArray(cells, type).data[0] ?? makeData({ type });
}

/** A bit for each picked row. `bitsOf` gives a column's bitmap, or nothing if all its bits are set. */
function copyBits(
  picks: readonly Picks[],
  rows: number,
  bitsOf: (data: Data) => Uint8Array | undefined,
): { bits: Uint8Array; unset: number } {
  const bits = bitmapOf(rows, () => true);
  let row = 0;
  let unset = 0;
  for (const { data, spans } of picks) {
    const source = bitsOf(data);
    for (let at = 0; at < spans.length; at += 2) {
      for (let bit = data.offset + spans[at]; bit < data.offset + spans[at + 1]; bit++, row++) {
        if (!source || source[bit >> 3] & (1 << (bit & 7))) continue;
        bits[row >> 3] &= ~(1 << (row & 7));
        unset++;
      }
    }
  }
  return { bits, unset };
}

function copyValidity(picks: readonly Picks[], rows: number): Validity {
  if (picks.every(({ data }) => data.nullCount === 0)) return { nullCount: 0 };
  const { bits, unset } = copyBits(picks, rows, (data) => (data.nullCount > 0 ? data.nullBitmap : undefined));
  return { nullCount: unset, nullBitmap: bits };
}

/** Returns undefined for the rare types that are copied cell by cell, such as dictionaries. */
function copyBuffers(picks: readonly Picks[], type: DataType, rows: number): object | undefined {
  const childOf = (of: readonly Picks[], at: number): Data =>
    copyColumn(
      of.map(({ data, spans }) => ({ data: data.children[at], spans })),
      type.children[at].type,
    );
  if (DataType.isUtf8(type) || DataType.isBinary(type) || DataType.isList(type) || DataType.isMap(type)) {
    const { valueOffsets, inner } = copyOffsets(picks, rows);
    return type.children?.length
      ? { valueOffsets, child: childOf(inner, 0) }
      : { valueOffsets, data: copyValues(inner, type, 1) };
  }
  if (DataType.isStruct(type)) return { children: type.children.map((_, at) => childOf(picks, at)) };
  if (DataType.isBool(type)) return { data: copyBits(picks, rows, (data) => data.values).bits };
  return FIXED_WIDTH.includes(type.typeId) ? { data: copyValues(picks, type, strideOf(type)) } : undefined;
}

function copyColumn(picks: readonly Picks[], type: DataType): Data {
  const length = countRows(picks);
  if (DataType.isNull(type)) return makeData({ type, length });
  const buffers = copyBuffers(picks, type, length);
  return buffers
    ? makeData({ type, length, ...copyValidity(picks, length), ...buffers } as never)
    : copyCells(picks, type);
}

function copySpans(batch: RecordBatch, spans: Int32Array): RecordBatch {
  const { fields } = batch.schema;
  return batchFromData(
    fields,
    fields.map(({ type }, index) => copyColumn([{ data: batch.data.children[index], spans }], type)),
  );
}

function isWordWide({ type, nullCount, values }: Data): boolean {
  return nullCount === 0 && (DataType.isInt(type) || DataType.isFloat(type)) && values.BYTES_PER_ELEMENT === 4;
}

/** The numbers at some rows of a column. */
export function take(column: Uint32Array, rows: ArrayLike<number>): Uint32Array {
  const taken = new Uint32Array(rows.length);
  for (let at = 0; at < taken.length; at++) taken[at] = column[rows[at]];
  return taken;
}

function wordsOf({ values, length }: Data): Uint32Array {
  return new Uint32Array(values.buffer, values.byteOffset, length);
}

function dataOfWords(type: DataType, { buffer, byteOffset, length }: Uint32Array): Data {
  return makeData({ type, length, nullCount: 0, data: new type.ArrayType(buffer, byteOffset, length) } as never);
}

function moved(words: Uint32Array, places: Int32Array): Uint32Array {
  const result = new Uint32Array(words.length);
  for (let row = 0; row < words.length; row++) result[places[row]] = words[row];
  return result;
}

/** The rows of each of `count` parts, in their order. Every column must be of 32-bit numbers, with no nulls. */
export function dealWords({ schema, data }: RecordBatch, parts: Uint32Array, count: number): RecordBatch[] {
  const starts = new Int32Array(count + 1);
  for (let row = 0; row < parts.length; row++) starts[parts[row] + 1]++;
  for (let part = 0; part < count; part++) starts[part + 1] += starts[part];
  const [next, places] = [starts.slice(), new Int32Array(parts.length)];
  for (let row = 0; row < parts.length; row++) places[row] = next[parts[row]]++;
  const columns = data.children.map((column) => moved(wordsOf(column), places));
  return Array.from({ length: count }, (_, part) =>
    batchFromData(
      schema.fields,
      columns.map((words, at) => dataOfWords(schema.fields[at].type, words.subarray(starts[part], starts[part + 1]))),
    ),
  );
}

/** The given rows, in the given order. */
export function takeRows(batch: RecordBatch, rows: ArrayLike<number>): RecordBatch {
  const { children } = batch.data;
  // An exchange moves millions of scattered rows of 32-bit numbers, which one plain loop for each column does best.
  if (children.every(isWordWide))
    return batchFromData(
      batch.schema.fields,
      children.map((column) => dataOfWords(column.type, take(wordsOf(column), rows))),
    );
  const spans = new Int32Array(2 * rows.length);
  let filled = 0;
  for (let at = 0; at < rows.length; at++) {
    if (filled > 0 && spans[filled - 1] === rows[at]) {
      spans[filled - 1]++;
    } else {
      spans[filled++] = rows[at];
      spans[filled++] = rows[at] + 1;
    }
  }
  return copySpans(batch, spans.subarray(0, filled));
}

export function sliceRows(batch: RecordBatch, start: number, end: number): RecordBatch {
  return copySpans(batch, end > start ? Int32Array.of(start, end) : new Int32Array(0));
}

/** Joins batches into one with these fields, which must be wide enough for them all. */
export function concatAs(fields: Field[], batches: readonly RecordBatch[]): RecordBatch {
  const filled = batches.filter((batch) => batch.numRows > 0);
  const columnOf = (field: Field): Data => {
    const picks = filled.map(({ data }) => ({ data: widenColumn(data, field), spans: Int32Array.of(0, data.length) }));
    return copyColumn(picks, field.type);
  };
  return batchFromData(fields, fields.map(columnOf));
}

/** Joins one or more batches. A column that some of them lack is null there, and one whose types differ is widened. */
export function concatBatches(batches: readonly RecordBatch[]): RecordBatch {
  if (batches.length === 1) return batches[0];
  return concatAs(joinFields(batches.map(describeFields)).map(undescribed), batches);
}

/** The numbers below `count` that pass a test, for `takeRows`. */
export function indicesWhere(count: number, test: (index: number) => boolean): Int32Array {
  const indices = new Int32Array(count);
  let found = 0;
  for (let index = 0; index < count; index++) if (test(index)) indices[found++] = index;
  return indices.subarray(0, found);
}
