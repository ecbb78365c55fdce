import type { Json } from '../engine/task/values.js';

/** The types of `run` and `read`. They are a contract, so they are kept apart from the engine's own. */

export interface PipelineOptions {
  /** Variables and `stage.parameter`s, as with `--set`. */
  readonly set?: Readonly<Record<string, Json>>;
  /** The store. By default `./artifacts`. */
  readonly artifacts?: string;
  /** Takes only so many shards of each source of documents, as with `--trial`. */
  readonly trial?: number;
  /** A shared cache, as with `--remote`. Trouble with it is a warning of the process. */
  readonly remote?: string;
  /** Publishes nothing there. */
  readonly remoteReadOnly?: boolean;
  /** Takes the sources from the pipeline's lock file, as with `--locked`. */
  readonly locked?: boolean;
}

export interface RunOptions extends PipelineOptions {
  /** The stages wanted, with all that they need. By default, the file's `targets`. */
  readonly stages?: readonly string[];
  /** Runs them although they are cached. */
  readonly force?: boolean;
  /** Lets an export replace what it would otherwise refuse to. */
  readonly overwrite?: boolean;
  /** By default, one for each core. */
  readonly workers?: number;
  /** A budget in bytes, as with `--disk`. */
  readonly disk?: number;
  /** Stops the run. Finished tasks are kept. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
}

export interface ReadOptions extends PipelineOptions {
  /** Reads what the stage removed, if it has `keep-rejected`. */
  readonly rejected?: boolean;
  /** Reads from an earlier run: a tag, a run's id, or `last`. It needs no input file. */
  readonly at?: string;
}

export interface StageSummary {
  /** Tasks that ran, and tasks that were found in the store. */
  readonly ran: number;
  readonly cached: number;
  readonly rows: number;
  /** Rows, by reason. */
  readonly dropped: Readonly<Record<string, number>>;
  /** All else that the stage counts, such as `counts['lines removed'].short`. */
  readonly counts: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly warnings: readonly string[];
}

/**
 * `tasks` counts those that are not cached, and its `total` grows as the stage's later phases become known.
 * `progress` is inside one task, such as a model's steps. `metrics` has the figures of one step or epoch of training,
 * and its `run` tells apart the runs of a search. Later releases may add types of event.
 */
export type RunEvent = { readonly stage: string } & (
  | { readonly type: 'tasks'; readonly done: number; readonly total: number }
  | { readonly type: 'progress'; readonly done: number; readonly total: number; readonly detail?: string }
  | {
      readonly type: 'metrics';
      readonly run?: string;
      readonly step: number;
      readonly values: Readonly<Record<string, number>>;
    }
  | { readonly type: 'note'; readonly message: string }
  | { readonly type: 'finished'; readonly summary: StageSummary }
);
