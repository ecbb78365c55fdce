import type { RecordBatch } from 'apache-arrow';
import { groupBy, sum } from '../algorithms/collections.js';
import { sha256 } from '../algorithms/hashing.js';
import { rowsOf } from '../arrow/cells.js';
import { hasColumn } from '../arrow/columns.js';
import { DataError } from '../messages/errors.js';
import { goldOf, type Metric, metricsOf, tally } from './metrics.js';
import { inSplit, type Predicted, predictionsFromBatch } from './predictions.js';
import { type LossTallies, type Measured, percent, type Tallies } from './tallies.js';

/** All that scoring needs of a run: what it answered, how well, and which pre-trained model it came from. */

/** Scores in percent, by split and metric. */
export type ScoresBySplit = Record<string, Partial<Record<Metric, number>>>;

interface Questions {
  readonly split: string;
  readonly metric: Metric;
  /** Stands for the sentences and their labels, or for the documents and their masks. */
  readonly sentences: string;
  /** For a loss: what stands for the ids of its documents, and the seed of their masks. */
  readonly masking?: { readonly documents: string; readonly seed: number };
}

export interface Origin {
  /** Equal only for the same run. */
  readonly id: string;
  /** What stands for its pre-trained model, after the models that this one went on from. */
  readonly lineage: readonly string[];
  /** For a loss: what stands for its vocabulary. */
  readonly vocabulary?: string;
  /** The name of its stage, for messages. */
  readonly stage?: string;
}

export type Tallied = Tallies & Questions;

/** One run on one split, by one metric. */
export type Run = Measured & Questions & Origin;

export function tallyRun(run: Predicted): Tallied[] {
  return [...new Set(run.gold.map(({ split }) => split))].flatMap((split) => {
    const { gold, predicted } = inSplit(run, split);
    return metricsOf(gold[0], predicted[0]).map((metric) => {
      const sentences = sha256(JSON.stringify(gold.map((row) => [row.words, row.hypothesis, goldOf(metric, row)])));
      return { split, metric, sentences, ...tally(metric, gold, predicted) };
    });
  });
}

/** One run's scores. */
export function scoresBySplit(run: Predicted): ScoresBySplit {
  const scores: ScoresBySplit = {};
  for (const cell of tallyRun(run)) scores[cell.split] = { ...scores[cell.split], [cell.metric]: percent(cell) };
  return scores;
}

function tallyLosses(batch: RecordBatch): LossTallies & Questions {
  type Row = { id: string; split: string; seed: number; masks: string; masked: number; loss: number };
  const rows = rowsOf<Row>(batch);
  if (sum(rows, ({ masked }) => masked) === 0) {
    throw new DataError('the evaluation set is empty: no token of it was masked, so there is no loss to score');
  }
  const ruined = rows.find(({ loss }) => !Number.isFinite(loss));
  if (ruined)
    throw new DataError(`the loss on the document "${ruined.id}" is ${ruined.loss}, so the model is not sound`);
  const [{ split, seed }] = rows;
  return {
    ...{ split, metric: 'loss', sentences: sha256(rows.map(({ masks }) => masks).join()) },
    masking: { documents: sha256(JSON.stringify(rows.map(({ id }) => id))), seed },
    loss: Float64Array.from(rows, ({ loss }) => loss),
    masked: Int32Array.from(rows, ({ masked }) => masked),
  };
}

/** A shard of predictions or of losses, for each of its splits and metrics. */
export function runsIn(batch: RecordBatch, { id, lineage, vocabulary, stage }: Origin): Run[] {
  if (batch.numRows === 0) throw new DataError('the evaluation set is empty, so there is nothing to score');
  const cells = hasColumn(batch, 'masks') ? [tallyLosses(batch)] : tallyRun(predictionsFromBatch(batch));
  return cells.map((cell) => ({ ...cell, id, lineage, vocabulary, stage }));
}

/**
 * Gives each of these runs the model that it counts as. Models that went on from one model share its luck, and count
 * as that one, unless all the runs went on from it: it is then a given, and the models after it are the evidence.
 */
export function modelsAmong(runs: readonly Run[]): (run: Run) => string {
  const [{ lineage: first }] = runs;
  const parting = first.findIndex((model, at) => runs.some(({ lineage }) => lineage[at] !== model));
  const depth = parting < 0 ? first.length : parting;
  return ({ lineage }) => lineage[Math.min(depth, lineage.length - 1)];
}

/** The runs of one side by dataset, and then by model. A run that is listed twice counts once. */
export function arranged(runs: readonly Run[], modelOf: (run: Run) => string): Run[][][] {
  const distinct = new Map(runs.map((run) => [run.id, run])).values();
  const datasets = groupBy(distinct, ({ sentences }) => sentences).values();
  return Array.from(datasets, (ofDataset) => [...groupBy(ofDataset, modelOf).values()]);
}
