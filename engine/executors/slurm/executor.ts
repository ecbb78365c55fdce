import { setTimeout } from 'node:timers/promises';
import { sum } from '../../../lib/algorithms/collections.js';
import { messageOf, UsageError } from '../../../lib/messages/errors.js';
import type { Store } from '../../store/store.js';
import type { TaskEvent, TaskFailure, TaskOutcome, TaskSpec } from '../../task/spec.js';
import type { Executor } from '../executor.js';
import { JobArray } from './array.js';
import { downloadsPerJob, jobListsOf } from './bundles.js';
import { type Caller, cancel, canNeverStart, queuedJobs } from './commands.js';
import { Submitter } from './submitter.js';

const REPORT_POLL_MS = 250;
/**
 * With up to this many jobs, their reports are read at every poll. With more, they are read only as often as the queue.
 */
const FEW_JOBS = 100;
/** Asking the controller costs the whole site, so the wait grows with the age of the newest array, between these. */
const QUEUE_POLL_MS = { least: 1000, most: 30_000 };
/** A task whose job is lost this often has failed. Days of training are pre-empted many times. */
const MOST_LOSSES = { thread: 5, process: 100 };

interface Request {
  readonly task: TaskSpec;
  readonly report: (event: TaskEvent) => void;
  readonly isWanted: () => boolean;
  readonly settle: (outcome: TaskOutcome) => void;
  losses: number;
  hasStarted: boolean;
}

interface Job {
  readonly array: JobArray;
  readonly index: number;
  readonly requests: Map<string, Request>;
  /** Whether any of its tasks began. If none did, the job itself may be what cannot run. */
  hasStarted: boolean;
}

function failed({ task, settle }: Request, cause: TaskFailure['cause'], message: string): void {
  settle({ made: [], failure: { cause, stage: task.stage.label, message } });
}

/** Runs tasks as Slurm job arrays over a shared file system, many small tasks to a job. */
export class SlurmExecutor implements Executor {
  // A width of 2 makes the scheduler fuse any stage of several tasks. On a cluster, disk and queueing cost more than
  // idle cores.
  readonly width = 2;
  readonly #submitter: Submitter;
  readonly #jobs = new Set<Job>();
  readonly #submitted: JobArray[] = [];
  /** The jobs that an earlier command left in the queue, by the keys of their tasks. */
  #inherited?: Map<string, Job>;
  #waiting: Request[] = [];
  #loop?: Promise<void>;
  #lastSubmission = performance.now();
  #lastQueuePoll = 0;
  #submitting: Promise<unknown> = Promise.resolve();
  /** Set when the queue had no room, until it is next read. */
  #isQueueFull = false;
  /** `#halt` stops new submissions, and `#end` also stops the wait for cancelled jobs. */
  readonly #halt = new AbortController();
  readonly #end = new AbortController();

  constructor(
    private readonly store: Store,
    private readonly mostJobsAtOnce?: number,
  ) {
    this.#submitter = new Submitter(store, this.#caller(this.#halt));
  }

  execute(task: TaskSpec, report: (event: TaskEvent) => void, isWanted: () => boolean): Promise<TaskOutcome> {
    return new Promise((settle) => {
      this.#waiting.push({ task, report, isWanted, settle, losses: 0, hasStarted: false });
      this.#loop ??= this.#serve();
    });
  }

  get #requests(): Request[] {
    return [...this.#waiting, ...[...this.#jobs].flatMap((job) => [...job.requests.values()])];
  }

  #caller({ signal }: AbortController): Caller {
    return { signal, note: (message) => this.#note(message) };
  }

