import { learningRateAt } from '../schedule.js';

const WARMUP_SHARE = 0.06;

/** The share of the learning rate that applies at a step, counted from 1. */
export const SCHEDULES = {
  /** The paper's, for tagging, parsing and entities. */
  constant: (): number => 1,
  /** RoBERTa's for MNLI. */
  linear: (step: number, steps: number): number =>
    learningRateAt(step, { peak: 1, warmup: Math.floor(WARMUP_SHARE * steps), steps }),
  /** UDPipe Future's: a tenth for the last third. */
  step: (step: number, steps: number): number => (3 * step <= 2 * steps ? 1 : 0.1),
};

export type Schedule = keyof typeof SCHEDULES;
