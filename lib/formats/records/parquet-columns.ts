import { isUtf8 } from 'node:buffer';
import * as arrow from 'apache-arrow';
import type { SchemaElement, SchemaTree } from 'hyparquet';
import { dataFromValues, isNull } from '../../arrow/from-values.js';
import type { Column } from '../../arrow/infer.js';
import { isJsonField, jsonField } from '../../arrow/json-text.js';
import { unscaled } from './parquet-values.js';

/**
 * Parquet columns as Arrow columns of the same types. hyparquet rounds or renames what it understands, so it is given
 * a schema without annotations, and its raw values are interpreted here.
 */

interface Decoder {
  readonly type: arrow.DataType;
  /** From hyparquet's raw value, which is not null, to one that `dataFromValues` takes. */
  readonly convert?: (raw: never) => unknown;
}

const UNITS = {
  MILLIS: arrow.TimeUnit.MILLISECOND,
  MICROS: arrow.TimeUnit.MICROSECOND,
  NANOS: arrow.TimeUnit.NANOSECOND,
};
const TEXTS = ['UTF8', 'STRING', 'ENUM', 'JSON'];
const MOST_DIGITS_IN_128_BITS = 38;

export function withoutAnnotations(element: SchemaElement): SchemaElement {
  const { converted_type: _converted, logical_type: _logical, ...bare } = element;
  return bare;
}

