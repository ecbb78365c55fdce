import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Compression } from '../../lib/formats/parquet.js';
import { FIGURE_KINDS } from '../../schemas/figures.js';
import type { Kind } from '../../schemas/kinds.js';
import { digestOf } from '../task/key.js';
import type { Input, Json, Shard } from '../task/values.js';
import {
  DamagedDocument,
  documentPath,
  isWholeDocument,
  type List,
  putDocument,
  putList,
  readDocument,
  readList,
} from './documents.js';
import { ownPaths } from './ownership/in-store.js';
import type { Counts, StoredFile } from './record.js';
import type { Store } from './store.js';

/** A manifest says what a finished stage was, what it read and what it gave. It never changes, and its id is its hash. */

export interface Definition {
  readonly use: string;
  readonly version: number;
  /** For a user's stage: the hashes of its file, and of what that imports. */
  readonly code?: string;
  readonly imports?: string;
  readonly keepsRejects: boolean;
  readonly compression: Compression;
  /** Its parameters with their defaults. Files stand as hashes, and stages are left out, being among the inputs. */
  readonly settings: Readonly<Record<string, Json>>;
  /** The settings that the user wrote out. A store of format 1 did not say. */
  readonly written?: readonly string[];
  readonly trial?: number;
}

export interface ManifestInput {
  /** `from`, or the parameter that named the stage. */
  readonly parameter: string;
  readonly name: string;
  /** The sub-folder that `name@part` picked. */
  readonly folder?: string;
  /** Absent where a store of format 1 had forgotten that result. */
  readonly manifest?: string;
  readonly digest: string;
}

export interface SourceFile {
  /** Absent for a file that the stage found by itself, such as one drawn from a crawl. */
  readonly parameter?: string;
  /** A URL, or a path from the pipeline's folder. A store of format 1 kept none. */
  readonly name?: string;
  readonly sha256?: string;
  readonly size?: number;
  /** The ETag or git's hash, for a file whose listing gives no SHA-256. */
  readonly version?: string;
}

export interface Totals {
  tasks: number;
  rowsIn: number;
  rows: number;
  /** The size of its shards and files on disk. */
  size: number;
  readonly dropped: Counts;
  readonly counts: Record<string, Counts>;
  readonly warnings: string[];
  /** The time that its tasks took, added up, whenever they ran. */
  seconds: number;
}

/** A shard in a manifest's list. Only the store interprets the id, so the way that shards are named can change. */
export type ShardEntry = readonly [id: string, size: number, rows: number, bytes: number, folder?: string];

export interface Output {
  readonly kind: Kind;
  readonly shards: List<ShardEntry>;
  readonly rejects: List<ShardEntry>;
  readonly files: Readonly<Record<string, StoredFile>>;
  readonly meta: Readonly<Record<string, Json>>;
  /** Equal for results that later stages cannot tell apart. */
  readonly digest: string;
}

export interface Manifest extends Output {
  readonly definition: Definition;
  readonly inputs: readonly ManifestInput[];
  readonly sources: List<SourceFile>;
  /** The sub-folders that `name@part` may pick, by part. */
  readonly parts?: Readonly<Record<string, string>>;
  readonly tasks: List<string>;
  readonly totals: Totals;
  /** The versions of affinage that ran its tasks. */
  readonly releases: readonly string[];
  readonly isStored: boolean;
  /** Whether it is an intermediate result of a run with a disk budget, which may have freed some of its shards. */
  readonly isFreeable?: boolean;
  /** Whether it depends on more than its definition and inputs, as an export does on its destination. */
  readonly isVolatile?: boolean;
  /** Set if making the result again would take training or a download, which an upgrade and `gc` both avoid. */
  readonly cost?: 'training' | 'download';
}

export interface StoredManifest extends Manifest {
  readonly id: string;
}

