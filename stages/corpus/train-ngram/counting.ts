import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { sendByKey } from '../../../engine/task/parts.js';
import type { FileRef } from '../../../engine/task/values.js';
import { mix32 } from '../../../lib/algorithms/random.js';
import { numberColumn, textColumn } from '../../../lib/arrow/columns.js';
import { sentencesOf, windowsOf } from '../../../lib/text/ngram/count.js';
import { sumsBy } from '../../../lib/text/ngram/grams.js';
import { countsOfCounts } from '../../../lib/text/ngram/kneser-ney.js';
import { type Level, levelsOf, mergeBigrams } from '../../../lib/text/ngram/levels.js';
import { type Normalisation, normalised } from '../../../lib/text/ngram/normalise.js';
import { loadTokenizer } from '../../../lib/text/tokenizer/index.js';
import { batchOf, levelIn, levelsBatch, windowsIn, wordColumns } from './rows.js';

/** The phases that count. */

/** The high half of a key is of the last word of the context, and the low half of the word before that. */
const HIGH_HALF = 0xffff0000;

export type Counting = { tokenizer: FileRef; order: number; normalize: Normalisation; parts: number };
/** `ids` is the number of words, and `prune` has a threshold for each order. */
export type Shape = { ids: number; prune: number[] };

/** Of the n-grams of one order in one partition. */
export type Tally = { tallies: number[]; kept: number };
/** `low` and `high` bound the keys of the partition's bigrams. */
export type Counted = { low: number; high: number; orders: Tally[] };

function keysFor(last: Uint32Array, before?: Uint32Array): Uint32Array {
  const keys = new Uint32Array(last.length);
  for (let row = 0; row < keys.length; row++)
    keys[row] = (mix32(last[row]) & HIGH_HALF) | (before ? mix32(before[row]) >>> 16 : 0);
  return keys;
}

function tallyOf({ counts, occurrences }: Level, pruned: number): Tally {
  let kept = 0;
  for (let gram = 0; gram < occurrences.length; gram++) if (occurrences[gram] > pruned) kept++;
  return { tallies: countsOfCounts(counts), kept };
}

function countedOf(keys: Uint32Array, orders: Tally[]): Counted {
  let [low, high] = [keys[0], keys[0]];
  for (let row = 1; row < keys.length; row++) {
    low = Math.min(low, keys[row]);
    high = Math.max(high, keys[row]);
  }
  return { low, high, orders };
}

export async function count(batch: RecordBatch, task: Task<Counting>): Promise<void> {
  const { tokenizer, order, normalize, parts } = task.params;
  const texts = normalised(textColumn(batch, 'text'), normalize);
  const { sentences, skipped } = sentencesOf(texts, await loadTokenizer(tokenizer));
  task.count('tokens left out', 'unknown', skipped);
  const { windows, amounts } = windowsOf(sentences, order);
  const key = keysFor(windows[order - 2], windows[order - 3]);
  sendByKey(batchOf({ key, ...wordColumns(windows), amounts }), parts, task);
}

/** A partition has all that there is to count of its longer n-grams, but only a share of some bigrams. */
export function countLonger(batch: RecordBatch, task: Task<Shape>): void {
  const { ids, prune } = task.params;
  const levels = levelsOf(windowsIn(batch), numberColumn(batch, 'amounts'), ids);
  const key = keysFor(levels[0].words);
  task.send(levelsBatch(levels), 'levels');
  task.send(batchOf({ key, ...levels[0] }), 'bigrams');
  task.summarise(
    countedOf(
      key,
      levels.slice(1).map((level, at) => tallyOf(level, prune[at + 2])),
    ),
  );
}

export function countBigrams(batch: RecordBatch, task: Task<Shape>): void {
  const { ids, prune } = task.params;
  const bigrams = mergeBigrams(levelIn(batch), ids);
  const { suffixes, occurrences } = bigrams;
  task.send(batchOf({ ...bigrams }), 'bigrams');
  task.send(batchOf({ counts: sumsBy(suffixes, ids), occurrences: sumsBy(suffixes, ids, occurrences) }), 'unigrams');
  task.summarise(countedOf(numberColumn(batch, 'key'), [tallyOf(bigrams, prune[1])]));
}
