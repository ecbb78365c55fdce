import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import { withinLimit } from '../../lib/io/download-limit.js';
import { UsageError } from '../../lib/messages/errors.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';
import type { Executor } from './executor.js';
import { filesLoadedBy, roomWithin, shortfall, workerBytes } from './memory.js';
import { ProcessPool } from './processes.js';
import { ThreadPool } from './threads.js';

/** Runs tasks on this machine: corpus work on a pool of threads, and models in child processes that share out the cores. */
export class LocalExecutor implements Executor {
  readonly width: number;
  readonly #threadQueue: PQueue;
  readonly #processQueue: PQueue;
  readonly #threads: ThreadPool;
  readonly #processes: ProcessPool;

  /** A budget of `memory` lowers the number of workers. Shards keep their size, since their bytes must not depend on it. */
  constructor(
    workers = availableParallelism(),
    processes = 1,
    private readonly memory?: number,
  ) {
    const refusal = shortfall(memory);
    if (refusal) throw new UsageError(refusal);
    const room = roomWithin(memory);
    this.width = Math.max(1, Math.min(workers, Math.floor(room / workerBytes())));
    this.#threadQueue = new PQueue({ concurrency: this.width });
    this.#processQueue = new PQueue({ concurrency: processes });
    this.#threads = new ThreadPool(room);
    this.#processes = new ProcessPool(Math.max(1, Math.floor(availableParallelism() / processes)));
  }

  execute(
    task: TaskSpec,
    report: (event: TaskEvent) => void,
    isWanted: () => boolean,
    untilRoom?: () => Promise<void>,
  ): Promise<TaskOutcome> {
    return withinLimit(task.downloadLimit, () =>
      task.environment
        ? this.#processQueue.add(async () => (isWanted() ? this.#processes.execute(task, report) : { made: [] }))
        : this.#threadQueue.add(async () => {
            await untilRoom?.();
            return this.#onThread(task, report, isWanted);
          }),
    );
  }

  async #onThread(task: TaskSpec, report: (event: TaskEvent) => void, isWanted: () => boolean): Promise<TaskOutcome> {
    const files = await filesLoadedBy(task);
    const message = shortfall(this.memory, files);
    if (message) return { made: [], failure: { cause: 'usage', stage: task.stage.label, message } };
    return this.#threads.execute(task, files, report, isWanted);
  }

  saveWork(): Promise<void> {
    return this.#processes.signal('SIGTERM');
  }

  async stop(): Promise<void> {
    await Promise.all([this.#processes.signal('SIGKILL'), this.#threads.stop()]);
  }
}
