import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { DamagedDocument } from './documents.js';
import { liveRuns } from './live-runs.js';
import { findManifest, type Manifest, shardsIn } from './manifest.js';
import { ownPaths } from './ownership/in-store.js';
import type { Store } from './store.js';

/** Another run may want a shard, and have no manifest yet that says so. */
export function hasOtherRuns(store: Store): boolean {
  return [...liveRuns(store).keys()].some((runId) => runId !== store.runId);
}

/** The shards of every stored result, whichever pipeline it belongs to. Equal rows are one object, which must stay. */
export class StoredShards {
  readonly paths = new Set<string>();
  /** The manifests and the pieces of lists that have been read. */
  readonly #seen = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly isCounted: (manifest: Manifest) => boolean = () => true,
  ) {}

  /** Reads the manifests that are new since the last call. */
  update(): this {
    for (const path of ownPaths(this.store.root, 'manifests')) {
      const manifest = this.#seen.has(path) ? undefined : findManifest(this.store, basename(path, '.json'));
      this.#seen.add(path);
      if (manifest?.isStored && this.isCounted(manifest)) for (const piece of manifest.shards) this.#add(piece);
    }
    return this;
  }

  #add(piece: string): void {
    if (this.#seen.has(piece)) return;
    this.#seen.add(piece);
    try {
      for (const shard of shardsIn(this.store, [piece])) this.paths.add(this.store.objectPath(shard));
    } catch (error) {
      // `gc` removes the lists of the results that it removes.
      if (!(error instanceof DamagedDocument)) throw error;
    }
  }
}

/** Removes the shards of stages with `store: false` that a later phase had to read from the disk. */
export function removeUnstored(store: Store, finished: readonly Manifest[]): void {
  const unwanted = new Set<string>();
  for (const { shards } of finished.filter(({ isStored }) => !isStored))
    for (const shard of shardsIn(store, shards)) if (store.has(shard)) unwanted.add(store.objectPath(shard));
  if (unwanted.size === 0 || hasOtherRuns(store)) return;
  const stored = new StoredShards(store).update();
  for (const path of unwanted) if (!stored.paths.has(path)) rmSync(path, { force: true });
}
