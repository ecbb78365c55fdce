import { type FileHandle, open } from 'node:fs/promises';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import {
  type AsyncBuffer,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetReadObjects,
  parquetSchema,
  type RowGroup,
  type SchemaTree,
} from 'hyparquet';
import { compressors as portableCompressors } from 'hyparquet-compressors';
import { DataError, messageOf } from '../errors.js';
import { Damage } from '../io/damage.js';
import { type ColumnNames, type ColumnPaths, documentAt, findColumns, type Row } from './document-columns.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type SourceDocument, type Tally } from './documents.js';

/**
 * Parquet files from other tools, a row group at a time, and only the columns needed. It uses hyparquet, because
 * parquet-wasm, which reads our own shards, meets a corrupt page with an exception that nothing can catch.
 */

const MAGIC = 'PAR1';
/** The needed columns of a row group are in memory together. Hugging Face writes groups of about 100 MB. */
const MOST_GROUP_BYTES = 2_000_000_000;

const compressors: Compressors = {
  ...portableCompressors,
  GZIP: (input, length) => gunzipSync(input, { maxOutputLength: Math.max(1, length) }),
  BROTLI: (input, length) => brotliDecompressSync(input, { maxOutputLength: Math.max(1, length) }),
};

/** Text stays bytes. */
const parsers = { stringFromBytes: (bytes: Uint8Array): Uint8Array => bytes };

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
  if (error instanceof DataError) throw error;
  return new Damage(`${place}: corrupt or unsupported Parquet data (${messageOf(error)})`);
}

async function readMetadata(file: AsyncBuffer): Promise<{ metadata: FileMetaData; schema: SchemaTree }> {
  const size = file.byteLength;
  const hasMagic = async (at: number): Promise<boolean> =>
    size >= MAGIC.length && Buffer.from(await file.slice(at, at + MAGIC.length)).toString() === MAGIC;
  if (!(await hasMagic(0))) throw new Damage(`byte 0: not a Parquet file, which starts with "${MAGIC}"`);
  if (!(await hasMagic(size - MAGIC.length))) {
    throw new Damage(`byte ${size}: the file is truncated: it has no Parquet footer`);
  }
  try {
    const metadata = await parquetMetadataAsync(file);
    return { metadata, schema: parquetSchema(metadata) };
  } catch (error) {
    throw damageFrom(error, `the footer, which ends at byte ${size}`);
  }
}

function shapeOf({ children }: SchemaTree): Row {
  return Object.fromEntries(children.map((child) => [child.element.name, shapeOf(child)]));
}

function topColumns(paths: ColumnPaths): string[] {
  return [...new Set(Object.values(paths).flatMap((path) => path?.[0] ?? []))];
}

function unpackedSize(group: RowGroup, columns: readonly string[]): number {
  const needed = group.columns.filter(({ meta_data }) => columns.includes(meta_data?.path_in_schema[0] ?? ''));
  return needed.reduce((sum, { meta_data }) => sum + Number(meta_data?.total_uncompressed_size), 0);
}

async function* readRows(file: AsyncBuffer, names: ColumnNames, tally: Tally): AsyncIterable<SourceDocument> {
  const { metadata, schema } = await readMetadata(file);
  const paths = findColumns(shapeOf(schema), names);
  if (typeof paths === 'string') throw new Damage(paths);
  const columns = topColumns(paths);

  async function readGroup(group: RowGroup, rowStart: number, rowEnd: number): Promise<Row[] | Damage> {
    const place = `rows ${rowStart + 1} to ${rowEnd}, near byte ${group.columns[0]?.meta_data?.data_page_offset}`;
    if (unpackedSize(group, columns) > MOST_GROUP_BYTES) {
      return new Damage(
        `${place}: this row group passes the limit of ${MOST_GROUP_BYTES / 1e9} GB. Write smaller ones`,
      );
    }
    try {
      const rows = await parquetReadObjects({ file, metadata, columns, rowStart, rowEnd, compressors, parsers });
      if (rows.length !== rowEnd - rowStart) throw new Error(`${rows.length} rows were found`);
      return rows;
    } catch (error) {
      return damageFrom(error, place);
    }
  }

  let rowStart = 0;
  for (const group of metadata.row_groups) {
    const rowCount = Number(group.num_rows);
    const rows = await readGroup(group, rowStart, rowStart + rowCount);
    if (rows instanceof Damage) tally.skip(rows, rowCount);
    else yield* documentsOf(rows, rowStart, paths, tally);
    rowStart += rowCount;
  }
}

function* documentsOf(rows: Row[], rowStart: number, paths: ColumnPaths, tally: Tally): Iterable<SourceDocument> {
  for (const [index, row] of rows.entries()) {
    const document = documentAt(row, paths);
    if (document === undefined) tally.drop('no-text');
    else if (typeof document === 'object' && document.text.length <= MOST_RECORD_BYTES) yield document;
    else {
      const cause = typeof document === 'string' ? document : `its text passes ${RECORD_LIMIT}`;
      tally.skip(new Damage(`row ${rowStart + index + 1}: ${cause}`));
    }
  }
}

export async function* readParquet(path: string, names: ColumnNames, tally: Tally): AsyncIterable<SourceDocument> {
  const handle = await open(path);
  try {
    yield* readRows(await bufferOf(handle, path), names, tally);
  } finally {
    await handle.close();
  }
}
