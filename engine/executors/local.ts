import { availableParallelism, totalmem } from 'node:os';
import PQueue from 'p-queue';
import type { Piscina } from 'piscina';
import { messageOf, UsageError } from '../../lib/errors.js';
import { formatBytes } from '../../lib/units.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';
import { crashed, type Executor } from './executor.js';
import { Processes } from './processes.js';

/** What the command itself and each worker thread may come to hold, with shards of the usual size. */
const COMMAND_BYTES = 300_000_000;
const WORKER_BYTES = 600_000_000;

/** How many workers a memory budget has room for. Shards keep their size, since their bytes must not depend on it. */
export function workersWithin(budget: number | undefined): number {
  const bytes = budget ?? Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  const workers = Math.floor((bytes - COMMAND_BYTES) / WORKER_BYTES);
  if (workers < 1 && budget !== undefined) {
    throw new UsageError(
      `--memory is ${formatBytes(budget)}, but one worker needs ${formatBytes(COMMAND_BYTES + WORKER_BYTES)}`,
    );
  }
  return Math.max(1, workers);
}

/** Runs tasks on this machine: corpus work on a pool of threads, and models in child processes that share out the cores. */
export class LocalExecutor implements Executor {
  readonly #threadQueue: PQueue;
  readonly #processQueue: PQueue;
  readonly #processes: Processes;
  readonly #listeners = new Map<string, (event: TaskEvent) => void>();
  #pool?: Promise<Piscina>;

  constructor(
    readonly width: number,
    processes = 1,
  ) {
    this.#threadQueue = new PQueue({ concurrency: width });
    this.#processQueue = new PQueue({ concurrency: processes });
    this.#processes = new Processes(Math.max(1, Math.floor(availableParallelism() / processes)));
  }

  execute(task: TaskSpec, report: (event: TaskEvent) => void, isWanted: () => boolean): Promise<TaskOutcome> {
    const queue = task.environment ? this.#processQueue : this.#threadQueue;
    return queue.add(async () => {
      if (!isWanted()) return { made: [] };
      return task.environment ? this.#processes.execute(task, report) : this.#onThread(task, report);
    });
  }

  async #onThread(task: TaskSpec, report: (event: TaskEvent) => void): Promise<TaskOutcome> {
    this.#pool ??= this.#startPool();
    this.#listeners.set(task.key, report);
    try {
      return await (await this.#pool).run(task);
    } catch (error) {
      return crashed(task, `its worker died: ${messageOf(error)}`);
    } finally {
      this.#listeners.delete(task.key);
    }
  }

  async #startPool(): Promise<Piscina> {
    const { Piscina } = await import('piscina');
    const pool = new Piscina({
      filename: new URL('thread.js', import.meta.url).href,
      // A loader of the calling program, such as tsx, would give each thread two copies of Arrow.
      execArgv: [],
      minThreads: 0,
      maxThreads: this.width,
      idleTimeout: 10_000,
      recordTiming: false,
    });
    pool.on('message', ({ key, event }) => this.#listeners.get(key)?.(event));
    // A thread that dies between tasks is replaced, and no task is the worse for it.
    pool.on('error', () => {});
    return pool;
  }

  saveWork(): Promise<void> {
    return this.#processes.signal('SIGTERM');
  }

  async stop(): Promise<void> {
    await Promise.all([this.#processes.signal('SIGKILL'), (await this.#pool)?.destroy()]);
  }
}
