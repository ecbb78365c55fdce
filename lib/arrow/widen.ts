import {
  Binary,
  type Data,
  DataType,
  Field,
  Float64,
  Int64,
  List,
  makeData,
  type RecordBatch,
  Struct,
  Timestamp,
} from 'apache-arrow';
import { DataError } from '../messages/errors.js';
import { cellReader, UNIT_DIGITS } from './cells.js';
import { bitmapOf, dataFromValues, nullData } from './from-values.js';
import { isJsonField, jsonField, jsonWriter } from './json-text.js';

/** Shards may disagree on a column's type. Where they meet, it is widened to one that holds every value exactly. */

/** Marks a field of 64-bit integers that has one which a double would round. */
const BEYOND_DOUBLE = 'affinage.beyond-double';

function isWideInteger(type: DataType): boolean {
  return DataType.isInt(type) && type.bitWidth === 64;
}

/** A list type whose items may be null if those of any of the `originals` may. */
function listOf(item: Field, ...originals: List[]): List {
  return new List(item.clone({ nullable: originals.some(({ valueField }) => valueField.nullable) }));
}

function described(field: Field, data: Data): Field {
  const { name, type } = field;
  const inner = (): Field[] => type.children.map((child: Field, at: number) => described(child, data.children[at]));
  if (DataType.isList(type)) return new Field(name, listOf(inner()[0], type), true);
  if (DataType.isStruct(type)) return new Field(name, new Struct(inner()), true);
  const isUnsafe = (value: bigint, row: number): boolean => !Number.isSafeInteger(Number(value)) && data.getValid(row);
  if (isWideInteger(type) && data.values?.subarray(0, data.length).some(isUnsafe))
    return new Field(name, type, true, new Map([[BEYOND_DOUBLE, 'true']]));
  return field;
}

/** A batch's fields, with all that `joinFields` must know of their values. */
export function describeFields({ schema, data }: RecordBatch): Field[] {
  return schema.fields.map((field, at) => described(field, data.children[at]));
}

function isSameType(left: DataType, right: DataType): boolean {
  return String(left) === String(right);
}

function joinScalars(left: Field, right: Field): DataType | undefined {
  const types = [left.type, right.type];
  if (isSameType(left.type, right.type)) return left.type;
  const unsafe = [left, right].filter(({ metadata }) => metadata.has(BEYOND_DOUBLE));
  if (types.every(DataType.isInt)) return unsafe.every(({ type }) => type.isSigned) ? new Int64() : undefined;
  if (types.every((type) => DataType.isInt(type) || DataType.isFloat(type)))
    return unsafe.length === 0 ? new Float64() : undefined;
  if (types.every((type) => DataType.isUtf8(type) || DataType.isBinary(type))) return new Binary();
  if (!types.every(DataType.isTimestamp) || Boolean(left.type.timezone) !== Boolean(right.type.timezone))
    return undefined;
  const timezone = left.type.timezone === right.type.timezone ? left.type.timezone : 'UTC';
  return new Timestamp(Math.max(left.type.unit, right.type.unit), timezone);
}

function joinTypes(left: Field, right: Field): DataType | undefined {
  if (DataType.isList(left.type) && DataType.isList(right.type)) {
    const item = joinField(left.type.valueField, right.type.valueField);
    return isJsonField(item) ? undefined : listOf(item, left.type, right.type);
  }
  if (!DataType.isStruct(left.type) || !DataType.isStruct(right.type)) return joinScalars(left, right);
  const fields = joinFields([left.type.children, right.type.children]);
  return fields.some(isJsonField) ? undefined : new Struct(fields);
}

function joinField(left: Field, right: Field): Field {
  if (DataType.isNull(left.type)) return right;
  if (DataType.isNull(right.type)) return left;
  const type = isJsonField(left) || isJsonField(right) ? undefined : joinTypes(left, right);
  return type ? new Field(left.name, type, true, new Map([...left.metadata, ...right.metadata])) : jsonField(left.name);
}

/** Every name once, in the order of its first use. Types that cannot be joined give a field of JSON text. */
export function joinFields(schemas: readonly (readonly Field[])[]): Field[] {
  const joined = new Map<string, Field>();
  for (const field of schemas.flat()) {
    const known = joined.get(field.name);
    joined.set(field.name, known ? joinField(known, field) : field);
  }
  return [...joined.values()];
}

/** The field as it is stored, without what `describeFields` added. */
export function undescribed(field: Field): Field {
  const { name, type } = field;
  if (DataType.isList(type)) return new Field(name, listOf(undescribed(type.valueField), type), true);
  if (DataType.isStruct(type)) return new Field(name, new Struct(type.children.map(undescribed)), true);
  return isJsonField(field) ? field : new Field(name, type, true);
}

function rescaled(data: Data<Timestamp>, type: Timestamp): (row: number) => bigint {
  const factor = 10n ** BigInt(UNIT_DIGITS[type.unit] - UNIT_DIGITS[data.type.unit]);
  return (row) => {
    const ticks = data.values[row] * factor;
    if (BigInt.asIntN(64, ticks) === ticks) return ticks;
    throw new DataError(`the timestamp ${cellReader(data)(row)} does not fit ${type}, which other shards have`);
  };
}

function mapped(data: Data, type: DataType, valueAt: (row: number) => unknown): Data {
  const isValid = (row: number): boolean => !DataType.isNull(data.type) && data.getValid(row);
  return dataFromValues(
    type,
    Array.from({ length: data.length }, (_, row) => (isValid(row) ? valueAt(row) : null)),
  );
}

function widenData(data: Data, type: DataType): Data {
  const { length, nullCount } = data;
  if (isSameType(data.type, type)) return data;
  if (DataType.isNull(data.type)) return nullData(type, length);
  const nullBitmap = nullCount > 0 ? bitmapOf(length, (row) => data.getValid(row)) : undefined;
  if (DataType.isList(type)) {
    const child = widenData(data.children[0], type.valueType);
    return makeData({ type, length, nullCount, nullBitmap, valueOffsets: data.valueOffsets, child });
  }
  if (DataType.isStruct(type)) {
    const children = type.children.map((field) => widenColumn(data, field));
    return makeData({ type, length, nullCount, nullBitmap, children });
  }
  return mapped(data, type, DataType.isTimestamp(type) ? rescaled(data as Data<Timestamp>, type) : cellReader(data));
}

/** The column of that name in a batch's data or a struct, in the type of `field`. It is null if there is none. */
export function widenColumn(parent: Data, field: Field): Data {
  const fields: Field[] = parent.type.children;
  const at = fields.findIndex(({ name }) => name === field.name);
  if (at < 0) return nullData(field.type, parent.length);
  const data = parent.children[at];
  if (!isJsonField(field) || isJsonField(fields[at])) return widenData(data, field.type);
  return mapped(data, field.type, jsonWriter(data));
}
