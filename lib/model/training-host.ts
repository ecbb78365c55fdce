import type { Metrics } from './training-metrics.js';

/** Where a training run keeps its work, and whom it tells. A stage's task is one. */
export interface TrainingHost {
  readonly signal: AbortSignal;
  /** A folder for checkpoints, which outlives an interrupted attempt. */
  workFolder(): string;
  note(message: string): void;
  warn(message: string): void;
  progress(done: number, total: number, detail?: string): void;
  metrics(metrics: Metrics): void;
}
