import type { RecordBatch } from 'apache-arrow';
import { scores } from '../../schemas/evaluation.js';
import { batchFromRows } from '../arrow/batches.js';
import { UsageError } from '../errors.js';
import { sha256 } from '../hashing.js';
import { compare, estimate, type Resampling } from './bootstrap.js';
import { type Metric, metricsOf, type Tallies, tally } from './metrics.js';
import { inSplit, type Predicted } from './predictions.js';

/** Scores in percent, by split and metric. */
export type ScoresBySplit = Record<string, Partial<Record<Metric, number>>>;

export interface Tallied extends Tallies {
  readonly split: string;
  readonly metric: Metric;
  /** Stands for the words of the split's sentences. */
  readonly sentences: string;
}

/** All that scoring needs of a run. */
export function tallyRun(run: Predicted): Tallied[] {
  return [...new Set(run.gold.map(({ split }) => split))].flatMap((split) => {
    const { gold, predicted } = inSplit(run, split);
    const sentences = sha256(JSON.stringify(gold.map(({ words, hypothesis }) => [words, hypothesis])));
    return metricsOf(predicted[0]).map((metric) => ({ split, metric, sentences, ...tally(metric, gold, predicted) }));
  });
}

function alike(runs: readonly Tallied[][], { split, metric, sentences }: Tallied): Tallied[] {
  const found = runs.flat().filter((other) => other.split === split && other.metric === metric);
  if (found.every((other) => other.sentences === sentences)) return found;
  throw new UsageError(`the runs were scored on different ${split} sentences, so they cannot be pooled or compared`);
}

export function scoreTable(
  runs: readonly Tallied[][],
  against: readonly Tallied[][],
  baseline: ScoresBySplit,
  resampling: Resampling,
): RecordBatch {
  const cells = new Map(runs.flat().map((cell) => [`${cell.split} ${cell.metric}`, cell]));
  const rows = [...cells.values()].map((cell) => {
    const { split, metric } = cell;
    const ours = alike(runs, cell);
    const theirs = alike(against, cell);
    const comparison = theirs.length > 0 ? compare(ours, theirs, resampling) : {};
    return { split, metric, ...estimate(ours, resampling), baseline: baseline[split]?.[metric], ...comparison };
  });
  if (against.length > 0 && !rows.some((row) => 'against' in row)) {
    throw new UsageError('the stage in "against" has another task: there is no metric to compare');
  }
  return batchFromRows(scores, rows);
}
