import { Random } from '../random.js';
import { percent, type Tallies } from './metrics.js';

/** Percentile bootstrap intervals at 95%. A model is a list of runs on the same sentences, and scores their mean. */

const TAIL = 0.025;

export interface Resampling {
  readonly resamples: number;
  readonly seed: number;
}

export interface Estimate {
  readonly value: number;
  readonly runs: number;
  /** The sample standard deviation of the runs, if there are several. */
  readonly spread?: number;
  readonly low: number;
  readonly high: number;
}

export interface Comparison {
  readonly against: number;
  readonly difference: number;
  readonly difference_low: number;
  readonly difference_high: number;
  readonly p_value: number;
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function meanScore(runs: readonly Tallies[], weights?: Int32Array): number {
  return mean(runs.map((run) => percent(run, weights)));
}

/** A statistic on each resample, in ascending order. `weights` say how often each sentence was drawn. */
function resample(
  sentences: number,
  { resamples, seed }: Resampling,
  statistic: (weights: Int32Array, random: Random) => number,
): Float64Array {
  const random = new Random(seed);
  const weights = new Int32Array(sentences);
  return Float64Array.from({ length: resamples }, () => {
    weights.fill(0);
    for (let draw = 0; draw < sentences; draw++) weights[random.below(sentences)]++;
    return statistic(weights, random);
  }).sort();
}

function bounds(sorted: Float64Array): [number, number] {
  const outside = Math.floor(TAIL * sorted.length);
  return [sorted[outside], sorted[sorted.length - 1 - outside]];
}

export function estimate(runs: readonly Tallies[], resampling: Resampling): Estimate {
  const scores = runs.map((run) => percent(run));
  const value = mean(scores);
  const squares = scores.reduce((sum, score) => sum + (score - value) ** 2, 0);
  const spread = runs.length > 1 ? Math.sqrt(squares / (runs.length - 1)) : undefined;
  const [low, high] = bounds(resample(runs[0].hits.length, resampling, (weights) => meanScore(runs, weights)));
  return { value, runs: runs.length, spread, low, high };
}

/**
 * Both models are scored on the same resampled sentences. Each one's runs are resampled too, so that a lucky seed
 * does not pass for a better model. The p-value is two-sided.
 */
export function compare(ours: readonly Tallies[], theirs: readonly Tallies[], resampling: Resampling): Comparison {
  const differences = resample(ours[0].hits.length, resampling, (weights, random) => {
    const [first, second] = [ours, theirs].map((runs) => runs.map(() => runs[random.below(runs.length)]));
    return meanScore(first, weights) - meanScore(second, weights);
  });
  const notAbove = differences.filter((difference) => difference <= 0).length;
  const notBelow = differences.filter((difference) => difference >= 0).length;
  const [low, high] = bounds(differences);
  return {
    against: meanScore(theirs),
    difference: meanScore(ours) - meanScore(theirs),
    difference_low: low,
    difference_high: high,
    p_value: Math.min(1, (2 * (Math.min(notAbove, notBelow) + 1)) / (differences.length + 1)),
  };
}
