import type { Schema } from 'apache-arrow';
import {
  columnStatistics,
  corpusStatistics,
  documents,
  exportedFiles,
  maskedSequences,
  pages,
  sequences,
  tokens,
} from './corpus.js';
import { comparisons, datasetStatistics, predictions, scores, sentences, wordVectors } from './evaluation.js';
import { ngramOrders, pieces } from './text-models.js';
import { trainingLog } from './training.js';

/** The kinds of rows that stages exchange, under the names that messages use, with the columns each must have. */
export const schemas = {
  pages,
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

/** Whether each row of this kind is one item of a corpus, with an `id` and a `url`, which a filter may drop. */
export function isCorpus(kind: Kind | undefined): boolean {
  return kind === 'documents' || kind === 'pages';
}
