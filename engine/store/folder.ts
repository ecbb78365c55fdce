import { existsSync, linkSync, lstatSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Schema } from 'apache-arrow';
import { groupBy } from '../../lib/algorithms/collections.js';
import { sha256, sha256OfFile } from '../../lib/algorithms/hashing.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { encodeParquet } from '../../lib/formats/parquet.js';
import { parseIfWhole, readIfPresent } from '../../lib/io/optional-files.js';
import { errorCode } from '../../lib/messages/system-errors.js';
import { isCorpus, type Kind } from '../../schemas/kinds.js';
import { digestOf } from '../task/key.js';
import type { Result } from '../task/values.js';
import { jointColumns } from './joint-columns.js';
import { pathsMatching, removeIfEmpty } from './ownership/in-store.js';
import type { StoredFile } from './record.js';
import type { Store } from './store.js';

/** A result laid out under plain names for other tools, as hard links that take no space. */

/** The underscore makes pandas, Spark and DuckDB's globs pass over it. */
const LISTING = '_manifest.json';
const LISTING_FORMAT = 1;
const LEAST_DIGITS = 5;
/** pandas reads only the columns of the first file by name, and this one sorts before every shard. */
const COLUMNS = 'columns.parquet';

/** A stage's rejected rows have no kind. */
type Laid = Result & { readonly kind?: Kind };

type Entry = StoredFile & { readonly name: string };

interface Listing {
  readonly shards: readonly Entry[];
  readonly files: readonly Entry[];
  /** The file that gives an empty result its columns. */
  readonly empty?: Entry;
  /** Files of no rows that have all the columns, if the shards differ in theirs. */
  readonly columns?: readonly Entry[];
}

function shardName(folder: string, index: number, count: number): string {
  const digits = Math.max(LEAST_DIGITS, String(count - 1).length);
  return join(folder, `part-${String(index).padStart(digits, '0')}.parquet`);
}

/** Whether the path holds what was laid out there. A copied store has copies in place of the links. */
function holds(path: string, entry: Entry, object: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  if (stats.ino === statSync(object, { throwIfNoEntry: false })?.ino) return true;
  return stats.size === entry.size && sha256OfFile(path) === entry.sha256;
}

/** What affinage laid out in the folder: each path, with the object that it stands for. */
export function laidOutIn(store: Store, folder: string): { path: string; entry: Entry; object: string }[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const listing = parseIfWhole<Listing>(readIfPresent(join(folder, LISTING)));
  const { shards = [], files = [], empty, columns = [] } = listing ?? {};
  return [
    ...[...shards, ...columns, ...(empty ? [empty] : [])].map((entry) => ({ entry, format: 'parquet' as const })),
    ...files.map((entry) => ({ entry, format: undefined })),
  ].map(({ entry, format }) => ({
    path: join(folder, entry.name),
    entry,
    object: store.objectPath({ ...entry, format }),
  }));
}

/** Removes what affinage laid out. A file that the user added or replaced stays, and so then does its folder. */
export function removeFolder(store: Store, folder: string): void {
  const laidOut = laidOutIn(store, folder);
  for (const { path, entry, object } of laidOut) if (holds(path, entry, object)) rmSync(path);
  if (laidOut.length > 0) rmSync(join(folder, LISTING), { force: true });
  for (const inner of new Set(laidOut.map(({ path }) => dirname(path)))) removeIfEmpty(inner);
  removeIfEmpty(folder);
}

/**
 * Whether the folder holds the result and nothing else. Other tools would read a file that the user added as part of
 * it.
 */
function isExact(store: Store, folder: string): boolean {
  const laidOut = laidOutIn(store, folder);
  const inner = new Set(laidOut.map(({ path }) => dirname(path)));
  const expected = new Set([...laidOut.map(({ path }) => path), ...inner]);
  return (
    laidOut.length > 0 &&
    laidOut.every(({ path, entry, object }) => holds(path, entry, object)) &&
    [...inner.add(folder)].every((one) => pathsMatching(one, /^[^._]/).every((path) => expected.has(path)))
  );
}

function writeEmpty(draft: string, name: string, schema: Schema): Entry {
  const bytes = encodeParquet(batchFromRows(schema, []));
  writeFileSync(join(draft, name), bytes);
  return { name, size: bytes.length, sha256: sha256(bytes) };
}

function writeDraft(store: Store, result: Laid, schema: Schema): string {
  const byFolder = [...groupBy(result.shards, (shard) => shard.folder ?? '')];
  const shards = byFolder.flatMap(([folder, group]) =>
    group.map((shard, index) => ({ ...shard, name: shardName(folder, index, group.length) })),
  );
  const files = Object.entries(result.files).map(([name, file]) => ({ ...file, name }));
  const draft = store.temporaryPath();
  mkdirSync(draft);
  for (const entry of [...shards, ...files]) {
    mkdirSync(dirname(join(draft, entry.name)), { recursive: true });
    linkSync(store.objectPath(entry), join(draft, entry.name));
  }
  const joint = (isCorpus(result.kind) || result.kind === 'tokens') && jointColumns(store, result.shards);
  const listing = {
    format: LISTING_FORMAT,
    shards: shards.map(({ name, rows, size, sha256 }) => ({ name, rows, size, sha256 })),
    files: files.map(({ name, size, sha256 }) => ({ name, size, sha256 })),
    empty: shards.length === 0 ? writeEmpty(draft, shardName('', 0, 1), schema) : undefined,
    columns: joint ? byFolder.map(([folder]) => writeEmpty(draft, join(folder, COLUMNS), joint)) : undefined,
    meta: result.meta,
  };
  writeFileSync(join(draft, LISTING), `${JSON.stringify(listing, null, 2)}\n`);
  return draft;
}

/** Returns the folder. One that holds a file of the user's is left as it is, and the next name is taken. */
export function layOut(store: Store, result: Laid, schema: Schema): string {
  const { shards, files, meta } = result;
  for (let attempt = 0; ; attempt++) {
    const name = digestOf({ shards, files, meta, attempt: attempt || undefined }).slice(0, 16);
    const folder = join(store.root, 'folders', name);
    if (isExact(store, folder)) return folder;
    if (existsSync(folder)) continue;
    mkdirSync(dirname(folder), { recursive: true });
    try {
      renameSync(writeDraft(store, result, schema), folder);
    } catch (error) {
      // Another command has just laid out the same folder.
      if (errorCode(error) !== 'ENOTEMPTY') throw error;
    }
    return folder;
  }
}
