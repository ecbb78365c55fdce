import { rmSync } from 'node:fs';
import { keptOutputsOf, type TaskRecord } from '../store/record.js';
import type { Store } from '../store/store.js';
import type { ScheduledTask } from './tasks.js';

/**
 * This many digits tell the tasks of one run apart. V8 copies a slice this short, where a longer one would keep the
 * whole key in memory.
 */
const SHORT_KEY_DIGITS = 12;

/** Why a task has to run: it never has, its output is missing or damaged, or its effect outside the store is undone. */
export type Miss = 'new' | 'lost' | 'undone';

/** Finds tasks that are done. */
export class TaskCache {
  /** Finished tasks' objects that were found missing or cut short, by path, with their stage's name. */
  readonly lost = new Map<string, string>();
  /** Tasks that this run has done, and that no stage has counted yet. A fused task is done before its stage asks. */
  readonly #uncounted = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly isPlan: boolean,
  ) {}

  addMade(keys: readonly string[]): void {
    for (const key of keys) this.#uncounted.add(key.slice(0, SHORT_KEY_DIGITS));
  }

  wasJustMade({ key }: ScheduledTask): boolean {
    return this.#uncounted.has(key.slice(0, SHORT_KEY_DIGITS));
  }

  /** Of two stages that share a task, only the first counts it as run. */
  countIfMade({ group, index, key }: ScheduledTask): void {
    if (this.#uncounted.delete(key.slice(0, SHORT_KEY_DIGITS))) group.markRan(index);
  }

  /**
   * The task's record, or why it must run. Absent shuffle files and unstored shards are no reason, since they are
   * recomputed if another task needs them.
   */
  find(task: ScheduledTask): TaskRecord | Miss {
    const { owner, call } = task.group;
    const record = owner.isForced && !this.wasJustMade(task) ? undefined : this.store.readRecord(task.key);
    if (!record) return 'new';
    const lost = keptOutputsOf(record, owner.needsShards).filter((item) => !this.store.isAvailable(item));
    if (lost.length === 0 && (call.isCurrent?.(record.summary ?? null) ?? true)) return record;
    for (const item of lost) this.lost.set(this.store.objectPath(item), owner.name);
    this.#uncounted.delete(task.key.slice(0, SHORT_KEY_DIGITS));
    // The record must go, since a worker skips a fused task that has one.
    if (!this.isPlan) rmSync(this.store.recordPath(task.key), { force: true });
    return lost.length > 0 ? 'lost' : 'undone';
  }
}
