import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import { DataType, type Field, type RecordBatch } from 'apache-arrow';
import { narrowed, rowsOf } from '../arrow/cells.js';
import { isNull } from '../arrow/from-values.js';
import { decodeParquet } from './parquet.js';

/** Reads a shard with parquetjs-lite, which shares no code with the writer, as a second opinion. */

interface Reader {
  readonly metadata: { row_groups: { columns: { meta_data: { codec: number; path_in_schema: string[] } }[] }[] };
  getCursor(columns: string[][]): { next(): Promise<Record<string, unknown> | null> };
}

type Row = Record<string, unknown>;

const SNAPPY = 1;

/** parquetjs-lite leaves out nulls, and spells a list as Parquet nests it. */
function cellOf(value: unknown, type: DataType): unknown {
  if (isNull(value)) return null;
  if (typeof value === 'bigint') return narrowed(value);
  if (DataType.isStruct(type))
    return Object.fromEntries(
      type.children.map((field) => [field.name, cellOf((value as Row)[field.name], field.type)]),
    );
  if (!DataType.isList(type)) return value;
  return ((value as { list?: Row[] | null }).list ?? []).map((entry) =>
    cellOf(Object.values(entry)[0], type.valueType),
  );
}

/** parquetjs-lite rounds or refuses the other types, and joins the names of nested columns with commas. */
function isComparable({ name, type }: Field, isInList = false): boolean {
  if (name.includes(',')) return false;
  if (DataType.isList(type)) return !isInList && isComparable(type.valueField, true);
  if (DataType.isStruct(type)) return !isInList && type.children.every((field) => isComparable(field));
  return (
    DataType.isUtf8(type) || DataType.isBool(type) || ['Int32', 'Int64', 'Float32', 'Float64'].includes(String(type))
  );
}

interface Opinion {
  readonly isRead: boolean;
  readonly difference?: string;
}

/** Where the two readers differ, if they do, in the columns that both can read. */
export async function secondOpinion(bytes: Buffer): Promise<Opinion> {
  const batch = decodeParquet(bytes);
  const fields = batch.schema.fields.filter((field) => isComparable(field));
  return compare(bytes, batch, fields).catch((error) => {
    // One type that parquetjs-lite does not know can keep it from opening the file at all.
    if (fields.length < batch.numCols) return { isRead: false };
    throw error;
  });
}

/** parquetjs-lite has no zstd, so those shards get no second opinion. */
async function compare(bytes: Buffer, batch: RecordBatch, fields: readonly Field[]): Promise<Opinion> {
  const reader: Reader = await createRequire(import.meta.url)('parquetjs-lite').ParquetReader.openBuffer(bytes);
  const columns = reader.metadata.row_groups.flatMap((group) => group.columns);
  if (columns.some((column) => column.meta_data.codec !== SNAPPY)) return { isRead: false };
  const leaves = reader.metadata.row_groups[0]?.columns.map((column) => column.meta_data.path_in_schema) ?? [];
  const cursor = reader.getCursor(leaves.filter(([top]) => fields.some(({ name }) => name === top)));
  for (const [index, row] of rowsOf(batch).entries()) {
    const theirs = await cursor.next();
    const field = fields.find(({ name, type }) => !isDeepStrictEqual(row[name], cellOf(theirs?.[name], type)));
    if (!theirs || field) return { isRead: true, difference: `row ${index + 1}, column "${field?.name}"` };
  }
  return { isRead: true, difference: (await cursor.next()) ? 'the number of rows' : undefined };
}
