import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import { rowsOf } from '../arrow/batches.js';
import { decodeParquet } from './parquet.js';

/** Reads a shard with parquetjs-lite, which shares no code with the writer, as a second opinion. */

interface Reader {
  readonly metadata: { row_groups: { columns: { meta_data: { codec: number } }[] }[] };
  getCursor(): { next(): Promise<Record<string, unknown> | null> };
}

const SNAPPY = 1;

/** parquetjs-lite leaves out nulls, and spells a list as Parquet nests it. */
function cellOf(value: unknown): unknown {
  if (value === null || typeof value !== 'object' || Buffer.isBuffer(value)) return value ?? null;
  const { list = [] } = value as { list?: object[] | null };
  return (list ?? []).map((entry) => cellOf(Object.values(entry)[0]));
}

/** Where the two readers differ, if they do. parquetjs-lite has no zstd, so those shards get no second opinion. */
export async function secondOpinion(bytes: Buffer): Promise<{ isRead: boolean; difference?: string }> {
  const reader: Reader = await createRequire(import.meta.url)('parquetjs-lite').ParquetReader.openBuffer(bytes);
  const columns = reader.metadata.row_groups.flatMap((group) => group.columns);
  if (columns.some((column) => column.meta_data.codec !== SNAPPY)) return { isRead: false };
  const cursor = reader.getCursor();
  for (const [index, row] of rowsOf(decodeParquet(bytes)).entries()) {
    const theirs = await cursor.next();
    const column = Object.keys(row).find((name) => !isDeepStrictEqual(row[name], cellOf(theirs?.[name])));
    if (!theirs || column) return { isRead: true, difference: `row ${index + 1}, column "${column}"` };
  }
  return { isRead: true, difference: (await cursor.next()) ? 'the number of rows' : undefined };
}
