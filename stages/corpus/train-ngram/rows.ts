import { Float32, type RecordBatch, Uint8, Uint32 } from 'apache-arrow';
import { makeBatch } from '../../../lib/arrow/batches.js';
import { numberColumn } from '../../../lib/arrow/columns.js';
import { concatBatches } from '../../../lib/arrow/take.js';
import type { Grams } from '../../../lib/text/ngram/grams.js';
import type { Level } from '../../../lib/text/ngram/levels.js';
import { schemaOf } from '../../../schemas/fields.js';

/** The rows that the phases exchange. A window's words are in the columns word0, word1 and so on. */

type Column = Uint8Array | Uint32Array | Float32Array;

const WORD = 'word';
const LEVEL_COLUMNS = ['words', 'suffixes', 'counts', 'occurrences'] as const;

function typeOf(column: Column): Uint8 | Uint32 | Float32 {
  if (column instanceof Uint8Array) return new Uint8();
  return column instanceof Uint32Array ? new Uint32() : new Float32();
}

export function batchOf(columns: Readonly<Record<string, Column>>): RecordBatch {
  const types = Object.entries(columns).map(([name, column]) => [name, typeOf(column)]);
  return makeBatch(schemaOf(Object.fromEntries(types)), columns);
}

export function wordColumns(grams: Grams): Record<string, Uint32Array> {
  return Object.fromEntries(grams.map((words, place) => [WORD + place, words]));
}

export function windowsIn(batch: RecordBatch): Grams {
  return batch.schema.fields.filter(({ name }) => name.startsWith(WORD)).map(({ name }) => numberColumn(batch, name));
}

export function levelIn(batch: RecordBatch, start = 0, end = batch.numRows): Level {
  const [words, suffixes, counts, occurrences] = LEVEL_COLUMNS.map((name) =>
    numberColumn<Uint32Array>(batch, name).subarray(start, end),
  );
  return { words, suffixes, counts, occurrences };
}

/** One after another, from the bigrams up. */
export function levelsBatch(levels: readonly Level[]): RecordBatch {
  return concatBatches(
    levels.map((level, at) => batchOf({ ...level, order: new Uint8Array(level.words.length).fill(at + 2) })),
  );
}

/** The highest levels are left out if they are empty. */
export function levelsIn(batch: RecordBatch): Level[] {
  const orders = numberColumn<Uint8Array>(batch, 'order');
  const levels: Level[] = [];
  for (let start = 0, end = 0; start < orders.length; start = end) {
    end = orders.lastIndexOf(orders[start]) + 1;
    levels.push(levelIn(batch, start, end));
  }
  return levels;
}
