import { Random } from '../algorithms/random.js';
import { percent, sentenceCount, type Tallies } from './tallies.js';

/** Percentile bootstrap intervals at 95%. A model scores the mean over datasets of the mean of its runs on each. */

const TAIL = 0.025;

/** The runs of one model on the same sentences. */
export type Runs = readonly Tallies[];

export interface Resampling {
  readonly resamples: number;
  readonly seed: number;
}

export interface Estimate {
  readonly value: number;
  readonly runs: number;
  /** The sample standard deviation of the runs, if there are several on a single dataset. */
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

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function meanScore(runs: Runs, weights?: Int32Array): number {
  return mean(runs.map((run) => percent(run, weights)));
}

/**
 * A statistic's mean over the datasets, on each resample, in ascending order. Each dataset is drawn apart, and
 * `weights` say how often each of its sentences was drawn.
 */
function resample(
  datasets: readonly Runs[],
  { resamples, seed }: Resampling,
  statistic: (dataset: number, weights: Int32Array, random: Random) => number,
): Float64Array {
  const random = new Random(seed);
  const allWeights = datasets.map(([run]) => new Int32Array(sentenceCount(run)));
  const drawn = (weights: Int32Array, dataset: number): number => {
    weights.fill(0);
    for (let draw = 0; draw < weights.length; draw++) weights[random.below(weights.length)]++;
    return statistic(dataset, weights, random);
  };
  return Float64Array.from({ length: resamples }, () => mean(allWeights.map(drawn))).sort();
}

function overall(datasets: readonly Runs[]): number {
  return mean(datasets.map((runs) => meanScore(runs)));
}

function bounds(sorted: Float64Array): [number, number] {
  const outside = Math.floor(TAIL * sorted.length);
  return [sorted[outside], sorted[sorted.length - 1 - outside]];
}

export function estimate(datasets: readonly Runs[], resampling: Resampling): Estimate {
  const value = overall(datasets);
  const runs = Math.min(...datasets.map(({ length }) => length));
  const squares = datasets[0].reduce((sum, run) => sum + (percent(run) - value) ** 2, 0);
  const spread = runs > 1 && datasets.length === 1 ? Math.sqrt(squares / (runs - 1)) : undefined;
  const [low, high] = bounds(resample(datasets, resampling, (at, weights) => meanScore(datasets[at], weights)));
  return { value, runs, spread, low, high };
}

/**
 * Both models are scored on the same resampled sentences. Each one's runs are resampled too, so that a lucky seed
 * does not pass for a better model. The p-value is two-sided.
 */
export function compare(ours: readonly Runs[], theirs: readonly Runs[], resampling: Resampling): Comparison {
  const differences = resample(ours, resampling, (at, weights, random) => {
    const [first, second] = [ours[at], theirs[at]].map((runs) => runs.map(() => runs[random.below(runs.length)]));
    return meanScore(first, weights) - meanScore(second, weights);
  });
  const notAbove = differences.filter((difference) => difference <= 0).length;
  const notBelow = differences.filter((difference) => difference >= 0).length;
  const [low, high] = bounds(differences);
  return {
    against: overall(theirs),
    difference: overall(ours) - overall(theirs),
    difference_low: low,
    difference_high: high,
    p_value: Math.min(1, (2 * (Math.min(notAbove, notBelow) + 1)) / (differences.length + 1)),
  };
}
