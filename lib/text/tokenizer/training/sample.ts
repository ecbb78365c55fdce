import { Random } from '../../../algorithms/random.js';
import { NumberBuilder, TextBuilder } from '../../../arrow/builders.js';
import { rowOf, type TextColumn } from '../../../arrow/columns.js';
import { lineEnd } from '../../lines.js';
import { distinctIds } from '../../sampling.js';
import { WordTable } from '../word-table.js';

/** The training text: lines drawn at random from shards drawn at random, kept only as counts of words. */

/** The shards that are read hold this many times the sample, which spreads it over many sources. */
const SPREAD = 32;

/** The shards to read, in their own order, and the share of their lines that makes about `size` bytes. */
export function planSample<Shard extends { bytes: number }>(
  shards: readonly Shard[],
  size: number,
  seed: number,
): { drawn: Shard[]; share: number } {
  const chosen = new Set<number>();
  let bytes = 0;
  for (const index of new Random(seed).shuffle([...shards.keys()])) {
    if (bytes >= SPREAD * size) break;
    chosen.add(index);
    bytes += shards[index].bytes;
  }

  return { drawn: shards.filter((_, index) => chosen.has(index)), share: Math.min(1, size / bytes) };
}

export interface WordCounts {
  readonly word: TextColumn;
  readonly count: Int32Array;
}

export function countSampledWords(ids: TextColumn, texts: TextColumn, share: number, seed: number): WordCounts {
  const { values, offsets } = texts;
  const table = new WordTable();
  const random = new Random();
  for (const [row, id] of distinctIds(ids, (at) => rowOf(texts, at)).entries()) {
    random.reseed(seed, id);
    for (let start = offsets[row]; start < offsets[row + 1]; ) {
      const end = lineEnd(values, start, offsets[row + 1]);
      if (random.float() < share) table.tally(values, start, end, 1);
      start = end + 1;
    }
  }
  const words = new TextBuilder();
  const counts = new NumberBuilder(Int32Array);
  table.forEach((bytes, start, end, count) => {
    words.addRow(bytes.subarray(start, end));
    counts.push(count);
  });
  return { word: words.toColumn(), count: counts.toArray() };
}
