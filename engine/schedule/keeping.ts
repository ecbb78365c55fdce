import { setImmediate } from 'node:timers/promises';
import { Pending } from '../../lib/algorithms/pending.js';
import { formatBytes, plural } from '../../lib/messages/units.js';
import type { StoredManifest } from '../store/manifest.js';
import type { Publisher } from '../store/shared/publisher.js';
import type { Store } from '../store/store.js';
import { DiskBudget } from './disk-budget.js';
import type { Failures } from './failures.js';
import type { MadeTask } from './made.js';
import type { StageRun } from './stage-run.js';

/** What becomes of results once they are made: a shared cache is sent them, and a disk budget may then free them. */
export class Keeping {
  readonly #publisher?: Publisher;
  readonly #budget?: DiskBudget;
  readonly #counting = new Pending();
  /** The part of that work after which shards may be freed. */
  readonly #freeing = new Pending();

  constructor(
    private readonly store: Store,
    diskBytes: number | undefined,
    private readonly failures: Failures,
    private readonly stageNamed: (name: string) => StageRun,
  ) {
    this.#publisher = store.shared?.publisher((stage, error) => failures.add(stage, error));
    this.#budget = diskBytes === undefined ? undefined : new DiskBudget(store, diskBytes);
  }

  get hasBudget(): boolean {
    return this.#budget !== undefined;
  }

  get isPublishing(): boolean {
    return this.#publisher?.isBusy ?? false;
  }

  /** `released` are the stages whose shards the work may release. */
  #count(stage: string, released: readonly StageRun[], counting?: Promise<void>): void {
    if (!counting) return;
    const onError = (error: unknown): void => this.failures.add(stage, error);
    const ended = this.#counting.add(counting, onError);
    if (released.some(({ isFreeable }) => isFreeable)) void this.#freeing.add(ended, onError);
  }

  /** A task that has just run, with those that were fused with it. */
  addTasks(made: readonly MadeTask[]): void {
    const tasks = made.map((task): [StageRun, MadeTask] => [this.stageNamed(task.stage), task]);
    const publications = tasks.map(
      ([{ name, isPortable, isStored }, { key }]) => isPortable && this.#publisher?.publishTask(name, key, isStored),
    );
    const stages = tasks.map(([stage]) => stage);
    if (made.length > 0) this.#count(made[0].stage, stages, this.#budget?.addTasks(tasks, Promise.all(publications)));
  }

  /** A stage that has finished. It has no `key` if its result is not what today's stage gives. */
  addStage(stage: StageRun, manifest: StoredManifest, key?: string): void {
    const { name, isPortable, report } = stage;
    const published = key && isPortable && this.#publisher?.publishStage(name, key, manifest, report.ran > 0);
    this.#count(name, stage.needs, this.#budget?.addStage(stage, published || Promise.resolve()));
  }

  /** Shuffle files that have been removed. */
  forget(paths: Iterable<string>): void {
    this.#budget?.forget(paths);
  }

  /** While the budget is passed, waits for the uploads after which shards may be freed. */
  async untilRoom(): Promise<void> {
    if (!this.#budget || !this.#publisher) return;
    // The task that has just left its worker is counted within this turn of the event loop.
    await setImmediate();
    while (this.#budget.isPassed && !this.#freeing.isEmpty) await this.#freeing.next();
  }

  /** Waits for the last uploads. Returns what the user should hear of it all. */
  async finish(): Promise<string[]> {
    await this.#publisher?.finish();
    await this.#counting.finish();
    const { objects = 0, bytes = 0 } = this.#publisher?.sent ?? {};
    const { freedBytes = 0, excess } = this.#budget ?? {};
    return [
      ...(objects > 0
        ? [`published ${plural(objects, 'file')}, ${formatBytes(bytes)}, to ${this.store.shared?.remote.address}`]
        : []),
      ...(freedBytes > 0 ? [`freed ${formatBytes(freedBytes)} of intermediate shards`] : []),
      ...(excess ? [excess] : []),
    ];
  }
}
