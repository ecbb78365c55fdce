import type { RecordBatch } from 'apache-arrow';
import { scores } from '../../schemas/evaluation.js';
import { groupBy } from '../algorithms/collections.js';
import { sha256 } from '../algorithms/hashing.js';
import { batchFromRows } from '../arrow/batches.js';
import { UsageError } from '../messages/errors.js';
import { compare, estimate, mean, type Resampling } from './bootstrap.js';
import { type Metric, metricsOf, tally } from './metrics.js';
import { inSplit, type Predicted } from './predictions.js';
import { percent, type Tallies } from './tallies.js';

/** Scores in percent, by split and metric. */
export type ScoresBySplit = Record<string, Partial<Record<Metric, number>>>;

export type Tallied = Tallies & {
  readonly split: string;
  readonly metric: Metric;
  /** Stands for the words of the split's sentences. */
  readonly sentences: string;
};

/** All that scoring needs of a run. */
export function tallyRun(run: Predicted): Tallied[] {
  return [...new Set(run.gold.map(({ split }) => split))].flatMap((split) => {
    const { gold, predicted } = inSplit(run, split);
    const sentences = sha256(JSON.stringify(gold.map(({ words, hypothesis }) => [words, hypothesis])));
    return metricsOf(gold[0], predicted[0]).map((metric) => ({
      split,
      metric,
      sentences,
      ...tally(metric, gold, predicted),
    }));
  });
}

/** One run's scores. */
export function scoresBySplit(run: Predicted): ScoresBySplit {
  const scores: ScoresBySplit = {};
  for (const cell of tallyRun(run)) scores[cell.split] = { ...scores[cell.split], [cell.metric]: percent(cell) };
  return scores;
}

export interface Scoring extends Resampling {
  readonly metric?: Metric;
  /** Whether the runs may be on several datasets, which then weigh the same. */
  readonly average?: boolean;
  /** One for each dataset. */
  readonly baselines: readonly ScoresBySplit[];
}

/** The runs that have this split and metric, by their sentences. */
function alike(runs: readonly Tallied[][], { split, metric }: Tallied): Map<string, Tallied[]> {
  const found = runs.flat().filter((other) => other.split === split && other.metric === metric);
  return groupBy(found, ({ sentences }) => sentences);
}

function rowFor(cell: Tallied, runs: readonly Tallied[][], against: readonly Tallied[][], scoring: Scoring): object {
  const { split, metric } = cell;
  const [ours, theirs] = [alike(runs, cell), alike(against, cell)];
  const paired = [...ours.keys()].flatMap((sentences) => (theirs.has(sentences) ? [theirs.get(sentences) ?? []] : []));
  const isPaired = theirs.size === 0 || (theirs.size === ours.size && paired.length === ours.size);
  if (!isPaired || (ours.size > 1 && !scoring.average))
    throw new UsageError(`the runs were scored on different ${split} sentences, so they cannot be pooled or compared`);
  const baselines = scoring.baselines.flatMap((scores) => scores[split]?.[metric] ?? []);
  return {
    split,
    metric,
    ...estimate([...ours.values()], scoring),
    baseline: baselines.length > 0 ? mean(baselines) : undefined,
    ...(paired.length > 0 && compare([...ours.values()], paired, scoring)),
  };
}

export function scoreTable(runs: readonly Tallied[][], against: readonly Tallied[][], scoring: Scoring): RecordBatch {
  const wanted = runs.flat().filter(({ metric }) => metric === (scoring.metric ?? metric));
  if (wanted.length === 0 && scoring.metric) throw new UsageError(`these predictions have no ${scoring.metric}`);
  const cells = [...new Map(wanted.map((cell) => [`${cell.split} ${cell.metric}`, cell])).values()];
  // A split that some dataset lacks has no average.
  const datasets = Math.max(...cells.map((cell) => alike(runs, cell).size));
  const rows = cells
    .filter((cell) => alike(runs, cell).size === datasets)
    .map((cell) => rowFor(cell, runs, against, scoring));
  if (against.length > 0 && !rows.some((row) => 'against' in row)) {
    throw new UsageError('the stage in "against" has another task: there is no metric to compare');
  }
  return batchFromRows(scores, rows);
}
