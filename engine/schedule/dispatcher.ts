import { downloadLimitAt } from '../../lib/io/download-limit.js';
import type { Executor } from '../executors/executor.js';
import { checkPresence } from '../lock/presence.js';
import { claim } from '../store/claims.js';
import type { Store } from '../store/store.js';
import { checkpointKeyOf } from '../task/key.js';
import type { Placement, TaskFailure, TaskSpec } from '../task/spec.js';
import type { TaskCache } from './cache.js';
import { adoptCheckpoint } from './checkpoints.js';
import type { RunEvent } from './events.js';
import { Abandoned, type Failures, TaskError } from './failures.js';
import { type MadeTask, madeTasks } from './made.js';
import { Recovery } from './recovery.js';
import type { ScheduledTask } from './tasks.js';

/** A task whose worker dies this many times has failed. */
const MOST_CRASHES = 3;

export interface DispatchServices {
  readonly store: Store;
  /** Without one, nothing may be dispatched. */
  readonly executor?: Executor;
  readonly failures: Failures;
  readonly emit: (event: RunEvent) => void;
  readonly isLocked?: boolean;
  /** Hears of each task that has run, with those that were fused with it. */
  readonly onMade?: (tasks: MadeTask[]) => void;
  /** Resolves once a disk budget lets another task start. */
  readonly untilRoom?: () => Promise<void>;
}

/** Hands tasks to the executor, and tries again those that may do better. */
export class Dispatcher {
  readonly recovery: Recovery;
  readonly #running = new Map<string, Promise<void>>();

  constructor(
    private readonly services: DispatchServices,
    private readonly cache: TaskCache,
  ) {
    this.recovery = new Recovery(services.store, cache, (task, placement) => this.run(task, placement));
  }

  /** Stages that ask for the same task share one run of it. */
  run(task: ScheduledTask, placement: Placement): Promise<void> {
    const running =
      this.#running.get(task.key) ?? this.#retrying(task, placement).finally(() => this.#running.delete(task.key));
    this.#running.set(task.key, running);
    return running;
  }

  async #retrying(task: ScheduledTask, placement: Placement): Promise<void> {
    if (this.services.isLocked) await checkPresence(task.work, this.services.store);
    const lost = new Set<string>();
    for (let crashes = 0; ; ) {
      if (await this.recovery.restoreInputs(task)) return;
      // A fused stage may be what killed the worker. Run apart, each stage answers for itself.
      const failure = await this.#attempt(task, crashes > 0 ? { ...placement, fused: [] } : placement);
      if (!failure) return;
      const isWorthRetrying =
        failure.cause === 'crash' ? ++crashes < MOST_CRASHES : failure.cause === 'lost' && !lost.has(failure.message);
      if (!isWorthRetrying) throw new TaskError(failure);
      lost.add(failure.message);
      if (failure.cause === 'crash' && !this.services.failures.halted.aborted)
        this.services.emit({ type: 'note', stage: failure.stage, message: `trying again, since ${failure.message}` });
    }
  }

  async #attempt({ group, work, key }: ScheduledTask, placement: Placement): Promise<TaskFailure | undefined> {
    const { store, executor, failures, emit, untilRoom } = this.services;
    const { owner, call } = group;
    const isWanted = (): boolean => !failures.halted.aborted;
    const environment = call.needsProcess && isWanted() ? await owner.environment() : undefined;
    let hasWaited = false;
    let hasTold = false;
    const onWait = (holder: string): void => {
      hasWaited = true;
      // Two stages of one run share a checkpoint if they differ only in their runtime, and that wait is no news.
      if (hasTold || holder === store.runId) return;
      hasTold = true;
      emit({ type: 'note', stage: owner.name, message: 'waiting for another run that is doing the same task' });
    };
    const release = environment && (await claim(store, checkpointKeyOf(work), failures.halted, onWait));
    try {
      if (hasWaited && store.readRecord(key)) return undefined;
      if (release) adoptCheckpoint(store, work);
      const spec: TaskSpec = {
        ...work,
        ...placement,
        key,
        run: store.runId,
        store: { root: store.root, runId: store.runId },
        environment,
        reusesProcess: call.reusesProcess,
        resources: owner.resources,
        downloadLimit:
          'source' in work.input
            ? downloadLimitAt(work.input.source.location, owner.resources?.downloads, owner.downloadsAtOnce)
            : undefined,
      };
      const {
        made,
        failure,
        fusedFailures = [],
      } = await (executor as Executor).execute(spec, emit, isWanted, untilRoom);
      this.cache.addMade(made);
      this.services.onMade?.([...madeTasks(store, spec, new Set(made))]);
      // A fused stage gets back a lost input when its own turn comes.
      for (const fused of fusedFailures) if (fused.cause !== 'lost') failures.add(fused.stage, new TaskError(fused));
      if (!failure && !made.includes(key)) throw new Abandoned();
      return failure;
    } finally {
      release?.();
    }
  }
}
