import { forEachInWaves } from '../../lib/algorithms/collections.js';
import { isRemote } from '../../lib/messages/paths.js';
import { yieldToEventLoop } from '../../lib/system/event-loop.js';
import type { TaskRecord } from '../store/record.js';
import { checkpointKeyOf, keyOf } from '../task/key.js';
import { inputBytes } from '../task/size.js';
import type { Work } from '../task/spec.js';
import type { FileRef, Shard } from '../task/values.js';
import { type Miss, TaskCache } from './cache.js';
import { hasCheckpoint } from './checkpoints.js';
import { Dispatcher, type DispatchServices } from './dispatcher.js';
import { Abandoned, Stale, type Staleness } from './failures.js';
import { placementOf } from './recovery.js';
import type { ScheduledTask, TaskGroup, TaskOwner } from './tasks.js';

/** The most tasks of one call that are with the executor at once. It fills a cluster, and bounds the command's memory. */
const WAVE_TASKS = 8192;
/** A shared cache is asked about this many tasks at a time. */
const LOOKUP_TASKS = 16_384;

/**
 * Runs the tasks of one call of a flow. A plan has no executor, so there a call with an uncached task throws `Stale`.
 */
export class Scheduler {
  readonly cache: TaskCache;
  readonly #dispatcher: Dispatcher;

  constructor(private readonly services: DispatchServices) {
    this.cache = new TaskCache(services.store, !services.executor);
    this.#dispatcher = new Dispatcher(services, this.cache);
  }

  /** Gives `take` the record of each task, in order. */
  async complete(group: TaskGroup, take: (record: TaskRecord, work: Work) => void): Promise<void> {
    const { store, executor } = this.services;
    const missing: number[] = [];
    const misses: Record<Miss, number> = { new: 0, lost: 0, undone: 0 };
    const accept = (index: number, record: TaskRecord, work: Work): void => {
      group.addOutputs(index, record, store);
      take(record, work);
    };
    let askedKeys: string[] = [];
    for (let index = 0; index < group.works.length; index++) {
      await yieldToEventLoop();
      if (store.shared && index % LOOKUP_TASKS === 0) askedKeys = await this.#adoptRecords(group, index);
      const work = group.works.at(index) as Work;
      const task = { group, index, work, key: askedKeys[index % LOOKUP_TASKS] ?? keyOf(work) };
      group.setKey(index, task.key);
      const found = this.cache.find(task);
      if (typeof found === 'string') {
        missing.push(index);
        misses[found]++;
        continue;
      }
      this.#markDone(task);
      // Records that come after a missing one are read again later, rather than held in memory.
      if (missing.length === 0) accept(index, found, work);
    }
    if (missing.length === 0) return;
    if (!executor) {
      const staleness = await this.#staleness(group.owner, tasksAt(group, missing));
      throw new Stale({ ...staleness, ...misses, missing: missing.length, total: group.works.length });
    }
    await this.#runAll(group, missing);
    for (let index = missing[0]; index < group.works.length; index++) {
      await yieldToEventLoop();
      const task = group.taskAt(index);
      let record = store.readRecord(task.key);
      // Another command has removed the record since we saw it.
      for (; !record; record = store.readRecord(task.key)) await this.#runAll(group, [index]);
      accept(index, record, task.work);
    }
  }

  /** Returns the keys that it asked about. A task whose `isCurrent` looks at this machine is never taken from another. */
  async #adoptRecords({ owner, call, works }: TaskGroup, start: number): Promise<string[]> {
    if (!owner.isPortable || owner.isForced || call.isCurrent) return [];
    const length = Math.min(LOOKUP_TASKS, works.length - start);
    const keys = Array.from({ length }, (_, offset) => keyOf(works.at(start + offset) as Work));
    await this.services.store.shared?.adoptRecords(keys, owner.needsShards);
    return keys;
  }

  /** Puts objects in the store: from the shared cache, or else by running again the tasks that made them. */
  async restore(items: readonly (FileRef | Shard)[], owner: TaskOwner): Promise<void> {
    const [{ recovery }, { store }] = [this.#dispatcher, this.services];
    if (await store.fetch(items)) return;
    const absent = items.filter((item) => !store.has(item));
    if (this.services.executor) return forEachInWaves(absent, WAVE_TASKS, (item) => recovery.restore([item], owner));
    const producers = await recovery.producersOf(absent, owner);
    const staleness = await this.#staleness(owner, producers.values());
    throw new Stale({ ...staleness, missing: producers.size, total: producers.size, lost: 0, undone: 0 });
  }

  #markDone(task: ScheduledTask): void {
    task.group.markDone(task.index);
    this.cache.countIfMade(task);
  }

  async #runAll(group: TaskGroup, indices: readonly number[]): Promise<void> {
    const { executor, failures, emit } = this.services;
    const { owner, call } = group;
    const first = group.taskAt(indices[0]);
    let placement = await placementOf(first);
    // Fusion would leave workers idle when the tasks are few, as with one huge file.
    if (placement.storesShards && indices.length < (executor?.width ?? 0)) placement = { ...placement, fused: [] };
    const fused = placement.fused.map((consumer) => consumer.stage.label);
    emit({ type: 'queued', stage: owner.name, phase: first.work.phase, fused, tasks: indices.length });
    await forEachInWaves(indices, WAVE_TASKS, async (index) => {
      if (failures.halted.aborted) throw new Abandoned();
      const task = group.taskAt(index);
      try {
        // Recomputing the input of an earlier task may have run this one too, fused with it.
        if (!this.cache.wasJustMade(task)) await this.#dispatcher.run(task, placement);
      } catch (error) {
        failures.add(owner.name, error);
        throw new Abandoned();
      }
      this.#markDone(task);
      // The time left is estimated from bytes read, which says nothing of how long a model takes.
      emit({ type: 'done', stage: owner.name, bytes: call.needsProcess ? 0 : (inputBytes(task.work) ?? 0) });
    });
  }

  async #staleness(
    owner: TaskOwner,
    tasks: Iterable<ScheduledTask>,
  ): Promise<Pick<Staleness, 'inputSize' | 'downloads' | 'recomputes' | 'resumes' | 'workFolders'>> {
    const { recovery } = this.#dispatcher;
    const [seen, recomputes] = [new Set<string>(), new Set<string>()];
    let [inputSize, downloads, resumes] = [0, 0, false];
    const workFolders: string[] = [];
    const visit = async (task: ScheduledTask): Promise<void> => {
      const { work, group } = task;
      if ('source' in work.input && isRemote(work.input.source.location)) downloads++;
      if (group.owner.name !== owner.name) recomputes.add(group.owner.name);
      const toRecompute = recovery.absentInputs(task).filter((item) => !this.services.store.isAvailable(item));
      for (const [key, producer] of await recovery.producersOf(toRecompute, group.owner)) {
        if (seen.has(key)) continue;
        seen.add(key);
        await visit(producer);
      }
    };
    for (const task of tasks) {
      inputSize += inputBytes(task.work, 'size') ?? 0;
      resumes ||= task.group.call.needsProcess === true && hasCheckpoint(this.services.store, task.work);
      if (task.group.call.needsProcess) workFolders.push(this.services.store.workPath(checkpointKeyOf(task.work)));
      await visit(task);
    }
    return { inputSize, downloads, recomputes: [...recomputes], resumes, workFolders };
  }
}

function* tasksAt(group: TaskGroup, indices: readonly number[]): Generator<ScheduledTask> {
  for (const index of indices) yield group.taskAt(index);
}
