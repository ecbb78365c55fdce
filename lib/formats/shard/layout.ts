import {
  Bool,
  type Data,
  DataType,
  Field,
  Float32,
  Float64,
  Int32,
  Int64,
  List,
  type RecordBatch,
  Utf8,
} from 'apache-arrow';
import type { ColumnMetaData, SchemaElement } from 'hyparquet';

/**
 * Nearly every shard has only text, numbers, booleans and lists of them. Such a plain shard is Parquet at its simplest:
 * one row group, pages of version 1 that hold whole rows, plain values, levels as runs, and Snappy. Its pages are made
 * straight from Arrow's buffers, which spares the copies into and out of a general library.
 */

/** Tells the reader that a file has this layout. */
export const CREATED_BY = 'affinage (plain shard)';

/** Definition levels. A flat column's are 0 for null and 1 for a value. */
export const EMPTY_LIST = 1;
export const LIST_ITEM = 3;
/** Repetition levels. */
export const NEW_ROW = 0;
export const SAME_ROW = 1;

export const LENGTH_BYTES = 4;
/** The footer's length, then the magic number. */
export const TRAILER_BYTES = 8;
const ITEM = 'item';

/** A column as it lies in a file. */
export interface Pages {
  readonly parts: readonly Uint8Array[];
  readonly levels: number;
  readonly uncompressedBytes: number;
}

/** The pages that each column in memory was last read from or written as. Encoding it again would give the same bytes. */
export const knownPages: WeakMap<Data, Pages> = new WeakMap();

const LEAVES: readonly { type: DataType; element: Omit<SchemaElement, 'name'> }[] = [
  { type: new Utf8(), element: { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } } },
  { type: new Int32(), element: { type: 'INT32' } },
  { type: new Int64(), element: { type: 'INT64' } },
  { type: new Float32(), element: { type: 'FLOAT' } },
  { type: new Float64(), element: { type: 'DOUBLE' } },
  { type: new Bool(), element: { type: 'BOOLEAN' } },
];

function leafOf(type: DataType): (typeof LEAVES)[number] | undefined {
  return LEAVES.find((leaf) => String(leaf.type) === String(type));
}

function isBare({ nullable, metadata }: Field): boolean {
  return nullable && metadata.size === 0;
}

export function isPlain({ schema, data }: RecordBatch): boolean {
  const isPlainColumn = (field: Field, at: number): boolean => {
    if (!isBare(field)) return false;
    if (!DataType.isList(field.type)) return leafOf(field.type) !== undefined;
    const [item, lists] = [field.type.valueField, data.children[at]];
    const hasNulls = lists.nullCount > 0 || lists.children[0]?.nullCount > 0;
    return !hasNulls && isBare(item) && item.name === ITEM && leafOf(item.type) !== undefined;
  };
  return schema.metadata.size === 0 && schema.fields.length > 0 && schema.fields.every(isPlainColumn);
}

/** From the column itself down to its values. */
export function elementsOf({ name, type }: Field): SchemaElement[] {
  if (!DataType.isList(type)) return [{ name, repetition_type: 'OPTIONAL', ...leafOf(type)?.element }];
  return [
    { name, repetition_type: 'OPTIONAL', num_children: 1, converted_type: 'LIST', logical_type: { type: 'LIST' } },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    ...elementsOf(type.valueField),
  ];
}

/** The inverse of `elementsOf`, from the names of a column's elements and the type of its values. */
export function fieldOf({ path_in_schema: [name, ...inner], type: stored }: ColumnMetaData): Field {
  const { type } = LEAVES.find(({ element }) => element.type === stored) as (typeof LEAVES)[number];
  return new Field(name, inner.length > 0 ? new List(new Field(ITEM, type, true)) : type, true);
}
