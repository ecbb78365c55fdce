import { isUtf8 } from 'node:buffer';
import type { SourceDocument } from './documents.js';
import { isRow, type Row } from './records/record.js';

/** Finds a document in a row of named columns, as records hold them. A dot reaches into a nested one. */

export interface ColumnNames {
  readonly text?: string;
  readonly id?: string;
  readonly url?: string;
}

export type Role = keyof ColumnNames;

/** Hugging Face's and datatrove's names, then OSCAR's in its own files and on the Hub, then CCNet's. */
const USUAL_NAMES: Record<Role, readonly string[]> = {
  text: ['text', 'content', 'raw_content'],
  id: ['id', 'warc_headers.warc-record-id', 'meta.warc_headers.warc-record-id'],
  url: ['url', 'metadata.url', 'meta.url', 'warc_headers.warc-target-uri', 'meta.warc_headers.warc-target-uri'],
};
const ROLES = Object.keys(USUAL_NAMES) as Role[];
const MOST_LISTED_COLUMNS = 30;

/** The keys that lead to each role's value. */
export type ColumnPaths = Partial<Record<Role, readonly string[]>>;

function findKey(row: Row, name: string): string | undefined {
  if (Object.hasOwn(row, name)) return name;
  const lowerName = name.toLowerCase();
  return Object.keys(row).find((key) => key.length === name.length && key.toLowerCase() === lowerName);
}

/** The keys that lead to a column, in any letter case. */
export function findPath(row: unknown, name: string): string[] | undefined {
  if (!isRow(row)) return undefined;
  const whole = findKey(row, name);
  if (whole !== undefined) return [whole];
  const dot = name.indexOf('.');
  const outer = dot < 0 ? undefined : findKey(row, name.slice(0, dot));
  if (outer === undefined) return undefined;
  const inner = findPath(row[outer], name.slice(dot + 1));
  return inner && [outer, ...inner];
}

/** A row's columns, for a message. */
export function listColumns(row: Row): string {
  const keys = Object.keys(row);
  const listed = keys.slice(0, MOST_LISTED_COLUMNS).map((key) => JSON.stringify(key.slice(0, 60)));
  if (keys.length > listed.length) listed.push('…');
  return listed.join(', ') || 'none';
}

function missingColumn(row: Row, role: Role, name: string): string {
  const keys = Object.keys(row);
  const list = keys.find((key) => Array.isArray(row[key]) && typeof row[key][0] === 'object');
  if (role === 'text' && list && /^\w+$/.test(list) && !keys.some((key) => isText(row[key])))
    return `there is no column "${name}". If the records are those in "${list}", take them out, as with jq -c '.${list}[]'`;
  return `there is no column "${name}". Set ${role}-column to one of the columns there: ${listColumns(row)}`;
}

/** Where this row, or any of its shape, holds each role; or which column it lacks. Letter case is ignored. */
export function findColumns(row: Row, names: ColumnNames): ColumnPaths | string {
  const paths: ColumnPaths = {};
  for (const role of ROLES) {
    const given = names[role];
    for (const name of given === undefined ? USUAL_NAMES[role] : [given]) paths[role] ??= findPath(row, name);
    if (!paths[role] && (given !== undefined || role === 'text')) return missingColumn(row, role, given ?? role);
  }
  return paths;
}

export function valueAt(row: Row, path: readonly string[] | undefined): unknown {
  return path?.reduce<unknown>((value, key) => (value as Row | null | undefined)?.[key], row);
}

function isText(value: unknown): value is string | Uint8Array {
  return typeof value === 'string' || value instanceof Uint8Array;
}

/** An id or a URL as text. Bytes that are not text are given in hexadecimal. */
export function labelOf(value: unknown): string | undefined {
  if (value instanceof Uint8Array)
    return Buffer.from(value.buffer, value.byteOffset, value.length).toString(isUtf8(value) ? 'utf8' : 'hex');
  if (value === null || value === undefined) return undefined;
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_key, item) => (isText(item) || typeof item === 'bigint' ? labelOf(item) : item));
}

/** A row's document; nothing if its text is null; or what is wrong with it. */
export function documentAt(row: Row, paths: ColumnPaths): SourceDocument | undefined | string {
  const text = valueAt(row, paths.text);
  if (text === null || text === undefined) return undefined;
  if (!isText(text)) {
    const kind = typeof text === 'object' ? 'a nested value' : `the value ${text}`;
    return `column "${paths.text?.join('.')}" holds ${kind}, not text`;
  }
  if (typeof text !== 'string' && !isUtf8(text)) return `column "${paths.text?.join('.')}" is not UTF-8`;
  return { id: labelOf(valueAt(row, paths.id)), url: labelOf(valueAt(row, paths.url)), text };
}
