import { Float64, Int32, type Schema, Utf8 } from 'apache-arrow';
import { schemaOf } from './fields.js';

/** A vocabulary. The stage's folder also holds `tokenizer.json`. */
export const pieces: Schema = schemaOf({ id: new Int32(), piece: new Utf8(), score: new Float64() });

/** A row for each order of an n-gram model. The stage's folder also holds `model.ngrams`. */
export const ngramOrders: Schema = schemaOf({ order: new Int32(), ngrams: new Float64() });

/** A shard's share of the text that a vocabulary is trained on. */
export const wordCounts: Schema = schemaOf({ word: new Utf8(), count: new Int32() });

/** One row, with a run of lines of an ARPA file. */
export const arpaText: Schema = schemaOf({ text: new Utf8() });

/** The perplexities of a shard's documents, in order. */
export const perplexities: Schema = schemaOf({ perplexity: new Float64() });
