import { lazy } from '../algorithms/collections.js';
import type { ColumnPaths } from './document-columns.js';
import type { OtherColumns } from './documents.js';
import { type FileRecord, isRow, type Row } from './records/record.js';

/** The columns of a record that are not its id, its URL or its text. */

/** `all`, or the names of the columns to keep, in any letter case. */
export type ColumnChoice = 'all' | readonly string[];

export function otherNames(row: Row, paths: ColumnPaths, choice: ColumnChoice): string[] {
  const isTaken = (name: string): boolean =>
    [paths.text, paths.id, paths.url].some((path) => path?.length === 1 && path[0] === name);
  const isChosen = (name: string): boolean =>
    choice === 'all' || choice.some((chosen) => chosen.toLowerCase() === name.toLowerCase());
  return Object.keys(row).filter((name) => !isTaken(name) && isChosen(name));
}

/** `JSON.parse` reads 1.0 as it does 1, and rounds a long integer. Only the text of a record can tell them apart. */
const WHOLE_FLOAT = /\d(\.0+|[eE]\+?\d+)\s*[,}\]]/;

/** The value with each integer as a `bigint`. `written` gives the same value with its numbers as they were written. */
function typed(value: unknown, written: () => unknown, mayBeFloat: () => boolean): unknown {
  if (typeof value === 'number') {
    if (!Number.isInteger(value)) return value;
    if (Number.isSafeInteger(value) && !mayBeFloat()) return BigInt(value);
    const text = written() as string;
    return /^-?\d+$/.test(text) ? BigInt(text) : value;
  }
  const inner = (item: unknown, key: string | number): unknown =>
    typed(item, () => (written() as Row)[key], mayBeFloat);
  if (Array.isArray(value)) return value.map(inner);
  return isRow(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)])) : value;
}

export function otherColumnsOf(
  record: FileRecord,
  paths: ColumnPaths,
  choice: ColumnChoice,
  textLength: number,
): OtherColumns | undefined {
  const { values, json, asWritten } = record;
  const names = otherNames(values, paths, choice);
  if (names.length === 0) return undefined;
  if (!json || !asWritten) {
    // A table has no other way to write a null than an empty cell.
    const cells = names.map((name) => [name, (values[name] as string) || null] as const);
    return { values: cells, bytes: cells.reduce((bytes, [, cell]) => bytes + (cell?.length ?? 0), 0) };
  }
  const [written, mayBeFloat] = [lazy(asWritten), lazy(() => WHOLE_FLOAT.test(json))];
  const typedValue = (name: string): unknown => typed(values[name], () => written()[name], mayBeFloat);
  return { values: names.map((name) => [name, typedValue(name)]), bytes: json.length - textLength };
}
