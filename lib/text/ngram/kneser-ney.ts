import { MARKERS, START } from './count.js';
import type { Level } from './levels.js';

/**
 * Interpolated modified Kneser-Ney (Chen and Goodman, 1998), as lmplz estimates it (Heafield et al., 2013) with
 * --discount_fallback:
 *
 *   p(word | context) = share(context, word) + weight(context) × p(word | context less its first word)
 *
 * The share is the discounted count over the context's total, and the weight, which is also the context's backoff, is
 * what the discounts and pruning freed. Unigrams rest on the uniform distribution, which is all that <unk> gets.
 */

/** What is taken from a count of 0, 1, 2, and 3 or more. */
export type Discounts = readonly number[];
export const FALLBACK_DISCOUNTS: Discounts = [0, 0.5, 1, 1.5];
const HIGHEST_TALLIED = 4;
const FREED = 1;

export interface Smoothing {
  readonly discounts: Discounts;
  /** An n-gram that occurs no more often than this is left out. */
  readonly pruned: number;
}

type Counts = Uint32Array | Float64Array;

/** How many n-grams have each count from 0 to 4. */
export function countsOfCounts(counts: Counts): number[] {
  const tallies = new Float64Array(HIGHEST_TALLIED + 2);
  for (let row = 0; row < counts.length; row++) tallies[Math.min(counts[row], HIGHEST_TALLIED + 1)]++;
  return [...tallies.subarray(0, -1)];
}

/** Chen and Goodman's estimate, or nothing if the text is too small or too regular to give one. */
export function estimateDiscounts(tallies: readonly number[]): Discounts | undefined {
  const ratio = tallies[1] / (tallies[1] + 2 * tallies[2]);
  const discounts = [
    0,
    ...[1, 2, 3].map((count) => count - ((count + 1) * ratio * tallies[count + 1]) / tallies[count]),
  ];
  // A discount of 0 could leave a context with no weight for the words that never followed it.
  return discounts.every((discount, count) => count === 0 || (discount > 0 && discount <= count))
    ? discounts
    : undefined;
}

export interface Estimates {
  /** For each n-gram. That of one which is left out is 0. */
  readonly probabilities: Float32Array;
  /** For each context. That of one whose n-grams are all left out is 1. */
  readonly weights: Float32Array;
}

/** From n-grams that include every one with their contexts. `lower` has the probability of each suffix. */
export function interpolate(
  { suffixes, counts, occurrences }: Pick<Level, 'suffixes'> & { counts: Counts; occurrences: Counts },
  contextOf: Uint32Array,
  contexts: number,
  lower: Float32Array,
  { discounts, pruned }: Smoothing,
): Estimates {
  const taken = Float64Array.from(discounts);
  // A context's total and what was freed of it lie side by side, so that one read from memory brings both.
  const sums = new Float64Array(2 * contexts);
  for (let row = 0; row < counts.length; row++) {
    const at = 2 * contextOf[row];
    const count = counts[row];
    sums[at] += count;
    sums[at + FREED] += occurrences[row] > pruned ? taken[Math.min(3, count)] : count;
  }
  const probabilities = new Float32Array(counts.length);
  for (let row = 0; row < counts.length; row++) {
    if (occurrences[row] <= pruned) continue;
    const at = 2 * contextOf[row];
    const kept = counts[row] - taken[Math.min(3, counts[row])];
    probabilities[row] = (kept + sums[at + FREED] * lower[suffixes[row]]) / sums[at];
  }
  const weights = new Float32Array(contexts);
  for (let context = 0; context < contexts; context++)
    weights[context] = sums[2 * context + FREED] / sums[2 * context] || 1;
  return { probabilities, weights };
}

/** From the counts of every id: the probabilities of the markers, and of the words that stay. */
export function unigramProbabilities(counts: Float64Array, seen: Float64Array, smoothing: Smoothing): Float32Array {
  const occurrences = seen.slice().fill(Number.POSITIVE_INFINITY, 0, MARKERS.length);
  // <s> is never predicted, so it takes no part of the uniform distribution.
  const uniform = 1 / (occurrences.filter((times) => times > smoothing.pruned).length - 1);
  const zeros = new Uint32Array(counts.length);
  const level = { suffixes: zeros, counts, occurrences };
  return interpolate(level, zeros, 1, Float32Array.of(uniform), smoothing).probabilities.with(START, 1);
}
