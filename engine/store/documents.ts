import { existsSync } from 'node:fs';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { parseIfWhole, readIfPresent } from '../../lib/io/optional-files.js';
import { DataError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import type { Store } from './store.js';

/**
 * Manifests, lists and run records cannot always be made again, so each file is checked against a hash when it is read.
 */

/** A long list is kept in pieces, so that it is never one huge text, and one more entry rewrites one piece. */
export type List<Entry> = readonly string[] & { readonly entry?: Entry };

const ENTRIES_IN_PIECE = 4096;

type Area = 'manifests' | 'lists';

export class DamagedDocument extends DataError {
  constructor(path: string) {
    const state = existsSync(path) ? 'damaged' : 'missing';
    super(
      `${shownPath(path)} is ${state}. Run its pipeline again, with the same files and settings, to rebuild the result.`,
    );
  }
}

export function documentPath(store: Store, area: Area | 'index', id: string): string {
  return `${store.root}/${area}/${id.slice(0, 2)}/${id}.json`;
}

/** Stores a value under the hash of its text, and returns that hash. A damaged copy is replaced. */
export function putDocument(store: Store, area: Area, value: unknown): string {
  const text = `${JSON.stringify(value)}\n`;
  const id = sha256(text);
  const path = documentPath(store, area, id);
  if (readIfPresent(path) !== text) store.writeText(path, text, { flush: true });
  store.wholeDocuments.add(id);
  return id;
}

function wholeText(store: Store, area: Area, id: string): string | undefined {
  const text = store.readText(documentPath(store, area, id));
  if (text === undefined || sha256(text) !== id) return undefined;
  store.wholeDocuments.add(id);
  return text;
}

export function isWholeDocument(store: Store, area: Area, id: string): boolean {
  return store.wholeDocuments.has(id) || wholeText(store, area, id) !== undefined;
}

/** Returns undefined if it is missing or damaged. */
export function readDocument<Value>(store: Store, area: Area, id: string): Value | undefined {
  return parseIfWhole(wholeText(store, area, id));
}

export function putList<Entry>(store: Store, entries: Iterable<Entry>): List<Entry> {
  const pieces: string[] = [];
  const piece: Entry[] = [];
  for (const entry of entries)
    if (piece.push(entry) === ENTRIES_IN_PIECE) pieces.push(putDocument(store, 'lists', piece.splice(0)));
  if (piece.length > 0) pieces.push(putDocument(store, 'lists', piece));
  return pieces;
}

export function* readList<Entry>(store: Store, list: List<Entry>): Generator<Entry> {
  for (const id of list) {
    const piece = readDocument<Entry[]>(store, 'lists', id);
    if (!piece) throw new DamagedDocument(documentPath(store, 'lists', id));
    yield* piece;
  }
}

/** For a file whose name is not its hash, such as the record of a run. */
export function withChecksum(value: object): string {
  return `${JSON.stringify({ checksum: sha256(JSON.stringify(value)), ...value })}\n`;
}

/** Returns undefined if it is missing or damaged. */
export function readChecked<Value>(path: string): Value | undefined {
  const { checksum, ...value } = parseIfWhole<{ checksum?: string }>(readIfPresent(path)) ?? {};
  return checksum === sha256(JSON.stringify(value)) ? (value as Value) : undefined;
}

/** The index holds small facts by key, such as the manifest of a stage. One that is lost only costs time. */
export function readIndex<Value>(store: Store, key: string): Value | undefined {
  const entry = readChecked<{ key: string; value: Value }>(documentPath(store, 'index', key));
  return entry?.key === key ? entry.value : undefined;
}

export function writeIndex(store: Store, key: string, value: unknown): void {
  const [path, text] = [documentPath(store, 'index', key), withChecksum({ key, value })];
  if (readIfPresent(path) !== text) store.writeText(path, text);
}
