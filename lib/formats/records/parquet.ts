import { type FileHandle, open } from 'node:fs/promises';
import { brotliDecompressSync, crc32, gunzipSync } from 'node:zlib';
import type { RecordBatch } from 'apache-arrow';
import {
  type AsyncBuffer,
  type ColumnData,
  type ColumnMetaData,
  type Compressors,
  type FileMetaData,
  type ParquetReadOptions,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type RowGroup,
  type SchemaTree,
} from 'hyparquet';
import { parquetHeader } from 'hyparquet/src/column.js';
import { compressors as portableCompressors } from 'hyparquet-compressors';
import { batchFromData } from '../../arrow/batches.js';
import { type Column, inferColumn } from '../../arrow/infer.js';
import { Damage } from '../../io/damage.js';
import { HEAD_BYTES, refuseForeign } from '../../io/foreign.js';
import { DataError, messageOf } from '../../messages/errors.js';
import { columnFromRaw, storedArrowFields, withoutAnnotations } from './parquet-columns.js';
import { RemoteParquet, rangeOf, TAIL_BYTES } from './parquet-ranges.js';
import { TIME_PARSERS, takeOverDecimals } from './parquet-values.js';
import type { FileRecord, RangedFile, ReaderOptions, RecordRuns, Row } from './record.js';

/**
 * Parquet files from other tools, a row group at a time, and only the columns needed. It uses hyparquet, because
 * parquet-wasm, which reads our own shards, meets a corrupt page with an exception that nothing can catch.
 */

const MAGIC = 'PAR1';
/** The needed columns of a row group are in memory together. Hugging Face writes groups of about 100 MB. */
const MOST_GROUP_BYTES = 2_000_000_000;
/** Nulls and repeats take no room in the file, but each takes some in memory. */
const MOST_VALUES_AT_ONCE = 20_000_000;
/** A longer row group is decoded in slices. This is the longest that pyarrow writes by default. */
const SLICE_ROWS = 2 ** 20;

const compressors: Compressors = {
  ...portableCompressors,
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: Math.max(1, length) }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: Math.max(1, length) }),
};

async function bufferOf(handle: FileHandle, path: string): Promise<AsyncBuffer> {
  const { size } = await handle.stat();
  const slice = async (start: number, end = size): Promise<ArrayBuffer> => {
    if (start < 0 || end > size) throw new Error(`bytes ${start} to ${end} lie outside the file`);
    const bytes = new Uint8Array(end - start);
    await handle.read(bytes, 0, bytes.length, start).catch((error) => {
      throw new DataError(`${path}: cannot be read: ${messageOf(error)}`);
    });
    return bytes.buffer;
  };
  return { byteLength: size, slice };
}

/** Takes a decoder's failure for damage, but not a failure of the disk. */
function damageFrom(error: unknown, place: string): Damage {
  if (error instanceof Damage) return new Damage(`${place}: ${error.message}`);
  if (error instanceof DataError) throw error;
  return new Damage(`${place}: corrupt or unsupported Parquet data (${messageOf(error)})`);
}

async function readMetadata(file: AsyncBuffer): Promise<{ metadata: FileMetaData; schema: SchemaTree }> {
  const size = file.byteLength;
  const hasMagic = async (at: number): Promise<boolean> =>
    size >= MAGIC.length && Buffer.from(await file.slice(at, at + MAGIC.length)).toString() === MAGIC;
  if (!(await hasMagic(0))) {
    refuseForeign(Buffer.from(await file.slice(0, Math.min(size, HEAD_BYTES))));
    throw new Damage(`byte 0: not a Parquet file, which starts with "${MAGIC}"`);
  }
  if (!(await hasMagic(size - MAGIC.length))) {
    throw new Damage(`byte ${size}: the file is truncated: it has no Parquet footer`);
  }
  try {
    const metadata = await parquetMetadataAsync(file, { initialFetchSize: TAIL_BYTES });
    return { metadata, schema: parquetSchema(metadata) };
  } catch (error) {
    throw damageFrom(error, `the footer, which ends at byte ${size}`);
  }
}

