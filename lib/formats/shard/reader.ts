import { type Data, DataType, type List, makeData, type RecordBatch } from 'apache-arrow';
import type { ColumnMetaData } from 'hyparquet';
import { batchFromData } from '../../arrow/batches.js';
import { bitmapOf } from '../../arrow/from-values.js';
import { CREATED_BY, fieldOf, knownPages, LENGTH_BYTES, LIST_ITEM, NEW_ROW, TRAILER_BYTES } from './layout.js';
import { LevelReader } from './levels.js';
import { uncompress } from './snappy.js';
import { deserializeTCompactProtocol, parquetMetadata } from './thrift.js';

/** Takes the values of a column's pages into Arrow's buffers. Rows that it is not given are null. */
interface Values {
  /** Begins a page whose values start at `at`. */
  begin(page: Buffer, at: number): void;
  /** Takes the page's next values for `count` rows from `row`. */
  take(row: number, count: number): void;
  buffers(rows: number): object;
}

function textValues(mostRows: number, mostBytes: number): Values {
  const data = new Uint8Array(mostBytes);
  const valueOffsets = new Int32Array(mostRows + 1);
  let [page, at, filled]: [Buffer, number, number] = [Buffer.alloc(0), 0, 0];
  return {
    begin: (next, start) => ([page, at] = [next, start]),
    take(first, count) {
      for (let row = first; row < first + count; row++) {
        const length = page.readUInt32LE(at);
        data.set(new Uint8Array(page.buffer, page.byteOffset + at + LENGTH_BYTES, length), filled);
        at += LENGTH_BYTES + length;
        filled += length;
        valueOffsets[row + 1] = filled;
      }
    },
    buffers(rows) {
      // A null row ends where the one before it does.
      for (let row = 0; row < rows; row++) valueOffsets[row + 1] ||= valueOffsets[row];
      return { valueOffsets: valueOffsets.subarray(0, rows + 1), data: data.subarray(0, filled) };
    },
  };
}

function booleanValues(mostRows: number): Values {
  const flags = new Uint8Array(mostRows);
  let [page, bit]: [Buffer, number] = [Buffer.alloc(0), 0];
  return {
    begin: (next, start) => ([page, bit] = [next, 8 * start]),
    take(first, count) {
      for (let row = first; row < first + count; row++, bit++) flags[row] = page[bit >> 3] & (1 << (bit & 7));
    },
    buffers: (rows) => ({ data: bitmapOf(rows, (row) => flags[row]) }),
  };
}

function numberValues(type: DataType, mostRows: number): Values {
  const numbers: Int32Array = new type.ArrayType(mostRows);
  const [bytes, width] = [new Uint8Array(numbers.buffer), numbers.BYTES_PER_ELEMENT];
  let [page, at]: [Buffer, number] = [Buffer.alloc(0), 0];
  return {
    begin: (next, start) => ([page, at] = [next, start]),
    take(first, count) {
      at += page.copy(bytes, width * first, at, at + width * count);
    },
    buffers: (rows) => ({ data: numbers.subarray(0, rows) }),
  };
}

function valuesFor(type: DataType, { num_values, total_uncompressed_size }: ColumnMetaData): Values {
  if (DataType.isUtf8(type)) return textValues(Number(num_values), Number(total_uncompressed_size));
  return DataType.isBool(type) ? booleanValues(Number(num_values)) : numberValues(type, Number(num_values));
}

function* pagesOf(chunk: Uint8Array): Generator<{ page: Buffer; levels: number }> {
  const reader = { view: new DataView(chunk.buffer, chunk.byteOffset, chunk.length), offset: 0 };
  while (reader.offset < chunk.length) {
    const { field_3: compressedSize, field_5: dataPageHeader } = deserializeTCompactProtocol(reader);
    const body = chunk.subarray(reader.offset, reader.offset + compressedSize);
    reader.offset += compressedSize;
    yield { page: uncompress(body), levels: dataPageHeader.field_1 };
  }
}

function readFlat(chunk: Uint8Array, values: Values, type: DataType, length: number): Data {
  const isNull = new Uint8Array(length);
  let [row, nullCount] = [0, 0];
  for (const { page, levels } of pagesOf(chunk)) {
    const definitions = new LevelReader(page, 0);
    values.begin(page, definitions.end);
    for (const end = row + levels; row < end; ) {
      const count = definitions.take(end - row);
      if (definitions.level > 0) {
        values.take(row, count);
      } else {
        isNull.fill(1, row, row + count);
        nullCount += count;
      }
      row += count;
    }
  }
  const nullBitmap = nullCount > 0 ? bitmapOf(length, (at) => !isNull[at]) : undefined;
  return makeData({ type, length, nullCount, nullBitmap, ...values.buffers(length) } as never);
}

function readLists(chunk: Uint8Array, values: Values, type: List, length: number): Data {
  const valueOffsets = new Int32Array(length + 1);
  let [rows, items] = [0, 0];
  for (const { page, levels } of pagesOf(chunk)) {
    const repetitions = new LevelReader(page, 0);
    const definitions = new LevelReader(page, repetitions.end);
    const firstItem = items;
    for (let left = levels; left > 0; ) {
      const count = repetitions.take(left);
      for (let index = 0; index < count; ) {
        const isNewRow = repetitions.level === NEW_ROW;
        const taken = definitions.take(isNewRow ? 1 : count - index);
        if (isNewRow) valueOffsets[rows++] = items;
        if (definitions.level === LIST_ITEM) items += taken;
        index += taken;
      }
      left -= count;
    }
    values.begin(page, definitions.end);
    values.take(firstItem, items - firstItem);
  }
  valueOffsets[length] = items;
  const child = makeData({ type: type.valueType, length: items, nullCount: 0, ...values.buffers(items) } as never);
  return makeData({ type, length, nullCount: 0, valueOffsets, child });
}

function readColumn(file: Uint8Array, chunk: ColumnMetaData, type: DataType, length: number): Data {
  const start = Number(chunk.data_page_offset);
  const bytes = file.subarray(start, start + Number(chunk.total_compressed_size));
  const values = valuesFor(DataType.isList(type) ? type.valueType : type, chunk);
  const column = DataType.isList(type) ? readLists(bytes, values, type, length) : readFlat(bytes, values, type, length);
  knownPages.set(column, {
    parts: [bytes],
    levels: Number(chunk.num_values),
    uncompressedBytes: Number(chunk.total_uncompressed_size),
  });
  return column;
}

/** Gives nothing for a file of another layout. */
export function readPlainShard(file: Uint8Array): RecordBatch | undefined {
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  const footer = bytes.subarray(-(bytes.readUInt32LE(bytes.length - TRAILER_BYTES) + TRAILER_BYTES));
  if (!footer.includes(CREATED_BY)) return undefined;
  const { created_by, row_groups, num_rows } = parquetMetadata(new Uint8Array(footer).buffer);
  if (created_by !== CREATED_BY) return undefined;
  const chunks = row_groups[0].columns.map(({ meta_data }) => meta_data as ColumnMetaData);
  const fields = chunks.map(fieldOf);
  const columns = fields.map(({ type }, at) => readColumn(file, chunks[at], type, Number(num_rows)));
  return batchFromData(fields, columns);
}
