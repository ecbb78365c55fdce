import { Crash } from '../../lib/messages/errors.js';
import { Child } from '../../lib/system/call.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';
import { crashed } from './executor.js';

/** A process that waits for its stage's next task holds a model's memory, so it does not wait long. */
const IDLE_MS = 5000;

interface Idle {
  readonly stage: string;
  readonly timer: NodeJS.Timeout;
}

/**
 * Runs tasks in processes of their own: native libraries are not safe on threads, and do not give memory back.
 * A process serves one task, or with `reusesProcess` the tasks of one stage that follow one another.
 */
export class ProcessPool {
  readonly #children = new Set<Child>();
  readonly #idle = new Map<Child, Idle>();
  #isStopping = false;

  constructor(private readonly coresEach: number) {}

  async execute(task: TaskSpec, report: (event: TaskEvent) => void): Promise<TaskOutcome> {
    const child = await this.#childFor(task);
    let isKept = false;
    try {
      const module = new URL('../task/run-task.js', import.meta.url);
      const outcome = await child.call<TaskOutcome, TaskEvent>({
        module,
        name: 'runTask',
        args: [task],
        onEvent: report,
      });
      isKept = task.reusesProcess === true && !outcome.failure && !this.#isStopping;
      return outcome;
    } catch (error) {
      if (error instanceof Crash) return crashed(task, error.message);
      throw error;
    } finally {
      if (isKept)
        this.#idle.set(child, { stage: task.stage.label, timer: setTimeout(() => this.#end(child), IDLE_MS) });
      else await this.#end(child);
    }
  }

  /** Signals every child that has a task, and waits for the end of all. */
  async signal(signal: NodeJS.Signals): Promise<void> {
    this.#isStopping = true;
    for (const child of this.#children) {
      if (this.#idle.has(child)) void this.#end(child);
      else child.kill(signal);
    }
    await Promise.all([...this.#children].map(({ ended }) => ended));
  }

  async #childFor({ stage, environment, reusesProcess }: TaskSpec): Promise<Child> {
    const [own] = [...this.#idle].find(([, idle]) => reusesProcess && idle.stage === stage.label) ?? [];
    if (own) return this.#take(own);
    // The new process may need the device's memory that a waiting one holds.
    const [waiting] = this.#idle.keys();
    const freed = waiting && this.#end(waiting);
    const child = new Child({ ...environment, AFFINAGE_CORES: String(this.coresEach) });
    this.#children.add(child);
    await freed;
    return child;
  }

  #take(child: Child): Child {
    clearTimeout(this.#idle.get(child)?.timer);
    this.#idle.delete(child);
    return child;
  }

  async #end(child: Child): Promise<void> {
    await this.#take(child)[Symbol.asyncDispose]();
    this.#children.delete(child);
  }
}
