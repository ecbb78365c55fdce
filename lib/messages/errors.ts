/** A failure the user can mend. Its message names the file, the place and the cause, so it needs no stack trace. */
export abstract class UserError extends Error {
  abstract readonly exitStatus: number;
}

/** The run or its data failed. */
export class DataError extends UserError {
  override readonly name: string = 'DataError';
  readonly exitStatus = 1;
}

/** A process died. A task that fails in this way is tried again. */
export class Crash extends DataError {}

/** The command or the pipeline is wrong. */
export class UsageError extends UserError {
  override readonly name: string = 'UsageError';
  readonly exitStatus = 2;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
