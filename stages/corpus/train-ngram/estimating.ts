import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { sendByKey } from '../../../engine/task/parts.js';
import type { Shard } from '../../../engine/task/values.js';
import { numberColumn } from '../../../lib/arrow/columns.js';
import { take } from '../../../lib/arrow/take.js';
import { entriesOf } from '../../../lib/text/ngram/entries.js';
import { type Grams, refine } from '../../../lib/text/ngram/grams.js';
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
  grams: Grams,
  values: Float32Array,
  kind: 'probability' | 'backoff',
  task: Task<Estimating>,
): void {
  const { hashes: key, checks, logarithms } = entriesOf(grams, values, kind);
  sendByKey(batchOf({ key, checks, logarithms }), task.params.parts[grams.length - 1], task, channelOf(grams.length));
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
  sendEntries(everyWord(ids), probabilities, 'probability', task);
  task.send(batchOf({ probabilities }), 'probabilities');
}

export function estimateBigrams(batch: RecordBatch, task: Task<Estimating & { unigrams: Shard }>): void {
  const { ids, tallies, unigrams } = task.params;
  const level = levelIn(batch);
  const lower = numberColumn<Float32Array>(task.read(unigrams), 'probabilities');
  const smoothing = smoothingFor(2, tallies[1], task);
  const { probabilities, weights } = kneserNey.interpolate(level, level.words, ids, lower, smoothing);
  sendEntries(spelt(level), probabilities, 'probability', task);
  sendEntries(everyWord(ids), weights, 'backoff', task);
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
    grams: spelt(bigrams),
    probabilities: probabilitiesAmong(bigrams, task.inbox as RecordBatch, ids),
    contextOf: bigrams.words,
    contexts: ids,
  };
  for (const level of levels) {
    const grams = spelt(level, below.grams);
    const { groupOf, firstRows } = refine(take(below.contextOf, level.suffixes), below.contexts, level.words);
    const smoothing = smoothingFor(grams.length, tallies[grams.length - 1], task);
    const { probabilities, weights } = kneserNey.interpolate(
      level,
      groupOf,
      firstRows.length,
      below.probabilities,
      smoothing,
    );
    const contexts = grams.slice(0, -1).map((words) => take(words, firstRows));
    sendEntries(grams, probabilities, 'probability', task);
    sendEntries(contexts, weights, 'backoff', task);
    below = { grams, probabilities, contextOf: groupOf, contexts: firstRows.length };
  }
}
