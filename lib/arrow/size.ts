import { type Data, DataType, type RecordBatch } from 'apache-arrow';

const OFFSET_BYTES = 4;

export function sizeOfRows(data: Data, start: number, end: number): number {
  const { type, valueOffsets, children, stride } = data;
  if (end === start) return 0;
  if (DataType.isStruct(type)) return children.reduce((total, child) => total + sizeOfRows(child, start, end), 0);
  if (DataType.isFixedSizeList(type)) return sizeOfRows(children[0], start * stride, end * stride);
  if (!valueOffsets) return (end - start) * (data.values?.BYTES_PER_ELEMENT ?? 0) * stride;
  const [first, last] = [Number(valueOffsets[start]), Number(valueOffsets[end])];
  return OFFSET_BYTES * (end - start) + (children.length > 0 ? sizeOfRows(children[0], first, last) : last - first);
}

/**
 * The size of a batch's values, or of those in the named columns. Arrow's `byteLength` counts padding too, so it
 * depends on how the batch was made.
 */
export function sizeInMemory({ schema, data, numRows }: RecordBatch, names?: readonly string[]): number {
  const counted = data.children.filter((_, at) => names?.includes(schema.fields[at].name) ?? true);
  return counted.reduce((total, column) => total + sizeOfRows(column, 0, numRows), 0);
}