  #note(message: string, [request]: Iterable<Request> = this.#requests): void {
    request?.report({ type: 'note', stage: request.task.stage.label, message });
  }

  async #serve(): Promise<void> {
    try {
      while (this.#waiting.length > 0 || [...this.#jobs].some((job) => job.requests.size > 0)) {
        await setTimeout(REPORT_POLL_MS);
        const submitting = this.#submitWaiting();
        this.#submitting = submitting.catch(() => {});
        await submitting;
        await this.#poll();
      }
    } catch (error) {
      for (const request of this.#requests)
        failed(request, error instanceof UsageError ? 'usage' : 'data', messageOf(error));
      this.#waiting = [];
      for (const job of this.#jobs) job.requests.clear();
    }
    this.#loop = undefined;
  }

  async #findInherited(): Promise<Map<string, Job>> {
    const queued = await queuedJobs(this.#caller(this.#halt));
    const inherited = new Map<string, Job>();
    for (const array of JobArray.allIn(this.store)) {
      for (const [index, keys] of array.keysByJob().entries()) {
        const job = { array, index, requests: new Map(), hasStarted: true };
        if (queued.has(`${array.name} ${index}`)) for (const key of keys) inherited.set(key, job);
      }
    }
    return inherited;
  }

  /** Waits for a task in the job where an earlier command put it. Returns false if there is none. */
  #adopt(request: Request): boolean {
    const { key, stage } = request.task;
    const job = this.#inherited?.get(key);
    if (!job) return false;
    this.#inherited?.delete(key);
    if (!this.#jobs.has(job))
      request.report({ type: 'note', stage: stage.label, message: `found ${job.array.name} still at work` });
    job.requests.set(key, request);
    // Its outcome may be among the lines that were read for other tasks.
    job.array.rewind(job.index);
    this.#jobs.add(job);
    return true;
  }

  async #submitWaiting(): Promise<void> {
    if (this.#waiting.length === 0) return;
    const { signal } = this.#halt;
    if (!signal.aborted) this.#inherited ??= await this.#findInherited();
    this.#waiting = this.#waiting.filter((request) => {
      if (request.isWanted() && !signal.aborted) return !this.#adopt(request);
      request.settle({ made: [] });
      return false;
    });
    for (const bundles of jobListsOf(this.#waiting)) {
      while (bundles.length > 0 && !this.#isQueueFull && !signal.aborted) {
        const next = bundles.slice(0, await this.#submitter.mostJobs());
        if (!this.#hostHasRoomFor(next)) break;
        bundles.splice(0, await this.#submit(next));
      }
    }
  }

  /** How many jobs of such tasks may run at once in one array. */
  #throttle(task: TaskSpec): number | undefined {
    if (!task.downloadLimit) return this.mostJobsAtOnce;
    const jobs = Math.floor(task.downloadLimit.most / downloadsPerJob(task));
    return Math.min(jobs, this.mostJobsAtOnce ?? jobs);
  }

  /** Slurm throttles each array apart, so an array waits until the others leave its share of a host's downloads free. */
  #hostHasRoomFor(bundles: readonly Request[][]): boolean {
    const { task } = bundles[0][0];
    if (!task.downloadLimit) return true;
    const { host, most } = task.downloadLimit;
    const taken = sum([...this.#jobs], ({ requests }) => {
      const [first] = requests.values();
      return first?.task.downloadLimit?.host === host ? downloadsPerJob(first.task) : 0;
    });
    return taken + Math.min(bundles.length, this.#throttle(task) as number) * downloadsPerJob(task) <= most;
  }

  /** Submits jobs from the start of the list, and returns how many it has dealt with, which may be none. */
  async #submit(bundles: Request[][]): Promise<number> {
    const tasks = bundles.map((bundle) => bundle.map(({ task }) => task));
    let taken = bundles;
    try {
      const { array, jobs = 0 } = (await this.#submitter.submit(tasks, this.#throttle(tasks[0][0]))) ?? {};
      taken = bundles.slice(0, jobs);
      if (array) this.#watch(array, taken);
      else this.#isQueueFull = true;
    } catch (error) {
      for (const request of taken.flat()) failed(request, 'data', messageOf(error));
    }
    const gone = new Set(taken.flat());
    this.#waiting = this.#waiting.filter((request) => !gone.has(request));
    return taken.length;
  }

  #watch(array: JobArray, bundles: readonly Request[][]): void {
    this.#submitted.push(array);
    this.#lastSubmission = performance.now();
    for (const [index, bundle] of bundles.entries()) {
      const requests = new Map(bundle.map((request) => [request.task.key, request]));
      this.#jobs.add({ array, index, requests, hasStarted: false });
    }
  }

  async #poll(): Promise<void> {
    const interval = Math.min(
      QUEUE_POLL_MS.most,
      Math.max(QUEUE_POLL_MS.least, (performance.now() - this.#lastSubmission) / 10),
    );
    const isDue = performance.now() - this.#lastQueuePoll > interval;
    if (isDue) this.#lastQueuePoll = performance.now();
    // The queue is read first: a job that had left it by then has written all that it will.
    const queued = isDue ? await queuedJobs(this.#caller(this.#end)) : undefined;
    if (queued) this.#isQueueFull = false;
    if (queued || this.#jobs.size <= FEW_JOBS) for (const job of this.#jobs) this.#readNews(job);
    if (!queued) return;
    const hopeless = new Map<JobArray, string>();
    for (const job of [...this.#jobs]) {
      const reason = queued.get(`${job.array.name} ${job.index}`);
      if (reason === undefined) this.#close(job);
      else if (canNeverStart(reason)) hopeless.set(job.array, reason);
    }
    for (const [array, reason] of hopeless) await this.#giveUp(array, reason);
  }

  async #giveUp(array: JobArray, reason: string): Promise<void> {
    await this.#cancel(array.name);
    const message = `Slurm will never start its job, for the reason ${reason}. Change the stage's "resources"`;
    for (const job of [...this.#jobs].filter((one) => one.array === array)) {
      this.#jobs.delete(job);
      for (const request of job.requests.values()) failed(request, 'data', message);
    }
  }

  /**
   * Cancels jobs, and returns false if the controller did not answer. The note about that goes to the stages of
   * `requests`.
   */
  async #cancel(name: string, requests = this.#requests): Promise<boolean> {
    try {
      await cancel(name);
      return true;
    } catch (error) {
      this.#note(`jobs may be left, which "scancel --name=${name}" ends: ${messageOf(error)}`, requests);
      return false;
    }
  }

  #readNews(job: Job): void {
    for (const { key, hasStarted, event, outcome } of job.array.news(job.index)) {
      const request = job.requests.get(key);
      job.hasStarted = true;
      if (!request) continue;
      if (hasStarted) request.hasStarted = true;
      if (event) request.report(event);
      if (!outcome) continue;
      job.requests.delete(key);
      request.settle(outcome);
    }
  }

  /** A job has left the queue. The tasks that it did not finish are submitted again. */
  #close(job: Job): void {
    this.#jobs.delete(job);
    const [first] = job.requests.values();
    if (first?.isWanted())
      this.#note(`job ${job.index} of ${job.array.name} ended early, so its tasks are submitted again`, [first]);
    for (const request of job.requests.values()) {
      const { environment } = request.task;
      if (request.hasStarted || !job.hasStarted) request.losses++;
      request.hasStarted = false;
      if (request.losses < MOST_LOSSES[environment && job.hasStarted ? 'process' : 'thread'])
        this.#waiting.push(request);
      else
        failed(
          request,
          'data',
          `its Slurm job was lost ${request.losses} times. Its last log:\n${job.array.log(job.index)}`,
        );
    }
  }

  /** Slurm sends SIGTERM to a cancelled job and gives it time to save its work. */
  async saveWork(): Promise<void> {
    const requests = this.#requests;
    this.#halt.abort();
    await this.#submitting;
    const unfinished = [...this.#jobs].filter((job) => job.requests.size > 0).map(({ array }) => array.name);
    const names = new Set([...unfinished, ...this.#submitter.interrupted.splice(0)]);
    const cancelled = await Promise.all([...names].map((name) => this.#cancel(name, requests)));
    if (cancelled.includes(false)) this.#end.abort();
  }

  async stop(): Promise<void> {
    const isCutShort = this.#requests.length > 0;
    await this.saveWork();
    this.#end.abort();
    if (!isCutShort) for (const array of this.#submitted) array.remove();
  }
}
