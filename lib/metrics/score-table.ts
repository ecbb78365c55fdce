import type { RecordBatch } from 'apache-arrow';
import { scores } from '../../schemas/evaluation.js';
import { groupBy, mean } from '../algorithms/collections.js';
import { batchFromRows } from '../arrow/batches.js';
import { UsageError } from '../messages/errors.js';
import { checkComparable } from './comparable.js';
import { compare, type Question } from './comparison.js';
import { estimate, type Resampling } from './estimate.js';
import type { Metric } from './metrics.js';
import type { Run, ScoresBySplit } from './runs.js';
import { judge } from './verdicts.js';

/** The rows of `score`: one for each split and metric. */

export interface Scoring extends Resampling, Question {
  readonly metric?: Metric;
  /** One for each dataset. */
  readonly baselines: readonly ScoresBySplit[];
}

function byRow(runs: readonly Run[]): Map<string, Run[]> {
  return groupBy(runs, ({ split, metric }) => `${split} ${metric}`);
}

function datasetCount(runs: readonly Run[]): number {
  return new Set(runs.map(({ sentences }) => sentences)).size;
}

function scoreRow(runs: readonly Run[], scoring: Scoring): object {
  const [{ split, metric }] = runs;
  const baselines = scoring.baselines.flatMap((scores) => scores[split]?.[metric] ?? []);
  return { split, metric, ...estimate(runs, scoring), baseline: baselines.length > 0 ? mean(baselines) : undefined };
}

export function scoreTable(runs: readonly Run[], against: readonly Run[], scoring: Scoring): RecordBatch {
  const wanted = [...byRow(runs.filter(({ metric }) => metric === (scoring.metric ?? metric)))];
  if (wanted.length === 0 && scoring.metric) throw new UsageError(`these predictions have no ${scoring.metric}`);
  // A split that some dataset lacks has no average.
  const datasets = Math.max(...wanted.map(([, ours]) => datasetCount(ours)));
  const others = byRow(against);
  const rows = wanted
    .filter(([, ours]) => datasetCount(ours) === datasets)
    .map(([name, ours]) => {
      checkComparable(ours, [], scoring.average);
      const theirs = others.get(name);
      return { ours, comparison: theirs && compare(ours, theirs, scoring) };
    });
  const comparisons = rows.flatMap(({ comparison }) => comparison ?? []);
  if (against.length > 0 && comparisons.length === 0) {
    throw new UsageError('the stage in "against" has another task: there is no metric to compare');
  }
  const judgements = judge(comparisons);
  return batchFromRows(
    scores,
    rows.map(({ ours, comparison }) => {
      const row = scoreRow(ours, scoring);
      if (!comparison) return row;
      const { models, against, difference } = comparison;
      return { ...row, models, against, difference, ...judgements[comparisons.indexOf(comparison)] };
    }),
  );
}
