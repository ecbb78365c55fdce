import { mean, sum } from '../algorithms/collections.js';
import { Random } from '../algorithms/random.js';
import { Design, type Fixed, type Side, scoreOfSide } from './design.js';
import type { Run } from './runs.js';
import { criticalT } from './student.js';
import { scoreOf, sentenceCount } from './tallies.js';
import { varianceOf } from './variance.js';

/** A mean score with its 95% interval: a percentile bootstrap over sentences, widened by the luck of the seeds. */

const TAIL = 0.025;

export interface Resampling {
  readonly resamples: number;
  readonly seed: number;
  readonly fixed?: Fixed;
}

export interface Estimate {
  readonly value: number;
  readonly runs: number;
  readonly models: number;
  /** The sample standard deviation of the runs, if there are several on a single dataset. */
  readonly spread?: number;
  readonly low: number;
  readonly high: number;
}

/** Each dataset is drawn apart, and its weights say how often each of its sentences was drawn. */
function percentiles(side: Side, { resamples, seed }: Resampling): [number, number] {
  const random = new Random(seed);
  const allWeights = side.map(([[run]]) => new Int32Array(sentenceCount(run)));
  const scores = Float64Array.from({ length: resamples }, () => {
    for (const weights of allWeights) {
      weights.fill(0);
      for (let draw = 0; draw < weights.length; draw++) weights[random.below(weights.length)]++;
    }
    return scoreOfSide(side, allWeights);
  }).sort();
  const outside = Math.floor(TAIL * resamples);
  return [scores[outside], scores[resamples - 1 - outside]];
}

/** What the seeds add to the square of the interval's reach. With a single model, the interval is about that model. */
function luckOfSeeds(design: Design, fixed?: Fixed): number {
  const overModels = design.models > 1 && fixed === undefined;
  if (!overModels && (design.runsOfModel === 1 || fixed === 'runs')) return 0;
  const samples = overModels ? design.samplesOfModels : design.samplesOfRuns;
  const { total, freedom, ofSentences, sentenceFreedom } = varianceOf(samples, false);
  return Math.max(
    0,
    criticalT(2 * TAIL, freedom) ** 2 * total - criticalT(2 * TAIL, sentenceFreedom) ** 2 * ofSentences,
  );
}

function deviationOf(values: readonly number[]): number | undefined {
  const centre = mean(values);
  return values.length > 1 ? Math.sqrt(sum(values, (value) => (value - centre) ** 2) / (values.length - 1)) : undefined;
}

/** The runs have one split and one metric. */
export function estimate(runs: readonly Run[], resampling: Resampling): Estimate {
  const design = new Design(runs);
  const [side] = design.sides;
  const value = scoreOfSide(side);
  const [low, high] = percentiles(side, resampling);
  const luck = luckOfSeeds(design, resampling.fixed);
  const reach = (bootstrapped: number): number => Math.sqrt(Math.max(0, bootstrapped) ** 2 + luck);
  return {
    value,
    runs: Math.min(...side.map((models) => models.flat().length)),
    models: design.models,
    spread: side.length === 1 ? deviationOf(side[0].flat().map((run) => scoreOf(run))) : undefined,
    low: Math.max(0, value - reach(value - low)),
    high: Math.min(runs[0].metric === 'loss' ? Number.POSITIVE_INFINITY : 100, value + reach(high - value)),
  };
}