function uuidText(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function timeType({ logical_type: logical, converted_type: converted }: SchemaElement): arrow.DataType | undefined {
  const [, oldKind, oldUnit] = /^(TIME|TIMESTAMP)_(MILLIS|MICROS)$/.exec(converted ?? '') ?? [];
  const isTime = logical?.type === 'TIME' || logical?.type === 'TIMESTAMP';
  if (!isTime && !oldKind) return undefined;
  const unit = UNITS[isTime ? logical.unit : (oldUnit as keyof typeof UNITS)];
  if ((isTime ? logical.type : oldKind) === 'TIME') return new arrow.Time(unit, unit === UNITS.MILLIS ? 32 : 64);
  return new arrow.Timestamp(unit, !isTime || logical.isAdjustedToUTC ? 'UTC' : null);
}

function integerType({ type, logical_type: logical, converted_type: converted }: SchemaElement): arrow.DataType {
  if (logical?.type === 'INTEGER') return new arrow.Int(logical.isSigned, logical.bitWidth as 8);
  const [, unsigned, bits = type === 'INT64' ? 64 : 32] = /^(U?)INT_(\d+)$/.exec(converted ?? '') ?? [];
  return new arrow.Int(!unsigned, Number(bits) as 8);
}

function leafDecoder(element: SchemaElement, hasText: boolean): Decoder {
  const { type, logical_type: logical, converted_type: converted } = element;
  const annotation: string = logical?.type ?? converted ?? '';
  const time = timeType(element);
  if (time) return { type: time };
  if (annotation === 'DECIMAL') {
    const { scale = 0, precision = MOST_DIGITS_IN_128_BITS } = logical?.type === 'DECIMAL' ? logical : element;
    return {
      type: new arrow.Decimal(scale, precision, precision > MOST_DIGITS_IN_128_BITS ? 256 : 128),
      convert: unscaled,
    };
  }
  if (annotation === 'NULL') return { type: new arrow.Null() };
  if (annotation === 'UUID') return { type: new arrow.Utf8(), convert: uuidText };
  if (annotation === 'DATE') return { type: new arrow.DateDay() };
  if (annotation === 'FLOAT16')
    return { type: new arrow.Float16(), convert: (raw: Uint8Array) => raw[0] | (raw[1] << 8) };
  if (type === 'INT96') return { type: new arrow.TimestampNanosecond() };
  if (type === 'INT32' || type === 'INT64') return { type: integerType(element) };
  if (type === 'BOOLEAN') return { type: new arrow.Bool() };
  if (type === 'FLOAT') return { type: new arrow.Float32() };
  if (type === 'DOUBLE') return { type: new arrow.Float64() };
  if (type === 'FIXED_LEN_BYTE_ARRAY') return { type: new arrow.FixedSizeBinary(element.type_length ?? 0) };
  return { type: hasText && TEXTS.includes(annotation) ? new arrow.Utf8() : new arrow.Binary() };
}

function decode({ convert }: Decoder, raw: unknown): unknown {
  return isNull(raw) || !convert ? raw : convert(raw as never);
}

function listDecoder(item: Decoder, itemsOf: (raw: never) => unknown, mayBeNull = false): Decoder {
  return {
    type: new arrow.List(new arrow.Field('item', item.type, mayBeNull)),
    convert: (raw) => Array.from((itemsOf(raw) ?? []) as unknown[], (value) => decode(item, value)),
  };
}

function structDecoder({ children }: SchemaTree, hasText: boolean): Decoder {
  const fields = children.map((child) => ({ name: child.element.name, ...decoderOf(child, hasText) }));
  return {
    type: new arrow.Struct(fields.map(({ name, type }) => new arrow.Field(name, type, true))),
    convert: (raw: Record<string, unknown>) =>
      Object.fromEntries(fields.map((field) => [field.name, decode(field, raw[field.name])])),
  };
}

/** The decoder of one occurrence of a node, even if the node repeats. */
function singleDecoder(node: SchemaTree, hasText: boolean): Decoder {
  const { element, children } = node;
  if (children.length === 0) return leafDecoder(element, hasText);
  const [repeated] = children;
  const annotation = element.converted_type ?? element.logical_type?.type;
  const isWrapper = children.length === 1 && repeated.element.repetition_type === 'REPEATED';
  const repeats = (raw: Record<string, unknown>): unknown => raw[repeated.element.name];
  if (isWrapper && annotation === 'MAP' && repeated.children.length === 2) {
    const entry = structDecoder(repeated, hasText);
    const [key, value]: arrow.Field[] = entry.type.children;
    const entries = new arrow.Field('key_value', new arrow.Struct([key.clone({ nullable: false }), value]), false);
    return { ...listDecoder(entry, repeats), type: new arrow.Map_(entries as never) };
  }
  if (!isWrapper || annotation !== 'LIST') return structDecoder(node, hasText);
  // In older files the repeated node is the item itself.
  if (repeated.children.length !== 1 || /^array$|_tuple$/.test(repeated.element.name))
    return listDecoder(singleDecoder(repeated, hasText), repeats);
  const [inner] = repeated.children;
  const item = decoderOf(inner, hasText);
  return listDecoder(
    { type: item.type, convert: (raw) => decode(item, raw[inner.element.name]) },
    repeats,
    inner.element.repetition_type === 'OPTIONAL',
  );
}

function decoderOf(node: SchemaTree, hasText: boolean): Decoder {
  const single = singleDecoder(node, hasText);
  return node.element.repetition_type === 'REPEATED' ? listDecoder(single, (raw) => raw) : single;
}

function isValidText(data: arrow.Data): boolean {
  return arrow.DataType.isUtf8(data.type) ? isUtf8(data.values) : data.children.every(isValidText);
}

/** Parquet has no time zone and no duration, so Arrow's writers store their own schema beside it. */
export function storedArrowFields(notes: Readonly<Record<string, string>>): readonly arrow.Field[] {
  try {
    return arrow.RecordBatchReader.from(Buffer.from(notes['ARROW:schema'], 'base64')).open().schema.fields;
  } catch {
    // It is absent, or has a type that this Arrow lacks. The Parquet types are then enough.
    return [];
  }
}

function refined(type: arrow.DataType, stored?: arrow.DataType): arrow.DataType {
  if (arrow.DataType.isDuration(stored) && arrow.DataType.isInt(type)) return stored;
  const isZoned = arrow.DataType.isTimestamp(stored) && arrow.DataType.isTimestamp(type) && type.timezone;
  return isZoned ? new arrow.Timestamp(type.unit, stored.timezone) : type;
}

/** Text that is not UTF-8 is kept as bytes. */
export function columnFromRaw(node: SchemaTree, raw: readonly unknown[], stored?: arrow.Field, hasText = true): Column {
  const decoder = decoderOf(node, hasText);
  const type = refined(decoder.type, stored?.type);
  const data = dataFromValues(type, decoder.convert ? raw.map((value) => decode(decoder, value)) : raw);
  if (!isValidText(data)) return columnFromRaw(node, raw, stored, false);
  return {
    field: new arrow.Field(
      node.element.name,
      type,
      true,
      stored && isJsonField(stored) ? jsonField('').metadata : undefined,
    ),
    data,
  };
}
