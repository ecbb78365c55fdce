import { Field, type RecordBatch, Schema } from 'apache-arrow';
import {
  entitySentences,
  labelledTexts,
  predictedLabels,
  sentencePairs,
  treebankSentences,
} from '../../schemas/evaluation.js';
import { batchFromRows } from '../arrow/batches.js';
import { rowsOf } from '../arrow/cells.js';
import type { DatasetRow, Labels } from '../formats/datasets/sentence.js';

/** One run's predictedLabels, beside the gold labels, and the batch that stores them. */
export interface Predicted {
  readonly gold: readonly DatasetRow[];
  readonly predicted: readonly Labels[];
}

const PREFIX = 'predicted_';
const DATASETS = [treebankSentences, entitySentences, sentencePairs, labelledTexts];
const DATASET_FIELDS = [
  ...new Map(DATASETS.flatMap(({ fields }) => fields).map((field) => [field.name, field])).values(),
];
/** What a model reads, beside `words`. */
const OTHER_INPUTS = ['hypothesis', 'text'];

export function predictionsToBatch({ gold, predicted }: Predicted, seed: number): RecordBatch {
  const names = Object.keys(predicted[0]);
  const copied = DATASET_FIELDS.filter(
    ({ name }) => names.includes(name) || (OTHER_INPUTS.includes(name) && name in gold[0]),
  );
  const added = copied
    .filter(({ name }) => names.includes(name))
    .map(({ name, type }) => new Field(PREFIX + name, type, true));
  const rows = gold.map((row, index) => {
    const guesses = Object.entries(predicted[index]).map(([name, labels]) => [PREFIX + name, labels]);
    return { ...row, seed, ...Object.fromEntries(guesses) };
  });
  return batchFromRows(new Schema([...predictedLabels.fields, ...copied, ...added]), rows);
}

export function predictionsFromBatch(batch: RecordBatch): Predicted {
  const gold = rowsOf<DatasetRow>(batch);
  const predicted = gold.map((row) => {
    const guesses = Object.entries(row).filter(([name]) => name.startsWith(PREFIX));
    return Object.fromEntries(guesses.map(([name, labels]) => [name.slice(PREFIX.length), labels]));
  });
  return { gold, predicted };
}

export function inSplit({ gold, predicted }: Predicted, split: string): Predicted {
  const isIn = (_: unknown, row: number): boolean => gold[row].split === split;
  return { gold: gold.filter(isIn), predicted: predicted.filter(isIn) };
}
