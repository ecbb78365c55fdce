import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { sendByKey } from '../../../engine/task/parts.js';
import type { Shard } from '../../../engine/task/values.js';
import { numberColumn } from '../../../lib/arrow/columns.js';
import { take } from '../../../lib/arrow/take.js';
import { entriesOf } from '../../../lib/text/ngram/entries.js';
import { type Grams, refine } from '../../../lib/text/ngram/grams.js';
import { extendKeys, type Keys, keysOf } from '../../../lib/text/ngram/hashes.js';
import * as kneserNey from '../../../lib/text/ngram/kneser-ney.js';
import { type Level, spelt } from '../../../lib/text/ngram/levels.js';
import { PairTable } from '../../../lib/text/ngram/pair-table.js';
import type { Shape } from './counting.js';
import { batchOf, levelIn, levelsIn } from './rows.js';

/** The phases that turn counts into probabilities and backoffs. */

/** For each order: how many n-grams have each count, and in how many parts its entries are sent. */
export type Estimating = Shape & { tallies: number[][]; parts: number[] };

export function channelOf(order: number): string {
  return `${order}/`;
}

function smoothingFor(order: number, tallies: readonly number[], task: Task<Shape>): kneserNey.Smoothing {
  const discounts = kneserNey.estimateDiscounts(tallies);
  if (!discounts)
    task.warn(`the text is too small or too repetitive to estimate discounts for ${order}-grams: fixed ones are used`);
  return { discounts: discounts ?? kneserNey.FALLBACK_DISCOUNTS, pruned: task.params.prune[order - 1] };
}

function sendEntries(
  order: number,
  keys: Keys,
  values: Float32Array,
  kind: 'probability' | 'backoff',
  task: Task<Estimating>,
): void {
  const { hashes: key, checks, logarithms } = entriesOf(keys, values, kind);
  sendByKey(batchOf({ key, checks, logarithms }), task.params.parts[order - 1], task, channelOf(order));
}

export function everyWord(ids: number): Grams {
  return [new Uint32Array(ids).map((_, id) => id)];
}

export function estimateUnigrams(batches: Iterable<RecordBatch>, task: Task<Estimating>): void {
  const { ids } = task.params;
  const sums = { counts: new Float64Array(ids), occurrences: new Float64Array(ids) };
  for (const batch of batches)
    for (const [name, sum] of Object.entries(sums))
      for (const [id, amount] of numberColumn<Uint32Array>(batch, name).entries()) sum[id] += amount;
  const smoothing = smoothingFor(1, kneserNey.countsOfCounts(sums.counts), task);
  const probabilities = kneserNey.unigramProbabilities(sums.counts, sums.occurrences, smoothing);
  sendEntries(1, keysOf(everyWord(ids)), probabilities, 'probability', task);
  task.send(batchOf({ probabilities }), 'probabilities');
}

export function estimateBigrams(batch: RecordBatch, task: Task<Estimating & { unigrams: Shard }>): void {
  const { ids, tallies, unigrams } = task.params;
  const level = levelIn(batch);
  const lower = numberColumn<Float32Array>(task.read(unigrams), 'probabilities');
  const smoothing = smoothingFor(2, tallies[1], task);
  const { probabilities, weights } = kneserNey.interpolate(level, level.words, ids, lower, smoothing);
  sendEntries(2, keysOf(spelt(level)), probabilities, 'probability', task);
  sendEntries(1, keysOf(everyWord(ids)), weights, 'backoff', task);
  task.send(batchOf({ words: level.words, suffixes: level.suffixes, probabilities }), 'probabilities');
}

/** The probability of each of a partition's bigrams, from a list that has them all, and others. */
function probabilitiesAmong(own: Level, list: RecordBatch, ids: number): Float32Array {
  const isOwn = new Uint8Array(ids);
  for (const word of own.words) isOwn[word] = 1;
  const [words, suffixes] = ['words', 'suffixes'].map((name) => numberColumn<Uint32Array>(list, name));
  const listed = numberColumn<Float32Array>(list, 'probabilities');
  const count = own.words.length;
  const rows = new PairTable(count);
  for (let row = 0; row < count; row++) rows.numberOf(own.words[row], own.suffixes[row], row);
  const probabilities = new Float32Array(count);
  for (let at = 0; at < listed.length; at++) {
    const row = isOwn[words[at]] ? rows.find(words[at], suffixes[at]) : -1;
    if (row >= 0) probabilities[row] = listed[at];
  }
  return probabilities;
}

export function estimateLonger(batch: RecordBatch, task: Task<Estimating>): void {
  const { ids, tallies } = task.params;
  const [bigrams, ...levels] = levelsIn(batch);
  let below = {
    lastWords: bigrams.suffixes,
    probabilities: probabilitiesAmong(bigrams, task.inbox as RecordBatch, ids),
    contextOf: bigrams.words,
    contexts: everyWord(ids),
  };
  for (const level of levels) {
    const order = below.contexts.length + 2;
    // An n-gram's context is its first word, then the context of its suffix.
    const shorter = take(below.contextOf, level.suffixes);
    const { groupOf, firstRows } = refine(shorter, below.contexts[0].length, level.words);
    const contexts = spelt({ words: take(level.words, firstRows), suffixes: take(shorter, firstRows) }, below.contexts);
    const smoothing = smoothingFor(order, tallies[order - 1], task);
    const { probabilities, weights } = kneserNey.interpolate(
      level,
      groupOf,
      firstRows.length,
      below.probabilities,
      smoothing,
    );
    const lastWords = take(below.lastWords, level.suffixes);
    const contextKeys = keysOf(contexts);
    sendEntries(order, extendKeys(contextKeys, groupOf, lastWords), probabilities, 'probability', task);
    sendEntries(order - 1, contextKeys, weights, 'backoff', task);
    below = { lastWords, probabilities, contextOf: groupOf, contexts };
  }
}
