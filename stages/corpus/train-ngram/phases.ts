import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import type { FileRef, Shard } from '../../../engine/task/values.js';
import { batchFromRows, makeBatch } from '../../../lib/arrow/batches.js';
import { rowOf, textColumn } from '../../../lib/arrow/columns.js';
import { arpaHeader, arpaLines, END_LINE, sectionLine } from '../../../lib/formats/arpa.js';
import { countGrams, MARKERS, sentencesOf, wordsOf } from '../../../lib/text/ngram/count.js';
import { mergeGrams } from '../../../lib/text/ngram/grams.js';
import * as kneserNey from '../../../lib/text/ngram/kneser-ney.js';
import { type Normalisation, normalised } from '../../../lib/text/ngram/normalise.js';
import { loadTokenizer } from '../../../lib/text/tokenizer/index.js';
import { arpaText, ngramOrders } from '../../../schemas/text-models.js';
import { countsBatch, countsIn, factsBatch, factsIn } from './rows.js';

export type Counting = { tokenizer: FileRef; order: number; normalize: Normalisation };

/** Sends the counts that come from the text itself, on a channel for each order. */
export async function count(batch: RecordBatch, task: Task<Counting>): Promise<void> {
  const { tokenizer, order: highest, normalize } = task.params;
  const texts = normalised(textColumn(batch, 'text'), normalize);
  const { sentences, skipped } = sentencesOf(texts, await loadTokenizer(tokenizer));
  task.count('tokens left out', 'unknown', skipped);
  for (let order = 2; order <= highest; order++) {
    task.send(countsBatch(countGrams(sentences, order, order === highest)), String(order));
  }
}

/** Sums the counts of a partition. Each of its n-grams then counts once for the shorter one that it ends with. */
export function merge(batch: RecordBatch, task: Task): void {
  const { grams, counts } = countsIn(batch);
  const merged = mergeGrams(grams, counts);
  task.send(countsBatch(merged), 'merged');
  task.send(countsBatch(mergeGrams(merged.grams.slice(1))), 'shorter');
  task.summarise(kneserNey.countsOfCounts(merged.counts));
}

function discountsFor(order: number, tallies: readonly number[], task: Task): kneserNey.Discounts {
  const discounts = kneserNey.estimateDiscounts(tallies);
  if (!discounts)
    task.warn(`the text is too small or too repetitive to estimate discounts for ${order}-grams: fixed ones are used`);
  return discounts ?? kneserNey.FALLBACK_DISCOUNTS;
}

export function discount(batch: RecordBatch, task: Task<{ tallies: number[] }>): void {
  const counted = countsIn(batch);
  const discounts = discountsFor(counted.grams.length, task.params.tallies, task);
  for (const facts of kneserNey.discount(counted, discounts)) task.send(factsBatch(facts));
}

export async function unigrams(batches: Iterable<RecordBatch>, task: Task<{ tokenizer: FileRef }>): Promise<void> {
  const sums = new Float64Array(MARKERS.length + (await loadTokenizer(task.params.tokenizer)).size);
  for (const batch of batches) {
    const { grams, counts } = countsIn(batch);
    for (let row = 0; row < counts.length; row++) sums[grams[0][row]] += counts[row];
  }
  const facts = kneserNey.unigramProbabilities(sums, discountsFor(1, kneserNey.countsOfCounts(sums), task));
  task.send(factsBatch(facts));
}

/** Sends a partition's lines of the ARPA file, and the probabilities of the next order. */
export async function interpolate(
  batch: RecordBatch,
  task: Task<{ tokenizer: FileRef; isHighest: boolean }>,
): Promise<void> {
  const { tokenizer, isHighest } = task.params;
  const { entries, longer } = kneserNey.interpolate(factsIn(batch));
  const words = wordsOf(await loadTokenizer(tokenizer));
  const text = arpaLines(isHighest ? { ...entries, backoffs: undefined } : entries, words);
  task.send(makeBatch(arpaText, { text }), 'lines');
  task.send(factsBatch(longer), 'longer');
  task.summarise(entries.probabilities.length);
}

export type Section = { ngrams: number; lines: Shard[] };

export async function write(_: Iterable<RecordBatch>, task: Task<{ sections: Section[] }>): Promise<RecordBatch> {
  const { sections } = task.params;
  function* content(): Generator<string | Uint8Array> {
    yield arpaHeader(sections.map(({ ngrams }) => ngrams));
    for (const [index, { lines }] of sections.entries()) {
      yield `\n${sectionLine(index + 1)}\n`;
      for (const part of lines) yield rowOf(textColumn(task.read(part), 'text'), 0);
    }
    yield `\n${END_LINE}\n`;
  }
  await pipeline(content, createWriteStream(task.file('model.arpa')));
  return batchFromRows(
    ngramOrders,
    sections.map(({ ngrams }, index) => ({ order: index + 1, ngrams })),
  );
}
