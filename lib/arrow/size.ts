import { type Data, DataType, type RecordBatch } from 'apache-arrow';

const OFFSET_BYTES = 4;

function sizeOfRows(data: Data, start: number, end: number): number {
  const { type } = data;
  if (end === start) return 0;
  if (DataType.isUtf8(type) || DataType.isBinary(type) || DataType.isList(type)) {
    const offsets = data.valueOffsets as Int32Array;
    const [first, last] = [offsets[start], offsets[end]];
    return (
      OFFSET_BYTES * (end - start) + (DataType.isList(type) ? sizeOfRows(data.children[0], first, last) : last - first)
    );
  }
  if (DataType.isStruct(type)) return data.children.reduce((total, child) => total + sizeOfRows(child, start, end), 0);
  return (end - start) * (data.values?.BYTES_PER_ELEMENT ?? 0) * data.stride;
}

/** The size of a batch's values. Arrow's `byteLength` counts padding too, so it depends on how the batch was made. */
export function sizeInMemory(batch: RecordBatch): number {
  return sizeOfRows(batch.data, 0, batch.numRows);
}
