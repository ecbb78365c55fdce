import type { TaskEvent, TaskOutcome, TaskSpec } from '../task/spec.js';

/** Runs tasks somewhere. A task's failure, a dead worker included, is an outcome and not an exception. */
export interface Executor {
  /** How many tasks it can run at once. */
  readonly width: number;
  /**
   * `isWanted` is asked when the task's turn comes, since the run may have failed by then. An executor that starts
   * each task by itself first waits for `untilRoom`.
   */
  execute(
    task: TaskSpec,
    report: (event: TaskEvent) => void,
    isWanted: () => boolean,
    untilRoom?: () => Promise<void>,
  ): Promise<TaskOutcome>;
  /** Asks long tasks to write their checkpoints and end. Resolves once they have. */
  saveWork(): Promise<void>;
  /** Ends all that it started, at once. */
  stop(): Promise<void>;
}

export function crashed(task: TaskSpec, message: string): TaskOutcome {
  return { made: [], failure: { cause: 'crash', stage: task.stage.label, message } };
}
