import { type Data, DataType, makeVector, Precision, type RecordBatch, util } from 'apache-arrow';
import { dateText, decimalText, timestampText, timeText } from './spelling.js';

/**
 * Reads cells as plain values, with no rounding. An integer is a `bigint` only if a number cannot hold it. A timestamp,
 * a date, a time or a decimal is its exact text. A list is an array, and a struct or a map is an object.
 */

export type CellReader = (row: number) => unknown;

/** The digits after the point, by Arrow's `TimeUnit`. */
export const UNIT_DIGITS = [0, 3, 6, 9];

/** Arrow's own decoder takes a leading U+FEFF for a byte order mark, and drops it. */
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function narrowed(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

function unscaled({ values, stride }: Data, row: number): bigint {
  let units = 0n;
  for (let word = stride - 1; word >= 0; word--) units = (units << 32n) | BigInt(values[row * stride + word]);
  return BigInt.asIntN(32 * stride, units);
}

/** Where a row's items lie in a list's child, or its bytes in a text's values. */
export function rangeOf({ valueOffsets, stride }: Data, row: number): [start: number, end: number] {
  return valueOffsets ? [Number(valueOffsets[row]), Number(valueOffsets[row + 1])] : [row * stride, (row + 1) * stride];
}

export function isText(type: DataType): boolean {
  return DataType.isUtf8(type) || DataType.isLargeUtf8(type);
}

function listReader(data: Data, itemAt: CellReader): (row: number) => unknown[] {
  return (row) => {
    const [start, end] = rangeOf(data, row);
    return Array.from({ length: end - start }, (_, item) => itemAt(start + item));
  };
}

function nestedReader(data: Data): CellReader | undefined {
  const { type, children } = data;
  if (DataType.isList(type) || DataType.isFixedSizeList(type)) return listReader(data, cellReader(children[0]));
  if (DataType.isMap(type)) {
    const [keyAt, valueAt] = children[0].children.map(cellReader);
    const entriesAt = listReader(data, (entry) => [keyAt(entry), valueAt(entry)]);
    return (row) => Object.fromEntries(entriesAt(row) as [string, unknown][]);
  }
  if (!DataType.isStruct(type)) return undefined;
  const readers = children.map(cellReader);
  return (row) => Object.fromEntries(type.children.map(({ name }, at) => [name, readers[at](row)]));
}

function valueReader(data: Data): CellReader {
  const { type, values } = data;
  if (isText(type)) return (row) => decoder.decode(values.subarray(...rangeOf(data, row)));
  if (DataType.isInt(type) || DataType.isDuration(type))
    return values.BYTES_PER_ELEMENT === 8 ? (row) => narrowed(values[row]) : (row) => values[row];
  if (DataType.isFloat(type))
    return type.precision === Precision.HALF ? (row) => util.uint16ToFloat64(values[row]) : (row) => values[row];
  if (DataType.isTimestamp(type))
    return (row) => timestampText(values[row], UNIT_DIGITS[type.unit], Boolean(type.timezone));
  if (DataType.isDate(type) && values.BYTES_PER_ELEMENT === 4) return (row) => dateText(values[row]);
  if (DataType.isTime(type)) return (row) => timeText(BigInt(values[row]), UNIT_DIGITS[type.unit]);
  if (DataType.isDecimal(type)) return (row) => decimalText(unscaled(data, row), type.scale);
  const vector = makeVector(data);
  return nestedReader(data) ?? ((row) => vector.get(row));
}

export function cellReader(data: Data): CellReader {
  if (DataType.isNull(data.type)) return () => null;
  const valueAt = valueReader(data);
  return data.nullCount === 0 ? valueAt : (row) => (data.getValid(row) ? valueAt(row) : null);
}

/** Rows as plain objects and arrays, for small tables and for display. */
export function rowsOf<Row = Record<string, unknown>>({ schema, data, numRows }: RecordBatch): Row[] {
  const readers = data.children.map(cellReader);
  const rowAt = (row: number): Row =>
    Object.fromEntries(schema.fields.map(({ name }, at) => [name, readers[at](row)])) as Row;
  return Array.from({ length: numRows }, (_, row) => rowAt(row));
}
