import { outputsOf, type TaskRecord } from '../store/record.js';
import type { Store } from '../store/store.js';
import type { Placement, Resources, Work } from '../task/spec.js';
import type { Json } from '../task/values.js';

/**
 * A crawl has millions of tasks, so the scheduler keeps only their keys, and builds a task's object when it needs it.
 */

const KEY_BYTES = 32;

/** What the scheduler needs to know of the stage that a task belongs to. */
export interface TaskOwner {
  readonly name: string;
  readonly isForced: boolean;
  /** Whether its shards are meant to stay in the store, so that a task without them is not done. */
  readonly needsShards: boolean;
  /** Whether its results go to a shared cache, and may come from one. */
  readonly isPortable: boolean;
  readonly resources?: Resources;
  /** The stage's own limit on downloads from one web server, which `resources` overrides. */
  readonly downloadsAtOnce?: number;
  /** Counts one of its tasks as run by this command. */
  countRan(): void;
  placement(): Promise<Placement>;
  environment(): Promise<Record<string, string>>;
  /** The task that first made an object, in this stage or in one above it. */
  producerOf(object: string): Promise<ScheduledTask | undefined>;
}

export interface Call {
  readonly needsProcess?: boolean;
  readonly reusesProcess?: boolean;
  /** Whether other stages may take its shards in memory. */
  readonly canFuse?: boolean;
  readonly isCurrent?: (summary: Json) => boolean;
}

/** An array, or something that makes each item when it is asked for. */
export interface WorkList {
  readonly length: number;
  at(index: number): Work | undefined;
}

export interface ScheduledTask {
  readonly group: TaskGroup;
  readonly index: number;
  readonly work: Work;
  readonly key: string;
}

/** The tasks of one call of a flow. */
export class TaskGroup {
  readonly #keys: Buffer;
  readonly #hasRun: Uint8Array;
  readonly #isDone: Uint8Array;
  /** The objects that its tasks made, and for each the index of its task. */
  readonly objects: string[] = [];
  readonly producers: number[] = [];
  doneTasks = 0;
  isComplete = false;

  constructor(
    readonly owner: TaskOwner,
    readonly call: Call,
    readonly works: WorkList,
  ) {
    this.#keys = Buffer.alloc(KEY_BYTES * works.length);
    this.#hasRun = new Uint8Array(works.length);
    this.#isDone = new Uint8Array(works.length);
  }

  setKey(index: number, key: string): void {
    this.#keys.write(key, KEY_BYTES * index, 'hex');
  }

  keyAt(index: number): string {
    return this.#keys.toString('hex', KEY_BYTES * index, KEY_BYTES * (index + 1));
  }

  taskAt(index: number): ScheduledTask {
    return { group: this, index, work: this.works.at(index) as Work, key: this.keyAt(index) };
  }

  markRan(index: number): void {
    if (!this.#hasRun[index]) this.owner.countRan();
    this.#hasRun[index] = 1;
  }

  markDone(index: number): void {
    if (!this.#isDone[index]) this.doneTasks++;
    this.#isDone[index] = 1;
  }

  addOutputs(index: number, record: TaskRecord, store: Store): void {
    for (const object of new Set(outputsOf(record).map((item) => store.objectOf(item)))) {
      this.objects.push(object);
      this.producers.push(index);
    }
  }

  *doneKeys(): Generator<string> {
    for (let index = 0; index < this.works.length; index++) if (this.#isDone[index]) yield this.keyAt(index);
  }
}
