import { DECIDING_METRIC } from '../metrics/metrics.js';
import type { Epoch } from './downstream/history.js';
import type { Hyperparameters } from './downstream/trainer.js';
import type { LogRow } from './pretraining/trainer.js';

/** The figures of training as named numbers, which are the same for a run under way and for its stored log. */

export interface Metrics {
  /** Which of a stage's runs it is, where there may be several. */
  readonly run?: string;
  readonly step: number;
  readonly values: Readonly<Record<string, number>>;
}

export function metricsOfLogRow({ step, ...row }: LogRow, more: Readonly<Record<string, number>> = {}): Metrics {
  const values = Object.entries({ ...row, ...more }).filter(([, value]) => Number.isFinite(value));
  return { step, values: Object.fromEntries(values) as Metrics['values'] };
}

export function metricsOfEpoch(
  { task, 'learning-rate': rate, batch, seed }: Pick<Hyperparameters, 'task' | 'learning-rate' | 'batch' | 'seed'>,
  { epoch, loss, dev }: Epoch,
): Metrics {
  return {
    run: `learning-rate=${rate},batch=${batch},seed=${seed}`,
    step: epoch,
    values: { loss, [`dev_${DECIDING_METRIC[task]}`]: dev },
  };
}
