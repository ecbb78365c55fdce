import { Float32, Float64, type RecordBatch, Uint32 } from 'apache-arrow';
import { makeBatch } from '../../../lib/arrow/batches.js';
import { numberColumn } from '../../../lib/arrow/columns.js';
import { type CountedGrams, type Grams, keysOf } from '../../../lib/text/ngram/grams.js';
import type { Facts } from '../../../lib/text/ngram/kneser-ney.js';
import { schemaOf } from '../../../schemas/fields.js';

/** The rows that the phases exchange. An n-gram's words are in the columns word0, word1 and so on. */

const WORD = 'word';

function wordColumns<Value>(grams: Grams, valueFor: (words: Uint32Array) => Value): Record<string, Value> {
  return Object.fromEntries(grams.map((words, place) => [WORD + place, valueFor(words)]));
}

function gramsIn(batch: RecordBatch): Grams {
  return batch.schema.fields.filter(({ name }) => name.startsWith(WORD)).map(({ name }) => numberColumn(batch, name));
}

/** Keyed by context, so that all the n-grams with one context meet. */
export function countsBatch({ grams, counts }: CountedGrams): RecordBatch {
  const schema = schemaOf({ key: new Uint32(), ...wordColumns(grams, () => new Uint32()), count: new Float64() });
  const key = keysOf(grams.length > 1 ? grams.slice(0, -1) : grams);
  return makeBatch(schema, { key, ...wordColumns(grams, (words) => words), count: counts });
}

export function countsIn(batch: RecordBatch): CountedGrams {
  return { grams: gramsIn(batch), counts: numberColumn(batch, 'count') };
}

/** Keyed by n-gram, so that all the facts about one meet. */
export function factsBatch({ grams, ...values }: Facts): RecordBatch {
  const types = { subject: new Uint32(), share: new Float32(), weight: new Float32() };
  const schema = schemaOf({ key: new Uint32(), ...wordColumns(grams, () => new Uint32()), ...types });
  return makeBatch(schema, { key: keysOf(grams), ...wordColumns(grams, (words) => words), ...values });
}

export function factsIn(batch: RecordBatch): Facts {
  return {
    grams: gramsIn(batch),
    subject: numberColumn(batch, 'subject'),
    share: numberColumn(batch, 'share'),
    weight: numberColumn(batch, 'weight'),
  };
}
