import { type Data, DataType, Field, Utf8 } from 'apache-arrow';
import { cellReader, rangeOf } from './cells.js';

/** A column whose values have no common type holds each as JSON text, and its field is marked as such. */

const MARK = 'affinage.json';

export function jsonField(name: string): Field {
  return new Field(name, new Utf8(), true, new Map([[MARK, 'true']]));
}

export function isJsonField(field: Field): boolean {
  return field.metadata.has(MARK);
}

/** A float keeps its point, so that it is read back as a float. */
function floatJson(value: number): string {
  if (!Number.isFinite(value)) return 'null';
  const text = Object.is(value, -0) ? '-0' : String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

/** The JSON of a plain value. An integer keeps all its digits, and bytes are given in Base64. */
export function jsonOf(value: unknown, numberJson: (value: number) => string = JSON.stringify): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number') return numberJson(value);
  if (value === null || typeof value !== 'object' || value instanceof Date) return JSON.stringify(value) ?? 'null';
  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString('base64')}"`;
  if (Array.isArray(value)) return `[${value.map((item) => jsonOf(item, numberJson))}]`;
  return `{${Object.entries(value).map(([name, item]) => `${JSON.stringify(name)}:${jsonOf(item, numberJson)}`)}}`;
}

/** The same, for a value whose integers are all `bigint`, so that every number is a float. */
export function typedJsonOf(value: unknown): string {
  return jsonOf(value, floatJson);
}

function valueWriter(data: Data): (row: number) => string {
  const { type, children } = data;
  if (DataType.isList(type)) {
    const itemAt = jsonWriter(children[0]);
    return (row) => {
      const [start, end] = rangeOf(data, row);
      return `[${Array.from({ length: end - start }, (_, item) => itemAt(start + item))}]`;
    };
  }
  if (DataType.isStruct(type)) {
    const writers = children.map((child) => jsonWriter(child));
    const keys = type.children.map(({ name }) => JSON.stringify(name));
    return (row) => `{${keys.map((key, at) => `${key}:${writers[at](row)}`)}}`;
  }
  const cellAt = cellReader(data);
  return DataType.isFloat(type) ? (row) => floatJson(cellAt(row) as number) : (row) => jsonOf(cellAt(row));
}

/** Gives the JSON of each cell of a column. The cells of a JSON field are that already. */
export function jsonWriter(data: Data, field?: Field): (row: number) => string {
  if (DataType.isNull(data.type)) return () => 'null';
  const jsonAt = field && isJsonField(field) ? (cellReader(data) as (row: number) => string) : valueWriter(data);
  return data.nullCount === 0 ? jsonAt : (row) => (data.getValid(row) ? jsonAt(row) : 'null');
}
