import type { Totals } from '../store/manifest.js';
import type { TaskEvent } from '../task/spec.js';

/** What a stage did in a run. `ran` and `cached` count tasks. */
export interface StageReport extends Totals {
  readonly ran: number;
  readonly cached: number;
}

/** Announces tasks that were not cached, and are about to run. */
export interface Queued {
  readonly type: 'queued';
  readonly stage: string;
  readonly phase: string;
  /** The stages that take their shards in memory. */
  readonly fused: readonly string[];
  readonly tasks: number;
}

export type RunEvent =
  | TaskEvent
  | Queued
  | { readonly type: 'done'; readonly stage: string; readonly bytes: number }
  | { readonly type: 'finished'; readonly stage: string; readonly report: StageReport };
