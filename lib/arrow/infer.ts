import {
  Binary,
  Bool,
  type Data,
  type DataType,
  Field,
  Float64,
  Int64,
  List,
  Null,
  Struct,
  TimestampMillisecond,
  Utf8,
} from 'apache-arrow';
import { memoised } from '../algorithms/collections.js';
import { dataFromValues, isNull } from './from-values.js';
import { jsonField, typedJsonOf } from './json-text.js';

/** Finds a column's type from its values. A `bigint` is an integer and a number is a float. Text always stays text. */

export interface Column {
  readonly field: Field;
  readonly data: Data;
}

/** An object with more names than this is a dictionary, and as a struct it would be mostly nulls. */
const MOST_STRUCT_FIELDS = 256;
/** Arrow's readers refuse much deeper types. */
const MOST_DEPTH = 16;

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return 'list';
  if (value instanceof Date) return 'date';
  if (value instanceof Uint8Array) return 'bytes';
  return typeof value === 'bigint' ? 'number' : typeof value;
}

function numberType(values: readonly unknown[]): DataType | undefined {
  const integers = values.filter((value) => typeof value === 'bigint');
  if (integers.length === values.length)
    return integers.every((value) => BigInt.asIntN(64, value) === value) ? new Int64() : undefined;
  return integers.every((value) => Number.isSafeInteger(Number(value))) ? new Float64() : undefined;
}

function structType(objects: readonly object[], depth: number): DataType | undefined {
  const byName = new Map<string, unknown[]>();
  for (const object of objects) {
    for (const [name, value] of Object.entries(object)) memoised(byName, name, () => []).push(value);
    if (byName.size > MOST_STRUCT_FIELDS) return undefined;
  }
  const fields: Field[] = [];
  for (const [name, values] of byName) {
    const type = commonType(values, depth + 1);
    if (!type) return undefined;
    fields.push(new Field(name, type, true));
  }
  // Parquet has no struct without fields, and Arrow no field without a name.
  return fields.length > 0 && !byName.has('') ? new Struct(fields) : undefined;
}

function commonType(all: readonly unknown[], depth = 0): DataType | undefined {
  const values = all.filter((value) => !isNull(value));
  if (values.length === 0) return new Null();
  const kind = kindOf(values[0]);
  if (depth > MOST_DEPTH || values.some((value) => kindOf(value) !== kind)) return undefined;
  if (kind === 'string') return new Utf8();
  if (kind === 'boolean') return new Bool();
  if (kind === 'number') return numberType(values);
  if (kind === 'bytes') return new Binary();
  if (kind === 'date') return new TimestampMillisecond('UTC');
  if (kind !== 'list') return structType(values as object[], depth);
  const item = commonType(values.flat(), depth + 1);
  return item && new List(new Field('item', item, true));
}

/** Values with no common type are kept as JSON text. */
export function inferColumn(name: string, values: readonly unknown[]): Column {
  const type = commonType(values);
  const field = type ? new Field(name, type, true) : jsonField(name);
  const cells = type ? values : values.map((value) => (isNull(value) ? null : typedJsonOf(value)));
  return { field, data: dataFromValues(field.type, cells) };
}
