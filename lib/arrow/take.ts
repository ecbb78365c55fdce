import { type Data, DataType, Field, makeData, makeVector, type RecordBatch, vectorFromArray } from 'apache-arrow';
import { DataError } from '../messages/errors.js';
import { batchFromData } from './batches.js';
import type { NumberArray } from './columns.js';

/** Picks and joins rows by copying buffers. Arrow's own `slice` keeps the whole batch, and it has no `take`. */

/** Stretches of rows of one column, as pairs of start and end. */
interface Picks {
  readonly data: Data;
  readonly spans: Int32Array;
}

/** Below this many values, a loop is quicker than making a view to copy from. */
const SHORT_COPY = 32;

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

function copyColumn(picks: readonly Picks[], type: DataType): Data {
  if (picks.some(({ data }) => data.nullCount > 0)) return copyCells(picks, type);
  const length = countRows(picks);
  if (DataType.isInt(type) || DataType.isFloat(type)) {
    return makeData({ type, length, data: copyValues(picks, type, 1) } as never);
  }
  if (DataType.isUtf8(type) || DataType.isBinary(type)) {
    const { valueOffsets, inner } = copyOffsets(picks, length);
    return makeData({ type, length, valueOffsets, data: copyValues(inner, type, 1) } as never);
  }
  if (DataType.isList(type)) {
    const { valueOffsets, inner } = copyOffsets(picks, length);
    const items = inner.map(({ data, spans }) => ({ data: data.children[0], spans }));
    return makeData({ type, length, valueOffsets, child: copyColumn(items, type.valueType) });
  }
  return copyCells(picks, type);
}

function copySpans(batch: RecordBatch, spans: Int32Array): RecordBatch {
  const { fields } = batch.schema;
  return batchFromData(
    fields,
    fields.map(({ type }, index) => copyColumn([{ data: batch.data.children[index], spans }], type)),
  );
}

/** The given rows, in the given order. */
export function takeRows(batch: RecordBatch, rows: ArrayLike<number>): RecordBatch {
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

function unionOfFields(batches: readonly RecordBatch[]): Field[] {
  const fields = new Map<string, Field>();
  for (const { name, type } of batches.flatMap((batch) => batch.schema.fields)) {
    const known = fields.get(name);
    if (!known) fields.set(name, new Field(name, type, true));
    else if (String(known.type) !== String(type)) {
      throw new DataError(`column "${name}" is ${known.type} in one shard and ${type} in another`);
    }
  }
  return [...fields.values()];
}

/** Joins one or more batches. A column that some of them lack is null there. */
export function concatBatches(batches: readonly RecordBatch[]): RecordBatch {
  if (batches.length === 1) return batches[0];
  const fields = unionOfFields(batches);
  const filled = batches.filter((batch) => batch.numRows > 0);
  const columns = fields.map(({ name, type }) => {
    const picks = filled.map((batch) => {
      const vector = batch.getChild(name) ?? vectorFromArray(new Array(batch.numRows).fill(null), type);
      return { data: vector.data[0], spans: Int32Array.of(0, batch.numRows) };
    });
    return copyColumn(picks, type);
  });
  return batchFromData(fields, columns);
}

/** The numbers below `count` that pass a test, for `takeRows`. */
export function indicesWhere(count: number, test: (index: number) => boolean): Int32Array {
  const indices = new Int32Array(count);
  let found = 0;
  for (let index = 0; index < count; index++) if (test(index)) indices[found++] = index;
  return indices.subarray(0, found);
}
