import { NumberBuilder } from '../../arrow/builders.js';
import type { ArpaEntries } from '../../formats/arpa.js';
import { MARKERS, START } from './count.js';
import { type CountedGrams, type Grams, groupGrams, takeGrams } from './grams.js';

/**
 * Interpolated modified Kneser-Ney (Chen and Goodman, 1998), as lmplz estimates it (Heafield et al., 2013) with
 * --discount_fallback and no pruning:
 *
 *   p(word | context) = share(context, word) + weight(context) × p(word | context less its first word)
 *
 * The share is the discounted count over the context's total, and the weight, which is also the context's backoff, is
 * what the discounts freed. Unigrams rest on the uniform distribution, which is all that <unk> gets.
 */

/** What is taken from a count of 0, 1, 2, and 3 or more. */
export type Discounts = readonly number[];
export const FALLBACK_DISCOUNTS: Discounts = [0, 0.5, 1, 1.5];
const HIGHEST_TALLIED = 4;

/** How many n-grams have each count from 0 to 4. */
export function countsOfCounts(counts: Float64Array): number[] {
  const tallies = new Array<number>(HIGHEST_TALLIED + 1).fill(0);
  for (let row = 0; row < counts.length; row++) if (counts[row] <= HIGHEST_TALLIED) tallies[counts[row]]++;
  return tallies;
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

/**
 * What is known of an n-gram, on its way to be joined with the rest. The subject is the first word of a longer n-gram
 * that ends with this one, whose probability is `share` + `weight` × this one's. Or it is PROBABILITY or BACKOFF, and
 * `share` is that value of this n-gram.
 */
export interface Facts {
  readonly grams: Grams;
  readonly subject: Uint32Array;
  readonly share: Float32Array;
  readonly weight: Float32Array;
}

const PROBABILITY = 0xffffffff;
const BACKOFF = 0xfffffffe;

function factsOf(grams: Grams, subject: number, values: Float32Array): Facts {
  return {
    grams,
    subject: new Uint32Array(values.length).fill(subject),
    share: values,
    weight: new Float32Array(values.length),
  };
}

function sharesAndWeights(
  counts: Float64Array,
  contextOf: Int32Array,
  contexts: number,
  discounts: Discounts,
): { shares: Float32Array; weights: Float32Array } {
  const totals = new Float64Array(contexts);
  const freed = new Float64Array(contexts);
  for (let row = 0; row < counts.length; row++) {
    totals[contextOf[row]] += counts[row];
    freed[contextOf[row]] += discounts[Math.min(3, counts[row])];
  }
  const shares = new Float32Array(counts.length);
  for (let row = 0; row < counts.length; row++) {
    shares[row] = (counts[row] - discounts[Math.min(3, counts[row])]) / totals[contextOf[row]];
  }
  return { shares, weights: Float32Array.from(freed, (amount, context) => amount / totals[context]) };
}

/** From n-grams that include every one with their contexts: the facts for the order below. */
export function discount({ grams, counts }: CountedGrams, discounts: Discounts): Facts[] {
  const contexts = grams.slice(0, -1);
  const { groupOf, firstRows } = groupGrams(contexts);
  const { shares, weights } = sharesAndWeights(counts, groupOf, firstRows.length, discounts);
  return [
    factsOf(takeGrams(contexts, firstRows), BACKOFF, weights),
    { grams: grams.slice(1), subject: grams[0], share: shares, weight: shares.map((_, row) => weights[groupOf[row]]) },
  ];
}

/** From a count for every id: the probabilities of the markers, and of the words that were seen. */
export function unigramProbabilities(counts: Float64Array, discounts: Discounts): Facts {
  const words = Uint32Array.from(counts.keys()).filter((word) => word < MARKERS.length || counts[word] > 0);
  const { shares, weights } = sharesAndWeights(counts, new Int32Array(counts.length), 1, discounts);
  // <s> is never predicted, so it takes no part of the uniform distribution.
  const uniform = 1 / (words.length - 1);
  const probabilities = Float32Array.from(words, (word) => (word === START ? 1 : shares[word] + weights[0] * uniform));
  return factsOf([words], PROBABILITY, probabilities);
}

/** From all the facts about some n-grams: their entries in the model, and the probabilities of the longer ones. */
export function interpolate({ grams, subject, share, weight }: Facts): { entries: ArpaEntries; longer: Facts } {
  const { groupOf, firstRows } = groupGrams(grams);
  const probabilities = new Float32Array(firstRows.length);
  const backoffs = new Float32Array(firstRows.length).fill(1);
  const longerRows = new NumberBuilder(Int32Array);
  for (let row = 0; row < subject.length; row++) {
    if (subject[row] === PROBABILITY) probabilities[groupOf[row]] = share[row];
    else if (subject[row] === BACKOFF) backoffs[groupOf[row]] = share[row];
    else longerRows.push(row);
  }
  const rows = longerRows.toArray();
  const longer = new Float32Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    longer[at] = share[rows[at]] + weight[rows[at]] * probabilities[groupOf[rows[at]]];
  }
  return {
    entries: { grams: takeGrams(grams, firstRows), probabilities, backoffs },
    longer: factsOf(takeGrams([subject, ...grams], rows), PROBABILITY, longer),
  };
}
