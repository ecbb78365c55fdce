import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';
import { crashed } from './executor.js';

/** How much of a child's own output is kept, to be shown if it dies. */
const LOG_CHARACTERS = 4000;

interface Message {
  readonly isReady?: boolean;
  readonly event?: TaskEvent;
  readonly outcome?: TaskOutcome;
}

/** Runs each task in a fresh process: native libraries are not safe on threads, and do not give memory back. */
export class Processes {
  readonly #running = new Set<ChildProcess>();

  constructor(private readonly coresEach: number) {}

  async execute(task: TaskSpec, report: (event: TaskEvent) => void): Promise<TaskOutcome> {
    const child = fork(new URL('child.js', import.meta.url), {
      env: { ...process.env, ...task.environment, AFFINAGE_CORES: String(this.coresEach) },
      stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    });
    this.#running.add(child);
    let log = '';
    let outcome: TaskOutcome | undefined;
    for (const output of [child.stdout, child.stderr]) {
      output?.setEncoding('utf8').on('data', (text) => {
        log = (log + text).slice(-LOG_CHARACTERS);
      });
    }
    child.on('message', (message: Message) => {
      // If the child is gone by now, its exit tells why.
      if (message.isReady) child.send(task, () => {});
      if (message.event) report(message.event);
      outcome ??= message.outcome;
    });
    const [status, signal] = await once(child, 'close');
    this.#running.delete(child);
    const hint = signal === 'SIGKILL' ? ', which often means that memory ran out' : '';
    return outcome ?? crashed(task, `its process ended with ${signal ?? `status ${status}`}${hint}\n${log}`.trim());
  }

  /** Signals every child, and waits for its end. */
  async signal(signal: NodeJS.Signals): Promise<void> {
    const ended = [...this.#running].map((child) => once(child, 'close'));
    for (const child of this.#running) child.kill(signal);
    await Promise.all(ended);
  }
}
