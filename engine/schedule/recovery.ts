import { allEnded } from '../../lib/algorithms/collections.js';
import { shownPath } from '../../lib/messages/paths.js';
import type { Store } from '../store/store.js';
import { filesIn } from '../task/key.js';
import type { Placement } from '../task/spec.js';
import type { FileRef, Shard } from '../task/values.js';
import type { TaskCache } from './cache.js';
import { TaskError } from './failures.js';
import type { ScheduledTask, TaskOwner } from './tasks.js';

type Item = FileRef | Shard;

export function placementOf({ group: { owner, call } }: ScheduledTask): Promise<Placement> {
  return call.canFuse ? owner.placement() : Promise.resolve({ storesShards: true, fused: [] });
}

/**
 * Gets back an input that neither the store nor the shared cache has, by running again the task that made it. That
 * covers a lost or freed shard, rows with `store: false`, and the files of a shuffle that were removed.
 */
export class Recovery {
  constructor(
    private readonly store: Store,
    private readonly cache: TaskCache,
    private readonly run: (task: ScheduledTask, placement: Placement) => Promise<void>,
  ) {}

  absentInputs({ work }: ScheduledTask): Item[] {
    return [...filesIn([work.params, work.input])].filter((item) => this.store.holds(item) && !this.store.has(item));
  }

  /** The tasks that made these objects, by their keys. */
  async producersOf(items: readonly Item[], owner: TaskOwner): Promise<Map<string, ScheduledTask>> {
    const producers = new Map<string, ScheduledTask>();
    for (const item of items) {
      const producer = await owner.producerOf(this.store.objectOf(item));
      if (producer) producers.set(producer.key, producer);
    }
    return producers;
  }

  /** With `consumer`, a producer that it is fused with hands it the rows in memory, and need not store them. */
  async #rerun(producer: ScheduledTask, consumer?: ScheduledTask): Promise<void> {
    const { storesShards, fused } = await placementOf(producer);
    const isFused = fused.some(({ stage, phase }) => stage === consumer?.work.stage && phase === consumer.work.phase);
    await this.run(producer, { storesShards: storesShards || !isFused, fused });
    this.cache.countIfMade(producer);
  }

  /** Puts objects back in the store. */
  async restore(items: readonly Item[], owner: TaskOwner): Promise<void> {
    const isAbsent = (item: Item): boolean => !this.store.has(item);
    // If the producer is already running without storing its shards, the first pass only waits for it, so a second is
    // needed.
    for (let pass = 0; pass < 2; pass++) {
      const producers = await this.producersOf(items.filter(isAbsent), owner);
      await allEnded([...producers.values()].map((producer) => this.#rerun(producer)));
    }
    const absent = items.find(isAbsent);
    if (!absent) return;
    const producer = await owner.producerOf(this.store.objectOf(absent));
    const message = producer
      ? `"${producer.group.owner.name}" gave other bytes when it was recomputed. Run again to take them.`
      : `${shownPath(this.store.objectPath(absent))} is missing or damaged. Run again to make it anew.`;
    throw new TaskError({ cause: 'data', stage: owner.name, message });
  }

  /** Downloads absent objects from the shared cache, and returns those that it did not give. */
  async #unfetched(absent: Item[]): Promise<Item[]> {
    if (!this.store.shared) return absent;
    return (await this.store.fetch(absent)) ? [] : absent.filter((item) => !this.store.has(item));
  }

  /** Returns true if getting the inputs back did the task too, fused with their producer. */
  async restoreInputs(task: ScheduledTask): Promise<boolean> {
    const absent = await this.#unfetched(this.absentInputs(task));
    if (absent.length === 0) return false;
    const { owner } = task.group;
    const couldBeFused = !this.cache.wasJustMade(task) && (owner.isForced || !this.store.readRecord(task.key));
    if (couldBeFused) {
      const producers = await this.producersOf(absent, owner);
      await allEnded([...producers.values()].map((producer) => this.#rerun(producer, task)));
      if (this.cache.wasJustMade(task)) return true;
    }
    await this.restore(absent, owner);
    return false;
  }
}
