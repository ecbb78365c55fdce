import { sum } from '../../algorithms/collections.js';

/** CCNet's buckets (cc_net, perplexity.py): head below the first cut-off, middle below the second, then tail. */

export const BUCKETS = ['head', 'middle', 'tail'] as const;
export type Bucket = (typeof BUCKETS)[number];

export function bucketOf(perplexity: number, [first, second]: readonly number[]): Bucket {
  if (perplexity < first) return 'head';
  return perplexity < second ? 'middle' : 'tail';
}

/**
 * For each percentile, the value that has that share of all values before it. Perplexities have one decimal, so they
 * are counted by value, and memory does not follow the number of documents. NaN stands for a document with no score.
 */
export function cutoffsAt(percentiles: readonly number[], batches: Iterable<Float64Array>): number[] {
  const counts = new Map<number, number>();
  for (const values of batches) {
    for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  counts.delete(Number.NaN);
  const total = sum([...counts.values()], (count) => count);
  const ascending = Float64Array.from(counts.keys()).sort();
  return percentiles.map((percentile) => {
    let before = Math.floor((percentile * total) / 100);
    const cutoff = ascending.find((value) => {
      before -= counts.get(value) as number;
      return before < 0;
    });
    return Math.min(cutoff ?? Infinity, Number.MAX_VALUE);
  });
}
