import { rmSync, statSync } from 'node:fs';
import { memoised } from '../../lib/algorithms/collections.js';
import { formatBytes } from '../../lib/messages/units.js';
import { type Manifest, objectsOf, shardsIn } from '../store/manifest.js';
import { keptOutputsOf } from '../store/record.js';
import type { Store, Stored } from '../store/store.js';
import { hasOtherRuns, StoredShards } from '../store/unstored.js';
import type { MadeTask } from './made.js';
import type { StageRun } from './stage-run.js';

/** Other commands may have stored results since the manifests were last read. */
const RECHECK_MS = 1000;

interface Counted {
  readonly size: number;
  /** The stages whose result it is part of, and which still need it. Equal rows of two stages are one object. */
  readonly holders: Set<StageRun>;
}

/**
 * Keeps the objects of a run's stages, shuffle files included, within a size. Once that is passed, it removes the
 * shards of intermediate stages that nothing has yet to read, from the oldest. One that is needed after all is made
 * again, as an unstored shard is.
 */
export class DiskBudget {
  readonly #counted = new Map<string, Counted>();
  /** The size of each shuffle file, by path. Their flows remove them, and the budget never does. */
  readonly #shuffleFiles = new Map<string, number>();
  /** The paths of the objects that have no holder. */
  readonly #spent = new Set<string>();
  readonly #stored: StoredShards;
  /** The finished stages whose shards have been made again, for some stage below them. */
  readonly #remade = new Set<StageRun>();
  readonly #published = new Map<StageRun, Promise<void>>();
  #checkedAt = -Infinity;
  #isAlone = true;
  #used = 0;
  #peak = 0;
  freedBytes = 0;

  constructor(
    private readonly store: Store,
    private readonly limit: number,
  ) {
    this.#stored = new StoredShards(store, (manifest) => !manifest.isFreeable);
  }

  get isPassed(): boolean {
    return this.#used > this.limit;
  }

  /** Set if the run has had to hold more than the budget. */
  get excess(): string | undefined {
    if (this.#peak <= this.limit) return undefined;
    const cause = this.#isAlone
      ? 'its results, the files of its exchanges and the shards that were still needed took more'
      : 'nothing is freed while another run uses the store';
    return `the run held ${formatBytes(this.#peak)}, although --disk is ${formatBytes(this.limit)}: ${cause}`;
  }

  #hold(stage: StageRun, items: Iterable<Stored>): void {
    for (const item of items) {
      if (!this.store.has(item)) continue;
      const path = this.store.objectPath(item);
      if (!this.#counted.has(path)) this.#used += item.size;
      memoised(this.#counted, path, () => ({ size: item.size, holders: new Set() })).holders.add(stage);
      this.#spent.delete(path);
    }
  }

  /** Several pieces lie in one file, so the size is the file's. */
  #countShuffleFiles(pieces: readonly Stored[]): void {
    for (const path of new Set(pieces.map((piece) => this.store.objectPath(piece)))) {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      this.#used += size - (this.#shuffleFiles.get(path) ?? 0);
      this.#shuffleFiles.set(path, size);
    }
  }

  /** Stops counting shuffle files that have been removed. */
  forget(paths: Iterable<string>): void {
    // They count towards the peak even if the uploads of their tasks are still under way.
    this.#free();
    for (const path of paths) {
      this.#used -= this.#shuffleFiles.get(path) ?? 0;
      this.#shuffleFiles.delete(path);
    }
  }

  #release(stage: StageRun, shards: Iterable<Stored>): void {
    for (const shard of shards) {
      const path = this.store.objectPath(shard);
      const holders = this.#counted.get(path)?.holders;
      // All empty shards are one small object.
      if (holders?.delete(stage) && holders.size === 0 && shard.rows !== 0) this.#spent.add(path);
    }
  }

  /** Counts what one worker has made. A shard that is to be published stays until it has been. */
  async addTasks(tasks: readonly [StageRun, MadeTask][], published: Promise<unknown>): Promise<void> {
    for (const [stage, { record }] of tasks) this.#hold(stage, keptOutputsOf(record, true));
    for (const [, { record }] of tasks) this.#countShuffleFiles(record.sent);
    for (const [stage] of tasks) if (stage.manifest) this.#remade.add(stage);
    await published;
    for (const [stage, { record, fused }] of tasks) {
      const hasRead = ({ name, node }: StageRun): boolean =>
        fused.includes(name) && (!node.stage.flow || node.stage.readsOnce === true);
      if (stage.isFreeable && !this.#remade.has(stage) && stage.dependants.every(hasRead))
        this.#release(stage, record.shards);
    }
    this.#free();
  }

  /** Counts a stage that has finished, and releases those above it that no other stage has yet to read. */
  async addStage(stage: StageRun, published: Promise<void>): Promise<void> {
    const { store } = this;
    this.#published.set(stage, published);
    // A fused stage's shards were counted as they came, and most may have been released already.
    const uncounted = [...objectsOf(store, stage.manifest as Manifest)].filter(
      (item) => !stage.isFreeable || !this.#spent.has(store.objectPath(item)),
    );
    this.#hold(stage, uncounted);
    for (const need of new Set([...stage.needs, ...this.#remade])) {
      const { isFreeable, isStored, cost, shards } = need.manifest ?? {};
      if (!shards || cost || (isStored && !isFreeable) || !this.#isRead(need, this.#remade.has(need))) continue;
      await this.#published.get(need);
      this.#release(need, shardsIn(store, shards));
    }
    this.#free();
  }

  /** Whether the stages that read a stage have finished, and with `isDeep` all those below them too. */
  #isRead(stage: StageRun, isDeep: boolean): boolean {
    const below = new Set(stage.dependants);
    if (isDeep) for (const one of below) for (const next of one.dependants) below.add(next);
    return [...below].every((one) => this.#published.has(one));
  }

  #free(): void {
    if (this.isPassed && performance.now() - this.#checkedAt > RECHECK_MS) {
      this.#isAlone = !hasOtherRuns(this.store);
      this.#stored.update();
      this.#checkedAt = performance.now();
    }
    for (const path of this.#isAlone ? this.#spent : []) {
      if (!this.isPassed) break;
      this.#spent.delete(path);
      if (this.#stored.paths.has(path)) continue;
      const { size } = this.#counted.get(path) as Counted;
      rmSync(path, { force: true });
      this.#counted.delete(path);
      this.#used -= size;
      this.freedBytes += size;
    }
    this.#peak = Math.max(this.#peak, this.#used);
  }
}
