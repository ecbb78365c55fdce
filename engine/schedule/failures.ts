import { DataError, messageOf, UsageError, UserError } from '../../lib/messages/errors.js';
import type { TaskFailure } from '../task/spec.js';

/** Work that was given up because something else failed, or because the run was stopped. */
export class Abandoned extends Error {}

export class TaskError extends Error {
  constructor(readonly failure: TaskFailure) {
    super(failure.message);
  }
}

export interface Staleness {
  readonly missing: number;
  readonly total: number;
  /** Of the missing tasks, those that had finished and whose output is gone. */
  readonly lost: number;
  /** Of the missing tasks, those that had finished and whose effect outside the store is gone. */
  readonly undone: number;
  /** The size on disk of what the missing tasks read, where it is known. */
  readonly inputSize: number;
  /** The files that running them will download, for themselves or to recompute their input. */
  readonly downloads: number;
  /** The stages whose unstored rows they will recompute. */
  readonly recomputes: readonly string[];
  /** Whether one of them would go on from a checkpoint. */
  readonly resumes: boolean;
  /** The work folders of those that train. A folder exists once its task has begun. */
  readonly workFolders: readonly string[];
}

/** Thrown to stop a flow when a plan reaches tasks that have yet to run. */
export class Stale extends Error {
  constructor(readonly staleness: Staleness) {
    super(`${staleness.missing} of ${staleness.total} tasks are to run`);
  }
}

function errorOf({ cause, stage, message }: TaskFailure): Error {
  const text = `stage "${stage}": ${message}`;
  if (cause === 'usage') return new UsageError(text);
  return new DataError(cause === 'bug' ? `stage "${stage}" failed in its own code: ${message}` : text);
}

/** A task's failure or a flow's own refusal, with its stage's name in front. */
export function withStageName(stage: string, error: unknown): unknown {
  if (error instanceof TaskError) return errorOf(error.failure);
  if (!(error instanceof UserError)) return error;
  return errorOf({ cause: error instanceof UsageError ? 'usage' : 'data', stage, message: error.message });
}

/** What has gone wrong in a run. Unless it keeps going, the first failure halts it. */
export class Failures {
  readonly errors: unknown[] = [];
  /** The message of each stage's first failure. */
  readonly byStage = new Map<string, string>();
  readonly #messages = new Set<string>();
  readonly #halt = new AbortController();

  constructor(
    private readonly keepsGoing: boolean,
    private readonly onHalt: () => void,
  ) {}

  /** Aborted once nothing more is to start. */
  get halted(): AbortSignal {
    return this.#halt.signal;
  }

  halt(): void {
    this.#halt.abort();
  }

  has(stage: string): boolean {
    return this.byStage.has(stage);
  }

  add(stage: string, error: unknown): void {
    if (this.halted.aborted || error instanceof Abandoned) return;
    const charged = withStageName(stage, error);
    if (!this.byStage.has(stage)) this.byStage.set(stage, messageOf(charged));
    // A fault in a stage's code is met again on every shard.
    const [message] = String(charged).split('\n');
    if (!this.#messages.has(message)) this.errors.push(charged);
    this.#messages.add(message);
    if (this.keepsGoing) return;
    this.halt();
    this.onHalt();
  }
}
