import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { sum } from '../../lib/algorithms/collections.js';
import { DamagedDocument, documentPath, readList } from './documents.js';
import { laidOutIn, removeFolder } from './folder.js';
import { FORMAT_1_RUN } from './format-1.js';
import { shortRunId } from './history.js';
import type { LiveRun } from './live-runs.js';
import { findManifest, type Manifest, objectsOf } from './manifest.js';
import { type Area, ownContents, ownPaths, removeOwnFolder } from './ownership/in-store.js';
import { outputsOf, type TaskRecord } from './record.js';
import type { Store } from './store.js';

/** File times are coarser than the clock, and machines that share a disk disagree a little. */
const CLOCK_MARGIN_MS = 5000;

export interface Roots {
  readonly manifests: ReadonlySet<string>;
  readonly tasks: ReadonlySet<string>;
  /** The runs that keep every task that they made. */
  readonly runs: ReadonlySet<string>;
  /** Whether every finished task of training is kept, such as a cell of an unfinished search. */
  readonly keepsTraining: boolean;
  readonly keepsCheckpoints: boolean;
}

export function sizeOnDisk(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory() ? sum(readdirSync(path), (name) => sizeOnDisk(join(path, name))) : (stats?.size ?? 0);
}

/**
 * What the roots do not reach. Nothing written since a live run began is garbage. Manifests, their lists of sources and
 * the records of runs are small and always stay, so that `log` and `provenance` still tell of what has gone.
 */
export class Garbage {
  /** By path, with their sizes. */
  readonly objects = new Map<string, number>();
  readonly checkpoints: readonly string[];
  readonly #records: string[] = [];
  readonly #folders: string[];
  readonly #leftovers: (readonly [string, 'tmp' | 'slurm'])[];
  readonly #kept = {
    objects: new Set<string>(),
    lists: new Set<string>(),
    tasks: new Set<string>(),
    storedTasks: new Set<string>(),
  };
  readonly #since: number;

  constructor(
    private readonly store: Store,
    roots: Roots,
    live: ReadonlyMap<string, LiveRun>,
  ) {
    this.#since = Math.min(...[...live.values()].map(({ started }) => started - CLOCK_MARGIN_MS));
    this.#mark(roots);
    for (const path of this.#old('objects'))
      if (!this.#kept.objects.has(path)) this.objects.set(path, sizeOnDisk(path));
    const isOfEndedRun = (path: string): boolean => !live.has(basename(path));
    this.#records = this.#records.concat(
      this.#old('lists').filter((path) => !this.#kept.lists.has(basename(path, '.json'))),
      this.#old('runs').filter((path) => isOfEndedRun(path) && lstatSync(path).isFile()),
      live.size === 0 ? this.#old('claims') : [],
    );
    this.#folders = this.#old('folders').filter((folder) =>
      laidOutIn(store, folder).some(({ object }) => this.objects.has(object)),
    );
    this.checkpoints = roots.keepsCheckpoints ? [] : this.#old('work');
    this.#leftovers = [
      ...this.#old('tmp').flatMap((folder) => (isOfEndedRun(folder) ? [[folder, 'tmp'] as const] : [])),
      ...(live.size === 0 ? this.#old('slurm').map((folder) => [folder, 'slurm'] as const) : []),
    ];
  }

  #isOld(path: string): boolean {
    if (this.#since === Number.POSITIVE_INFINITY) return true;
    return (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? this.#since) < this.#since;
  }

  #old(area: Area): string[] {
    return [...ownPaths(this.store.root, area)].filter((path) => this.#isOld(path));
  }

  #mark(roots: Roots): void {
    const { store } = this;
    const unseen = new Set(roots.manifests);
    for (const path of ownPaths(store.root, 'manifests')) {
      const manifest = findManifest(store, basename(path, '.json'));
      if (!manifest) continue;
      for (const piece of manifest.sources) this.#kept.lists.add(piece);
      if (unseen.delete(manifest.id) || !this.#isOld(path)) this.#keepResult(manifest);
    }
    for (const path of [...unseen].map((id) => documentPath(store, 'manifests', id)).filter(existsSync))
      throw new DamagedDocument(path);
    for (const path of ownPaths(store.root, 'tasks')) {
      const key = basename(path, '.json');
      const record = store.readRecord(key);
      const isWholeKept =
        roots.tasks.has(key) ||
        roots.runs.has(record?.run ? shortRunId(record.run) : FORMAT_1_RUN) ||
        (roots.keepsTraining && record?.trains) ||
        !this.#isOld(path);
      if (!isWholeKept && !this.#kept.tasks.has(key)) this.#records.push(path);
      else if (record) this.#keepOutputs(record, this.#kept.storedTasks.has(key) || !this.#kept.tasks.has(key));
    }
  }

  #keepResult(manifest: Manifest): void {
    const { store } = this;
    for (const piece of [...manifest.shards, ...manifest.rejects, ...manifest.tasks]) this.#kept.lists.add(piece);
    // Leaves out the lists that an earlier `gc` removed, along with the objects that they named. A damaged list is an
    // error.
    const present = (list: readonly string[]): string[] =>
      list.filter((piece) => existsSync(documentPath(store, 'lists', piece)));
    const left = { ...manifest, shards: present(manifest.shards), rejects: present(manifest.rejects) };
    for (const item of objectsOf(store, left)) this.#kept.objects.add(store.objectPath(item));
    for (const key of readList<string>(store, present(manifest.tasks))) {
      this.#kept.tasks.add(key);
      if (manifest.isStored) this.#kept.storedTasks.add(key);
    }
  }

  /** A task's shards go if every finished stage that it belongs to has `store: false`. */
  #keepOutputs(record: TaskRecord, withShards: boolean): void {
    for (const item of outputsOf(withShards ? record : { ...record, shards: [] }))
      this.#kept.objects.add(this.store.objectPath(item));
  }

  /** The size of all but the objects and checkpoints. A laid-out folder holds only links to objects. */
  get otherBytes(): number {
    const leftovers = this.#leftovers.flatMap(([folder, area]) => ownContents(folder, area));
    return sum([...this.#records, ...leftovers], sizeOnDisk);
  }

  remove(): void {
    for (const folder of this.#folders) removeFolder(this.store, folder);
    for (const path of [...this.objects.keys(), ...this.#records]) rmSync(path, { force: true });
    for (const path of this.checkpoints) rmSync(path, { recursive: true, force: true });
    for (const [folder, area] of this.#leftovers) removeOwnFolder(folder, area);
  }
}