export function putOutput(store: Store, { kind, shards, files, meta }: Input, rejects: readonly Shard[]): Output {
  function* entries(listed: readonly Shard[]): Generator<ShardEntry> {
    for (const shard of listed) {
      const { size, rows, bytes, folder } = shard;
      yield folder ? [store.idOf(shard), size, rows, bytes, folder] : [store.idOf(shard), size, rows, bytes];
    }
  }
  const stored = Object.entries(files).map(([name, { sha256, size }]) => [name, { sha256, size }]);
  const output = { kind, shards: putList(store, entries(shards)), files: Object.fromEntries(stored), meta };
  return { ...output, rejects: putList(store, entries(rejects)), digest: digestOf(output) };
}

export function putManifest(store: Store, { id: _, ...manifest }: Manifest & { id?: string }): StoredManifest {
  const id = putDocument(store, 'manifests', manifest);
  const marker = join(store.root, 'costly', id);
  if (manifest.cost && !existsSync(marker)) store.writeText(marker, '');
  return { ...manifest, id };
}

/** Returns undefined if it is missing or damaged. */
export function findManifest(store: Store, id: string | undefined): StoredManifest | undefined {
  const manifest = id && readDocument<Manifest>(store, 'manifests', id);
  return manifest ? { ...manifest, id } : undefined;
}

export function readManifest(store: Store, id: string): StoredManifest {
  const manifest = findManifest(store, id);
  if (!manifest) throw new DamagedDocument(documentPath(store, 'manifests', id));
  return manifest;
}

/** The ids of the manifests that have a `cost`. */
export function costlyManifests(store: Store): string[] {
  return Array.from(ownPaths(store.root, 'costly'), (path) => basename(path)).sort();
}

export function* shardsIn(store: Store, list: List<ShardEntry>): Generator<Shard> {
  for (const [id, size, rows, bytes, folder] of readList(store, list))
    yield store.shardOf(id, size, rows, bytes, folder);
}

/** `name` is the stage's, for messages about its files. */
export function resultOf(store: Store, { kind, shards, files, meta }: Output, name: string): Input {
  const located = Object.entries(files).map(([file, stored]) => [file, store.locate(stored, `${name}/${file}`)]);
  return { kind, shards: [...shardsIn(store, shards)], files: Object.fromEntries(located), meta };
}

/** Every object that the result is meant to have in the store. */
export function* objectsOf(store: Store, manifest: Manifest): Generator<StoredFile | Shard> {
  if (manifest.isStored) yield* shardsIn(store, manifest.shards);
  yield* shardsIn(store, manifest.rejects);
  yield* Object.values(manifest.files);
}

/** The objects without which the result counts as lost. */
export function neededObjectsOf(store: Store, manifest: Manifest): Generator<StoredFile | Shard> {
  return objectsOf(store, manifest.isFreeable ? { ...manifest, isStored: false } : manifest);
}

/** The shards of a result that is a few figures. Commands show those without being asked, so they are always fetched. */
export function figuresOf(store: Store, { kind, isStored, shards }: Manifest): Shard[] {
  return isStored && FIGURE_KINDS.includes(kind) ? [...shardsIn(store, shards)] : [];
}

/** The ids of the pieces of all its lists. */
export function piecesOf({ shards, rejects, tasks, sources }: Manifest): string[] {
  return [...shards, ...rejects, ...tasks, ...sources];
}

export function hasWholeLists(store: Store, manifest: Manifest): boolean {
  return piecesOf(manifest).every((id) => isWholeDocument(store, 'lists', id));
}

/** Asks the shared cache about the objects of a result that are not here, so that `isIntact` counts those that it has. */
export async function lookUpResult(store: Store, manifest: Manifest | undefined): Promise<void> {
  if (store.shared && manifest && hasWholeLists(store, manifest)) await store.lookUp(neededObjectsOf(store, manifest));
}

/** Whether none of its objects is deleted or truncated. */
export function isIntact(store: Store, manifest: Manifest): boolean {
  // A filter may leave thousands of empty shards, which are all one object.
  let lastEmpty: string | undefined;
  try {
    for (const item of neededObjectsOf(store, manifest)) {
      if (item.sha256 === lastEmpty) continue;
      if (!store.isAvailable(item)) return false;
      if ('rows' in item && item.rows === 0) lastEmpty = item.sha256;
    }
    return true;
  } catch (error) {
    if (error instanceof DamagedDocument) return false;
    throw error;
  }
}
