import { Float32, Float64, Int32, type Schema, Utf8 } from 'apache-arrow';
import { listOf, schemaOf } from './fields.js';

const sentenceColumns = { id: new Utf8(), split: new Utf8(), words: listOf(new Utf8()) };

export const sentences: Schema = schemaOf(sentenceColumns);

export const wordVectors: Schema = schemaOf({ ...sentenceColumns, vectors: listOf(listOf(new Float32())) });

export const predictions: Schema = schemaOf(sentenceColumns);

/** A row of the paper's Table 2. A multiword token counts once in `tokens`, and by its parts in `words`. */
export const datasetStatistics: Schema = schemaOf({
  split: new Utf8(),
  sentences: new Int32(),
  tokens: new Int32(),
  words: new Int32(),
});

/** `value` is in percent. */
export const scores: Schema = schemaOf({ split: new Utf8(), metric: new Utf8(), value: new Float64() });
