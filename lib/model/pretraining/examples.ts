import type { RecordBatch } from 'apache-arrow';
import { sum } from '../../algorithms/collections.js';
import { Random } from '../../algorithms/random.js';
import { listColumn, rowOf, textColumn } from '../../arrow/columns.js';
import { drawMasks, type MaskSettings, type Vocabulary } from '../../text/masking.js';

/** The masked sequences that a run trains on, with one shard in memory at a time. */

export interface LazyShard {
  readonly rows: number;
  read(): RecordBatch;
}

export interface Corpus {
  readonly train: readonly LazyShard[];
  readonly validation: readonly LazyShard[];
  readonly vocabulary: Vocabulary;
  readonly mask: MaskSettings;
  /** No sequence is longer. */
  readonly length: number;
}

export interface Example {
  readonly ids: Int32Array;
  readonly positions: ArrayLike<number>;
  readonly replacements: ArrayLike<number>;
}

/** Shards are shuffled, so the first ones give the frequencies of all. */
const MOST_COUNTED_TOKENS = 50_000_000;

function* storedExamples(batch: RecordBatch, rows: Iterable<number>): Generator<Example> {
  const [ids, positions, replacements] = ['ids', 'positions', 'replacements'].map((name) => listColumn(batch, name));
  for (const row of rows) {
    yield { ids: rowOf(ids, row), positions: rowOf(positions, row), replacements: rowOf(replacements, row) };
  }
}

function* redrawnExamples(
  batch: RecordBatch,
  rows: Iterable<number>,
  epoch: number,
  corpus: Corpus,
): Generator<Example> {
  const names = textColumn(batch, 'id');
  const sequences = listColumn(batch, 'ids');
  const random = new Random();
  for (const row of rows) {
    const ids = rowOf(sequences, row);
    yield { ids, ...drawMasks({ id: rowOf(names, row), ids }, epoch, corpus.mask, corpus.vocabulary, random) };
  }
}

function shuffledRange(count: number, random: Random): Uint32Array {
  return random.shuffle(Uint32Array.from({ length: count }, (_, index) => index));
}

/**
 * Epoch after epoch without end, from the example numbered `start`. Each epoch has its own order of shards, and of
 * rows within them. The order follows from the seed alone, so a resumed run skips ahead without reading.
 * Threads share the work by each wanting other examples, by their number.
 */
export function* trainingExamples(
  corpus: Corpus,
  seed: number,
  start: number,
  isWanted: (example: number) => boolean = () => true,
): Generator<Example, never> {
  const epochSize = sum(corpus.train, ({ rows }) => rows);
  let skipped = start % epochSize;
  let next = start;
  for (let epoch = Math.floor(start / epochSize); ; epoch++) {
    for (const index of shuffledRange(corpus.train.length, new Random(seed, epoch))) {
      const shard = corpus.train[index];
      if (skipped < shard.rows) {
        const rows = shuffledRange(shard.rows, new Random(seed, epoch, index))
          .subarray(skipped)
          .filter(() => isWanted(next++));
        if (rows.length > 0)
          yield* epoch === 0 ? storedExamples(shard.read(), rows) : redrawnExamples(shard.read(), rows, epoch, corpus);
      }
      skipped = Math.max(0, skipped - shard.rows);
    }
  }
}

/** The first validation sequences, with their stored masks, so that every evaluation is of the same task. */
export function validationExamples(corpus: Corpus, most: number): Example[] {
  const examples: Example[] = [];
  for (const shard of corpus.validation) {
    const rows = Array.from({ length: Math.min(shard.rows, most - examples.length) }, (_, row) => row);
    if (rows.length > 0) for (const example of storedExamples(shard.read(), rows)) examples.push(example);
  }
  return examples;
}

/** How often each piece occurs in training. Special tokens are never predicted, and count for nothing. */
export function countPieces({ train, vocabulary }: Corpus): Float64Array {
  const counts = new Float64Array(vocabulary.size);
  let counted = 0;
  for (const shard of train) {
    if (counted >= MOST_COUNTED_TOKENS) break;
    const { values, offsets } = listColumn(shard.read(), 'ids');
    const ids = values.subarray(offsets[0], offsets[offsets.length - 1]);
    for (let at = 0; at < ids.length; at++) counts[ids[at]]++;
    counted += ids.length;
  }
  return counts.map((count, id) => (vocabulary.isSpecial[id] ? 0 : count));
}

/** In nats: the loss of a model that knows only how frequent each piece is. */
export function entropyOf(counts: Float64Array): number {
  const total = sum(counts, (count) => count);
  return sum(counts, (count) => (count === 0 ? 0 : (-count / total) * Math.log(count / total)));
}
