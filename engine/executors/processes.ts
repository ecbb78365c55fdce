import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { Crash } from '../../lib/messages/errors.js';
import { callInChild } from '../../lib/system/call.js';
import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';
import { crashed } from './executor.js';

/** Runs each task in a fresh process: native libraries are not safe on threads, and do not give memory back. */
export class ProcessPool {
  readonly #running = new Set<ChildProcess>();

  constructor(private readonly coresEach: number) {}

  async execute(task: TaskSpec, report: (event: TaskEvent) => void): Promise<TaskOutcome> {
    try {
      return await callInChild({
        module: new URL('../task/run-task.js', import.meta.url),
        name: 'runTask',
        args: [task],
        environment: { ...task.environment, AFFINAGE_CORES: String(this.coresEach) },
        onEvent: report,
        onStart: (child) => this.#running.add(child.once('close', () => this.#running.delete(child))),
      });
    } catch (error) {
      if (error instanceof Crash) return crashed(task, error.message);
      throw error;
    }
  }

  /** Signals every child, and waits for its end. */
  async signal(signal: NodeJS.Signals): Promise<void> {
    const ended = [...this.#running].map((child) => once(child, 'close'));
    for (const child of this.#running) child.kill(signal);
    await Promise.all(ended);
  }
}
