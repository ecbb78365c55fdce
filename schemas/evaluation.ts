import { Float32, Float64, Int32, type Schema, Utf8 } from 'apache-arrow';
import { listOf, schemaOf } from './fields.js';

const strings = listOf(new Utf8());
const sentenceColumns = { id: new Utf8(), split: new Utf8(), words: strings };

export const sentences: Schema = schemaOf(sentenceColumns);

/** `heads` count words from 1, with 0 for the root and -1 for none. `conllu` is the sentence as its file has it. */
export const treebankSentences: Schema = schemaOf({
  ...sentenceColumns,
  tokens: new Int32(),
  upos: strings,
  heads: listOf(new Int32()),
  relations: strings,
  conllu: new Utf8(),
});

/** `entities` has a BIO tag for each word. */
export const entitySentences: Schema = schemaOf({ ...sentenceColumns, entities: strings });

/** `words` is the premise. Both sides are cut at white space only. */
export const sentencePairs: Schema = schemaOf({ ...sentenceColumns, hypothesis: strings, label: new Utf8() });

/** `text` is as it was written, and `words` is that text cut at white space. */
export const labelledTexts: Schema = schemaOf({ ...sentenceColumns, text: new Utf8(), label: new Utf8() });

export const wordVectors: Schema = schemaOf({ ...sentenceColumns, vectors: listOf(listOf(new Float32())) });

const runColumns = { id: new Utf8(), split: new Utf8(), seed: new Float64() };

/** A shard is one run: of `predictedLabels` or of `documentLosses`. */
export const predictions: Schema = schemaOf(runColumns);

/** Each column that a run predicts comes twice, as in `upos` and `predicted_upos`. */
export const predictedLabels: Schema = schemaOf({ ...sentenceColumns, seed: runColumns.seed });

/**
 * A model's masked loss, with a row for each document. `split` is always `test`, and `seed` is that of the masks.
 * `masks` is a hash of the document's token ids and masks, `masked` counts its masked tokens, and `loss` is the sum
 * of their losses in nats. The stage's meta has `vocabulary`, a hash of the tokenizer.
 */
export const documentLosses: Schema = schemaOf({
  ...runColumns,
  masks: new Utf8(),
  masked: new Int32(),
  loss: new Float64(),
});

/** A row of the paper's Table 2. A multiword token counts once in `tokens`, and by its parts in `words`. */
export const datasetStatistics: Schema = schemaOf({
  split: new Utf8(),
  sentences: new Int32(),
  tokens: new Int32(),
  words: new Int32(),
});

const verdictColumns = {
  difference: new Float64(),
  difference_low: new Float64(),
  difference_high: new Float64(),
  p_value: new Float64(),
  p_adjusted: new Float64(),
  verdict: new Utf8(),
  detectable: new Float64(),
  seeds_needed: new Int32(),
};

/**
 * Scores are in percent, and a loss is in nats. `value` is the mean over `models`, `spread` the standard deviation of
 * their `runs`, and `low` and `high` bound a 95% interval. The columns from `against` on are null without that
 * parameter. `lib/metrics/verdicts.ts` describes them.
 */
export const scores: Schema = schemaOf({
  split: new Utf8(),
  metric: new Utf8(),
  value: new Float64(),
  runs: new Int32(),
  models: new Int32(),
  spread: new Float64(),
  low: new Float64(),
  high: new Float64(),
  baseline: new Float64(),
  against: new Float64(),
  ...verdictColumns,
  reason: new Utf8(),
});

/**
 * A row for each evaluation set and corpus. `values` has the score of each of its `models`, and `passes` says how many
 * times they went over the corpus. The columns from `difference` on are those of `scores`, against the first corpus.
 */
export const comparisons: Schema = schemaOf({
  set: new Utf8(),
  corpus: new Utf8(),
  metric: new Utf8(),
  value: new Float64(),
  values: listOf(new Float64()),
  models: new Int32(),
  passes: new Float64(),
  ...verdictColumns,
  sentence: new Utf8(),
});
