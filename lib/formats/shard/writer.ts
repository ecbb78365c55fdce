import { type Data, DataType, type Field, type RecordBatch } from 'apache-arrow';
import type { ColumnChunk } from 'hyparquet';
import { sum } from '../../algorithms/collections.js';
import { NumberBuilder } from '../../arrow/builders.js';
import { bitmapOf } from '../../arrow/from-values.js';
import { sizeOfRows } from '../../arrow/size.js';
import {
  CREATED_BY,
  EMPTY_LIST,
  elementsOf,
  knownPages,
  LENGTH_BYTES,
  LIST_ITEM,
  NEW_ROW,
  type Pages,
  SAME_ROW,
} from './layout.js';
import { LevelWriter } from './levels.js';
import { compress } from './snappy.js';
import { ByteWriter, writeMetadata, writePageHeader } from './thrift.js';

type Page = NumberBuilder<Uint8Array>;

const MAGIC = Buffer.from('PAR1');
/** A page is filled and compressed within the processor's cache. */
const PAGE_BYTES = 2 ** 18;
/** Booleans have no size to speak of, so their pages end by this. */
const MOST_PAGE_ROWS = 2 ** 16;

/** A page has as many rows as fit, and at least one. */
function pageEnd(column: Data, start: number): number {
  let [low, high] = [start + 1, Math.min(column.length, start + MOST_PAGE_ROWS)];
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (sizeOfRows(column, start, middle) <= PAGE_BYTES) low = middle;
    else high = middle - 1;
  }
  return low;
}

function appendTexts(page: Page, texts: Data, start: number, end: number): void {
  const { values, valueOffsets: offsets, nullCount } = texts as Data & { values: Uint8Array; valueOffsets: Int32Array };
  page.reserve(offsets[end] - offsets[start] + LENGTH_BYTES * (end - start));
  const view = new DataView(page.values.buffer);
  for (let row = start; row < end; row++) {
    if (nullCount > 0 && !texts.getValid(row)) continue;
    const length = offsets[row + 1] - offsets[row];
    view.setUint32(page.length, length, true);
    page.values.set(values.subarray(offsets[row], offsets[row + 1]), page.length + LENGTH_BYTES);
    page.length += LENGTH_BYTES + length;
  }
}

function appendBooleans(page: Page, booleans: Data, start: number, end: number): void {
  const bits: number[] = [];
  for (let row = start, bit = booleans.offset + start; row < end; row++, bit++)
    if (booleans.getValid(row)) bits.push(booleans.values[bit >> 3] & (1 << (bit & 7)));
  page.append(bitmapOf(bits.length, (at) => bits[at]).subarray(0, Math.ceil(bits.length / 8)));
}

function appendNumbers(page: Page, numbers: Data, start: number, end: number): void {
  const all = (numbers.values as Int32Array).subarray(start, end);
  const present = numbers.nullCount > 0 ? all.filter((_, at) => numbers.getValid(start + at)) : all;
  page.append(new Uint8Array(present.buffer, present.byteOffset, present.byteLength));
}

function appendValues(page: Page, data: Data, start: number, end: number): void {
  if (start === end) return;
  if (DataType.isUtf8(data.type)) appendTexts(page, data, start, end);
  else if (DataType.isBool(data.type)) appendBooleans(page, data, start, end);
  else appendNumbers(page, data, start, end);
}

/** These two fill a page, and give its number of levels. */
function fillFlat(page: Page, column: Data, start: number, end: number): number {
  const definitions = new LevelWriter();
  if (column.nullCount === 0) definitions.add(1, end - start);
  else for (let row = start; row < end; row++) definitions.add(Number(column.getValid(row)), 1);
  definitions.appendTo(page);
  appendValues(page, column, start, end);
  return end - start;
}

function fillLists(page: Page, column: Data, start: number, end: number): number {
  const offsets = column.valueOffsets as Int32Array;
  const [repetitions, definitions] = [new LevelWriter(), new LevelWriter()];
  let levels = 0;
  for (let row = start; row < end; row++) {
    const items = offsets[row + 1] - offsets[row];
    const rowLevels = Math.max(1, items);
    repetitions.add(NEW_ROW, 1);
    repetitions.add(SAME_ROW, rowLevels - 1);
    definitions.add(items > 0 ? LIST_ITEM : EMPTY_LIST, rowLevels);
    levels += rowLevels;
  }
  repetitions.appendTo(page);
  definitions.appendTo(page);
  appendValues(page, column.children[0], offsets[start], offsets[end]);
  return levels;
}

/** Adds a page's header and body to `parts`, and gives the size that they would have uncompressed. */
function addPage(parts: Uint8Array[], page: Page, levels: number): number {
  const body = compress(page.toArray());
  const header = new ByteWriter(64);
  writePageHeader(header, {
    type: 'DATA_PAGE',
    uncompressed_page_size: page.length,
    compressed_page_size: body.length,
    data_page_header: {
      num_values: levels,
      encoding: 'PLAIN',
      definition_level_encoding: 'RLE',
      repetition_level_encoding: 'RLE',
    },
  });
  parts.push(header.getBytes(), body);
  return header.offset + page.length;
}

function encodeColumn(column: Data, page: Page): Pages {
  const fill = DataType.isList(column.type) ? fillLists : fillFlat;
  const parts: Uint8Array[] = [];
  let [levels, uncompressedBytes] = [0, 0];
  for (let start = 0, end = 0; start < column.length; start = end) {
    end = pageEnd(column, start);
    page.length = 0;
    const pageLevels = fill(page, column, start, end);
    levels += pageLevels;
    uncompressedBytes += addPage(parts, page, pageLevels);
  }
  const pages = { parts, levels, uncompressedBytes };
  knownPages.set(column, pages);
  return pages;
}

function describeChunk(field: Field, pages: Pages, offset: number, size: number): ColumnChunk {
  const elements = elementsOf(field);
  return {
    file_offset: BigInt(offset),
    meta_data: {
      type: elements[elements.length - 1].type ?? 'BYTE_ARRAY',
      encodings: ['PLAIN', 'RLE'],
      path_in_schema: elements.map(({ name }) => name),
      codec: 'SNAPPY',
      num_values: BigInt(pages.levels),
      total_uncompressed_size: BigInt(pages.uncompressedBytes),
      total_compressed_size: BigInt(size),
      data_page_offset: BigInt(offset),
    },
  };
}

/** Gives the file in parts. The batch must pass `isPlain`. */
export function writePlainShard({ schema: { fields }, data, numRows }: RecordBatch): Uint8Array[] {
  const page: Page = new NumberBuilder(Uint8Array, PAGE_BYTES);
  const encoded = data.children.map((column) => knownPages.get(column) ?? encodeColumn(column, page));
  let end = MAGIC.length;
  const columns = encoded.map((pages, at) => {
    const start = end;
    end += sum(pages.parts, ({ length }) => length);
    return describeChunk(fields[at], pages, start, end - start);
  });
  const bytes = BigInt(sum(encoded, (pages) => pages.uncompressedBytes));
  const footer = new ByteWriter();
  writeMetadata(footer, {
    version: 1,
    schema: [{ name: 'schema', num_children: fields.length }, ...fields.flatMap(elementsOf)],
    num_rows: BigInt(numRows),
    row_groups: [{ columns, total_byte_size: bytes, num_rows: BigInt(numRows) }],
    created_by: CREATED_BY,
  } as Parameters<typeof writeMetadata>[1]);
  return [MAGIC, ...encoded.flatMap(({ parts }) => parts), footer.getBytes(), MAGIC];
}
