import type { Counts } from '../store/record.js';
import type { TaskEvent } from '../task/spec.js';

/** What a stage did in a run. `ran` and `cached` count tasks. */
export interface StageReport {
  ran: number;
  cached: number;
  rowsIn: number;
  rows: number;
  /** The size of its shards and files on disk. */
  size: number;
  readonly dropped: Counts;
  readonly counts: Record<string, Counts>;
  readonly warnings: string[];
  /** The time that its tasks took, added up, whenever they ran. */
  seconds: number;
}

export interface PhaseProgress {
  readonly type: 'phase';
  readonly stage: string;
  readonly phase: string;
  /** The stages that take its shards in memory. */
  readonly followers: readonly string[];
  /** Of the tasks that were not cached. */
  readonly done: number;
  readonly total: number;
  /** Of those tasks' input, or 0 where its size is unknown. */
  readonly bytesDone: number;
  readonly bytesTotal: number;
}

export type RunEvent =
  TaskEvent | PhaseProgress | { readonly type: 'finished'; readonly stage: string; readonly report: StageReport };
