import { groupBy, mean } from '../algorithms/collections.js';
import { checkComparable } from './comparable.js';
import { Design, type Fixed, type Side, scoreOfSide } from './design.js';
import type { Metric } from './metrics.js';
import type { Run } from './runs.js';
import { scoreOf, sentenceCount, smallestStep } from './tallies.js';
import { type Variance, varianceOf } from './variance.js';

/** The difference between two sets of runs, and how uncertain it is. `verdicts.ts` says what follows from that. */

export interface Question {
  readonly fixed?: Fixed;
  /** A difference below this does not matter. */
  readonly margin?: number;
  /** Whether the runs may be on several datasets, which then weigh the same. */
  readonly average?: boolean;
}

export interface ModelScore {
  readonly model: string;
  readonly value: number;
}

export interface Comparison {
  readonly metric: Metric;
  readonly margin: number;
  readonly value: number;
  readonly against: number;
  readonly difference: number;
  /** The pre-trained models on the smaller side. */
  readonly models: number;
  /** Each pre-trained model's score, in the order of the runs. */
  readonly ours: readonly ModelScore[];
  readonly theirs: readonly ModelScore[];
  /** Whose luck the variance covers, and how many of those the smaller side has. Absent if all are fixed. */
  readonly seeds?: { readonly of: 'pre-training' | 'fine-tuning'; readonly count: number };
  /** What there is only one of, if that leaves the variance unknown. `variance` is then that of the sentences alone. */
  readonly lacks?: 'models' | 'runs' | 'sentences';
  readonly variance: Variance;
  /** No standard error is taken to be below this. */
  readonly leastError: number;
}

const MARGINS = { points: 0.5, loss: 0.01 };

function modelScores(side: Side, { modelOf }: Design): ModelScore[] {
  return Array.from(
    groupBy(side.flat(), ([run]) => modelOf(run)),
    ([model, datasets]) => ({
      model,
      value: mean(datasets.map((runs) => mean(runs.map((run) => scoreOf(run))))),
    }),
  );
}

function evidenceOf(design: Design, metric: Metric, fixed?: Fixed): Pick<Comparison, 'seeds' | 'lacks' | 'variance'> {
  const { models, runsOfModel } = design;
  // A loss needs no fine-tuning, so a fixed model has no luck left.
  const isFixed = fixed === 'runs' || (fixed === 'models' && metric === 'loss');
  if (!isFixed && fixed === 'models' && runsOfModel > 1) {
    return { seeds: { of: 'fine-tuning', count: runsOfModel }, variance: varianceOf(design.samplesOfRuns, false) };
  }
  // Where fixed models have a run each, their spread is a bound on the luck of fine-tuning.
  if (!isFixed && models > 1) {
    return { seeds: { of: 'pre-training', count: models }, variance: varianceOf(design.samplesOfModels, false) };
  }
  const variance = varianceOf(design.samplesOfModels, true);
  return isFixed ? { variance } : { variance, lacks: fixed ? 'runs' : 'models' };
}

/** The runs of both sides have one split and one metric. A model that is on both sides is paired with itself. */
export function compare(ours: readonly Run[], theirs: readonly Run[], question: Question = {}): Comparison {
  checkComparable(ours, theirs, question.average);
  const [{ metric }] = ours;
  const design = new Design(ours, theirs);
  const [value, against] = design.sides.map((side) => scoreOfSide(side));
  const [ourScores, theirScores] = design.sides.map((side) => modelScores(side, design));
  const [ourIds, theirIds] = [ours, theirs].map((runs) => String([...new Set(runs.map(({ id }) => id))].sort()));
  return {
    metric,
    margin: question.margin ?? MARGINS[metric === 'loss' ? 'loss' : 'points'],
    ...{ value, against, difference: value - against, models: design.models, ours: ourScores, theirs: theirScores },
    ...evidenceOf(design, metric, question.fixed),
    ...(ours.some((run) => sentenceCount(run) < 2) && { lacks: 'sentences' }),
    // Runs that agree on each of twenty sentences show no variance, and may yet differ on the next.
    leastError: ourIds === theirIds ? 0 : Math.min(...ours.map(smallestStep)) / design.sides[0].length,
  };
}
