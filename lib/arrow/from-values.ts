import { type Data, DataType, makeData } from 'apache-arrow';
import { TextBuilder } from './builders.js';

/**
 * Builds a column from JavaScript values, with no rounding. Arrow's own builders take a timestamp as milliseconds.
 * Here a time, a date or a decimal is given as the integer that Arrow stores, and a map as its entries.
 */

export interface Validity {
  readonly nullCount: number;
  readonly nullBitmap?: Uint8Array;
}

const WORD_BITS = 32n;

export function bitmapOf(length: number, isSet: (row: number) => unknown): Uint8Array {
  const bitmap = new Uint8Array(8 * Math.ceil(length / 64));
  for (let row = 0; row < length; row++) if (isSet(row)) bitmap[row >> 3] |= 1 << (row & 7);
  return bitmap;
}

export function isNull(value: unknown): value is null | undefined {
  return value === null || value === undefined;
}

function validityOf(values: readonly unknown[]): Validity {
  let nullCount = 0;
  for (const value of values) if (isNull(value)) nullCount++;
  return { nullCount, nullBitmap: nullCount > 0 ? bitmapOf(values.length, (row) => !isNull(values[row])) : undefined };
}

/** How many items of its typed array one value of a fixed-width type takes. */
export function strideOf(type: DataType): number {
  return makeData({ type }).stride;
}

function fixedWidthValues(type: DataType, values: readonly unknown[]): ArrayBufferView {
  const stride = strideOf(type);
  const array = new type.ArrayType(values.length * stride);
  const convert = array.BYTES_PER_ELEMENT === 8 && !DataType.isFloat(type) ? BigInt : Number;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (isNull(value)) continue;
    if (DataType.isFixedSizeBinary(type)) array.set(value, row * stride);
    else if (!DataType.isDecimal(type)) array[row] = convert((value as number).valueOf());
    else {
      for (let word = 0; word < stride; word++)
        array[row * stride + word] = Number(BigInt.asUintN(32, (value as bigint) >> (WORD_BITS * BigInt(word))));
    }
  }
  return array;
}

function buffersOf(type: DataType, values: readonly unknown[]): object {
  if (DataType.isBool(type)) return { data: bitmapOf(values.length, (row) => values[row]) };
  if (DataType.isUtf8(type) || DataType.isBinary(type)) {
    const texts = new TextBuilder();
    for (const value of values) {
      if (typeof value === 'string') texts.addString(value);
      else texts.addRow((value ?? []) as Uint8Array);
    }
    const { values: data, offsets: valueOffsets } = texts.toColumn();
    return { data, valueOffsets };
  }
  if (DataType.isList(type) || DataType.isMap(type)) {
    const items: unknown[] = [];
    const valueOffsets = new Int32Array(values.length + 1);
    for (let row = 0; row < values.length; row++) {
      for (const item of (values[row] ?? []) as unknown[]) items.push(item);
      valueOffsets[row + 1] = items.length;
    }
    return { valueOffsets, child: dataFromValues(type.children[0].type, items) };
  }
  if (DataType.isStruct(type)) {
    const fieldOf = (value: unknown, name: string): unknown =>
      !isNull(value) && Object.hasOwn(value as object, name) ? (value as Record<string, unknown>)[name] : null;
    const columnOf = (name: string): unknown[] => values.map((value) => fieldOf(value, name));
    return { children: type.children.map((field) => dataFromValues(field.type, columnOf(field.name))) };
  }
  return { data: fixedWidthValues(type, values) };
}

export function dataFromValues(type: DataType, values: readonly unknown[]): Data {
  const { length } = values;
  if (DataType.isNull(type)) return makeData({ type, length });
  return makeData({ type, length, ...validityOf(values), ...buffersOf(type, values) } as never);
}

export function nullData(type: DataType, length: number): Data {
  return dataFromValues(type, new Array(length).fill(null));
}