function shapeOf({ children }: SchemaTree): Row {
  return Object.fromEntries(children.map((child) => [child.element.name, shapeOf(child)]));
}

function tooLarge(limit: string): Damage {
  return new Damage(`this row group passes the limit of ${limit}. Write smaller ones`);
}

/** hyparquet checks no page's CRC, and decodes a page of any length. */
function checkPages(bytes: ArrayBuffer): void {
  const reader = { view: new DataView(bytes), offset: 0 };
  while (reader.offset < bytes.byteLength - 1) {
    const { crc, compressed_page_size: size, ...header } = parquetHeader(reader);
    const page = new Uint8Array(bytes, reader.offset, size);
    if (crc !== undefined && crc32(page) !== crc >>> 0) throw new Error('a page fails its CRC');
    const { num_values = 0 } = header.data_page_header ?? header.data_page_header_v2 ?? {};
    if (num_values > MOST_VALUES_AT_ONCE) throw tooLarge(`${MOST_VALUES_AT_ONCE / 1e6} million values in a page`);
    reader.offset += page.length;
  }
}

/** Reads and checks the columns of a row group, and gives a file that holds them in memory. */
async function loadGroup(file: AsyncBuffer, chunks: readonly ColumnMetaData[]): Promise<AsyncBuffer> {
  const size = chunks.reduce((sum, chunk) => sum + Number(chunk.total_uncompressed_size), 0);
  if (size > MOST_GROUP_BYTES) throw tooLarge(`${MOST_GROUP_BYTES / 1e9} GB`);
  // A nested column is decoded whole.
  if (chunks.some((chunk) => chunk.path_in_schema.length > 1 && chunk.num_values > MOST_VALUES_AT_ONCE))
    throw tooLarge(`${MOST_VALUES_AT_ONCE / 1e6} million values in a nested column`);
  const loaded = new Map<string, ArrayBuffer>();
  for (const chunk of chunks) {
    const { start, end } = rangeOf(chunk);
    const bytes = await file.slice(start, end);
    checkPages(bytes);
    loaded.set(`${start}-${end}`, bytes);
  }
  return { ...file, slice: (start, end) => loaded.get(`${start}-${end}`) ?? file.slice(start, end) };
}

/** One column's values for these rows, from the pages that hold them. */
function valuesOf(pages: readonly ColumnData[], rowStart: number, rowEnd: number): unknown[] {
  const values: unknown[] = [];
  for (const { columnData, rowStart: first, rowEnd: last } of pages) {
    for (let row = Math.max(first, rowStart); row < Math.min(last, rowEnd); row++) values.push(columnData[row - first]);
  }
  if (values.length !== rowEnd - rowStart) throw new Error(`${values.length} rows were found`);
  return values;
}

function chunksOf({ columns }: RowGroup, names: readonly string[]): ColumnMetaData[] {
  return columns.flatMap(({ meta_data }) =>
    meta_data && names.includes(meta_data.path_in_schema[0]) ? meta_data : [],
  );
}

async function readColumn(
  options: Pick<ParquetReadOptions, 'file' | 'metadata' | 'parsers' | 'utf8'>,
  name: string,
  rowStart: number,
  rowEnd: number,
): Promise<unknown[]> {
  const pages: ColumnData[] = [];
  const onChunk = (page: ColumnData): number => pages.push(page);
  await parquetRead({ ...options, columns: [name], rowStart, rowEnd, compressors, onChunk });
  return valuesOf(pages, rowStart, rowEnd);
}

type TypedReader = (group: RowGroup, rowStart: number, rowEnd: number) => Promise<RecordBatch>;

