import type { Schema } from 'apache-arrow';
import {
  columnStatistics,
  corpusStatistics,
  documents,
  exportedFiles,
  maskedSequences,
  sequences,
  tokens,
} from './corpus.js';
import { comparisons, datasetStatistics, predictions, scores, sentences, wordVectors } from './evaluation.js';
import { ngramOrders, pieces } from './text-models.js';
import { trainingLog } from './training.js';

/** The kinds of rows that stages exchange, under the names that messages use, with the columns each must have. */
export const schemas = {
  documents,
  tokens,
  sequences,
  'masked-sequences': maskedSequences,
  'corpus-statistics': corpusStatistics,
  'column-statistics': columnStatistics,
  'exported-files': exportedFiles,
  tokenizer: pieces,
  'ngram-model': ngramOrders,
  model: trainingLog,
  sentences,
  'word-vectors': wordVectors,
  predictions,
  'dataset-statistics': datasetStatistics,
  scores,
  comparisons,
} satisfies Record<string, Schema>;

export type Kind = keyof typeof schemas;
