import { setFlagsFromString } from 'node:v8';
import { MessageChannel } from 'node:worker_threads';
import type { Piscina } from 'piscina';
import { messageOf } from '../../lib/messages/errors.js';
import { Keeper } from '../../lib/system/held-once.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';
import { crashed } from './executor.js';
import { bytesOfWorkers, type LoadedFiles, workerBytes } from './memory.js';

/** A thread, and the files that its tasks have loaded. It keeps them for the next task, until it is ended. */
interface Worker {
  readonly pool: Promise<Piscina>;
  files: LoadedFiles;
  report?: (event: TaskEvent) => void;
}

/**
 * V8 counts new buffers against the heap, and a worker's heap is small, so it would be collected whole for every few
 * megabytes of rows. Threads that start after this flag is set are left alone below that size.
 */
export const ROOMY_HEAP = '--initial-old-space-size=128';

async function startThread(report: (event: TaskEvent) => void): Promise<Piscina> {
  const { Piscina } = await import('piscina');
  setFlagsFromString(ROOMY_HEAP);
  const pool = new Piscina({
    filename: new URL('thread.js', import.meta.url).href,
    // A loader of the calling program, such as tsx, would give each thread two copies of Arrow.
    execArgv: [],
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: 10_000,
    recordTiming: false,
  });
  pool.on('message', ({ event }) => report(event));
  // A thread that dies between tasks is replaced, and no task is the worse for it.
  pool.on('error', () => {});
  return pool;
}

async function end({ pool }: Worker): Promise<void> {
  await (await pool).destroy();
}

/** Runs tasks on worker threads, and keeps only as many threads as have room for the files that they load. */
export class ThreadPool {
  readonly #idle = new Set<Worker>();
  readonly #busy = new Set<Worker>();
  /** Tasks get their workers in turn, so that small ones cannot keep a large one waiting. */
  #lastTurn: Promise<unknown> = Promise.resolve();
  readonly #keeper = new Keeper();
  #onIdle?: () => void;
  #isStopped = false;

  constructor(private readonly room: number) {}

  /** `isWanted` is asked once the task has a worker. */
  async execute(
    task: TaskSpec,
    files: LoadedFiles,
    report: (event: TaskEvent) => void,
    isWanted: () => boolean,
  ): Promise<TaskOutcome> {
    const turn = this.#lastTurn.then(() => this.#take(files));
    this.#lastTurn = turn;
    const worker = await turn;
    worker.report = report;
    try {
      const pool = await worker.pool;
      return !this.#isStopped && isWanted() ? await this.#run(pool, task, files) : { made: [] };
    } catch (error) {
      return crashed(task, `its worker died: ${messageOf(error)}`);
    } finally {
      this.#busy.delete(worker);
      this.#idle.add(worker);
      this.#onIdle?.();
    }
  }

  #run(pool: Piscina, task: TaskSpec, files: LoadedFiles): Promise<TaskOutcome> {
    if (![...files.values()].some(({ isShared }) => isShared)) return pool.run({ task });
    const { port1, port2: keeper } = new MessageChannel();
    this.#keeper.serve(port1);
    return pool.run({ task, keeper }, { transferList: [keeper] }).catch((error) => {
      // A task that ends closes the port itself, after all that it has posted.
      port1.close();
      throw error;
    });
  }

  async #take(files: LoadedFiles): Promise<Worker> {
    const withFiles = (worker?: Worker): LoadedFiles => new Map([...(worker?.files ?? []), ...files]);
    const growth = (worker: Worker): number => workerBytes(withFiles(worker)) - workerBytes(worker.files);
    for (;;) {
      const idle = [...this.#idle].sort((left, right) => growth(left) - growth(right));
      const others = [...idle.slice(1), ...this.#busy].map((worker) => worker.files);
      const fits = bytesOfWorkers([withFiles(idle[0]), ...others]) <= this.room;
      // If even one worker has no room, the task still runs alone, since swap space may be enough.
      const isAlone =
        this.#busy.size === 0 && idle.length <= 1 && idle.every((one) => one.files.size <= files.size && !growth(one));
      if (fits || isAlone) {
        const worker: Worker = idle[0] ?? { files, pool: startThread((event) => worker.report?.(event)) };
        worker.files = withFiles(worker);
        this.#idle.delete(worker);
        this.#busy.add(worker);
        return worker;
      }
      const spare = idle.at(-1);
      if (spare) {
        this.#idle.delete(spare);
        await end(spare);
        this.#keeper.keepOnly(
          (key) => files.has(key) || [...this.#idle, ...this.#busy].some((one) => one.files.has(key)),
        );
      } else {
        await new Promise<void>((resolve) => {
          this.#onIdle = resolve;
        });
      }
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    await Promise.all([...this.#idle, ...this.#busy].map(end));
  }
}