/** Reads the columns that `typedColumns` picks, one at a time. One that cannot be read is null in those rows. */
function typedReader(
  file: AsyncBuffer,
  given: FileMetaData,
  notes: Record<string, string>,
  { pick, onFault }: NonNullable<ReaderOptions['typedColumns']>,
): TypedReader {
  const schema = parquetSchema(structuredClone({ schema: given.schema }));
  const names = pick(shapeOf(schema));
  const stored = storedArrowFields(notes);
  const metadata = { ...given, schema: given.schema.map(withoutAnnotations), key_value_metadata: undefined };
  const raw = { metadata, utf8: false, parsers: { timestampFromNanoseconds: (ticks: bigint) => ticks } };
  return async (group, rowStart, rowEnd) => {
    const columns: Column[] = [];
    for (const node of schema.children.filter(({ element }) => names.includes(element.name))) {
      const { name } = node.element;
      try {
        const values = await readColumn(
          { ...raw, file: await loadGroup(file, chunksOf(group, [name])) },
          name,
          rowStart,
          rowEnd,
        );
        columns.push(
          columnFromRaw(
            node,
            values,
            stored.find((field) => field.name === name),
          ),
        );
      } catch (error) {
        onFault(name, damageFrom(error, `rows ${rowStart + 1} to ${rowEnd}`));
        columns.push(inferColumn(name, new Array(rowEnd - rowStart).fill(null)));
      }
    }
    return batchFromData(
      columns.map(({ field }) => field),
      columns.map(({ data }) => data),
    );
  };
}

async function* readRows(
  file: AsyncBuffer,
  { skip, pickColumns, typedColumns, keepsBytes }: ReaderOptions,
): RecordRuns {
  const { metadata, schema } = await readMetadata(file);
  const shape = shapeOf(schema);
  const notes = Object.fromEntries(metadata.key_value_metadata?.map(({ key, value }) => [key, value ?? '']) ?? []);
  const columns = pickColumns?.(shape, notes) ?? Object.keys(shape);
  const readTyped = typedColumns && typedReader(file, metadata, notes, typedColumns);
  const decimals = takeOverDecimals(schema);
  const parsers = { ...TIME_PARSERS, ...(keepsBytes && { stringFromBytes: (bytes: Uint8Array) => bytes }) };

  function* recordsOf(
    table: readonly unknown[][],
    rowStart: number,
    rowEnd: number,
    batch?: RecordBatch,
  ): Iterable<FileRecord> {
    for (let row = rowStart; row < rowEnd; row++) {
      const values: Row = {};
      for (let column = 0; column < columns.length; column++) values[columns[column]] = table[column][row - rowStart];
      for (const spell of decimals) spell(values);
      yield { place: `row ${row + 1}`, values, typed: batch?.numCols ? { batch, row: row - rowStart } : undefined };
    }
  }

  const wanted = [...columns, ...(typedColumns?.pick(shape) ?? [])];
  const needed = metadata.row_groups.map((rowGroup) => chunksOf(rowGroup, wanted));
  let groupEnd = 0;
  for (const [index, rowGroup] of metadata.row_groups.entries()) {
    if (file instanceof RemoteParquet) await file.fetchFrom(index, needed);
    const { num_rows, columns: all } = rowGroup;
    let group: AsyncBuffer | undefined;
    let rowStart = groupEnd;
    for (groupEnd += Number(num_rows); rowStart < groupEnd; rowStart += SLICE_ROWS) {
      const rowEnd = Math.min(rowStart + SLICE_ROWS, groupEnd);
      const table: unknown[][] = [];
      try {
        group ??= await loadGroup(file, chunksOf(rowGroup, columns));
        for (const name of columns)
          table.push(await readColumn({ file: group, metadata, parsers }, name, rowStart, rowEnd));
      } catch (error) {
        const place = `rows ${rowStart + 1} to ${groupEnd}, near byte ${all[0]?.meta_data?.data_page_offset}`;
        skip(damageFrom(error, place), groupEnd - rowStart);
        break;
      }
      yield recordsOf(table, rowStart, rowEnd, await readTyped?.(rowGroup, rowStart, rowEnd));
    }
  }
}

async function* readRemote(remote: RangedFile, options: ReaderOptions): RecordRuns {
  const file = new RemoteParquet(remote);
  await file.fetchTail();
  yield* readRows(file, options);
}

export async function* readParquet(path: string | RangedFile, options: ReaderOptions): RecordRuns {
  if (typeof path !== 'string') return yield* readRemote(path, options);
  const handle = await open(path);
  try {
    yield* readRows(await bufferOf(handle, path), options);
  } finally {
    await handle.close();
  }
}
