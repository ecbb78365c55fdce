import { sortedOrder } from '../../../algorithms/sorting.js';
import { DataError } from '../../../messages/errors.js';
import { formatCount } from '../../../messages/units.js';
import { CharacterMap, nfkcCharacterMap } from '../character-map.js';
import type { UnigramParts } from '../description.js';
import type { ScoredPiece } from '../unigram.js';
import { Lattice } from './lattice.js';
import type { WordCounts } from './sample.js';
import { findSeeds, type Seeds } from './seeds.js';
import { findSpans, LONGEST_SPAN, type Spans } from './spans.js';

/**
 * Unigram training (Kudo, 2018) with SentencePiece's defaults: from a million seeds, each round takes two steps of
 * expectation-maximisation, then drops the quarter of the pieces whose loss costs the least likelihood.
 * SentencePiece stops 10% above the size and cuts the rest by probability. Here the last cut is by loss too.
 */

const MOST_SEEDS = 1_000_000;
const STEPS_PER_ROUND = 2;
const KEPT_SHARE = 0.75;
const LEAST_EXPECTED_COUNT = 0.5;
/** Keeps the probability of the longest span above the smallest double. */
const LEAST_PROBABILITY = 1e-10;

/** As in RoBERTa, these come first and <mask> comes last. */
const FIRST_TOKENS = ['<s>', '<pad>', '</s>', '<unk>'];
const SPECIAL_COUNT = FIRST_TOKENS.length + 1;

/** By its recurrence up to 7, then by its asymptotic series. */
function digamma(argument: number): number {
  let result = 0;
  let x = argument;
  for (; x < 7; x++) result -= 1 / x;
  const inverseSquare = 1 / (x * x);
  return result + Math.log(x) - 0.5 / x - inverseSquare * (1 / 12 - inverseSquare * (1 / 120 - inverseSquare / 252));
}

function total(values: Float64Array): number {
  return values.reduce((sum, value) => sum + value, 0);
}

/** Places from the highest value to the lowest. Single precision is enough, and lets a radix sort do it. */
function ranking(values: Float64Array): Int32Array {
  const bits = new Uint32Array(Float32Array.from(values).buffer);
  return sortedOrder(bits.map((value) => (value >>> 31 ? value : value ^ 0x7fffffff)));
}

/** The candidates still in the running. Single characters always stay. */
class Candidates {
  readonly #lattice: Lattice;
  #lengths: Uint8Array;
  #examples: Int32Array;
  #probabilities: Float64Array;

  constructor(
    private readonly spans: Spans,
    seeds: Seeds,
  ) {
    this.#lattice = new Lattice(spans, seeds);
    this.#lengths = seeds.lengths;
    this.#examples = seeds.examples;
    const covered = seeds.counts.map((count, piece) => count * seeds.lengths[piece]);
    const allCovered = total(covered);
    this.#probabilities = covered.map((characters) => Math.max(LEAST_PROBABILITY, characters / allCovered));
  }

  get size(): number {
    return this.#lengths.length;
  }

  keepLikeliest(size: number): void {
    this.#keepBest(this.#probabilities, size);
  }

  /** One step of expectation-maximisation. It drops the pieces that are hardly expected, down to `leastSize`. */
  estimate(leastSize: number): void {
    const expected = this.#lattice.expectedCounts(this.#probabilities);
    // The digamma function makes this a Bayesian estimate, which holds rare pieces down.
    const scale = digamma(total(expected));
    this.#probabilities = expected.map((count) =>
      Math.max(LEAST_PROBABILITY, Math.exp(digamma(Math.max(LEAST_EXPECTED_COUNT, count)) - scale)),
    );
    const useful = expected.filter((count, piece) => count >= LEAST_EXPECTED_COUNT || this.#lengths[piece] === 1);
    this.#keepBest(expected, Math.max(leastSize, useful.length));
  }

  /** Keeps the pieces whose replacement by their best cut into other pieces would cost the most likelihood. */
  prune(size: number): void {
    const counts = this.#lattice.bestCounts(this.#probabilities);
    const tokens = total(counts);
    const path = new Int32Array(LONGEST_SPAN);
    const losses = counts.map((count, piece) => {
      const length = this.#lengths[piece];
      if (count === 0 || length === 1) return -Infinity;
      const parts = this.#lattice.bestPath(this.#examples[piece], length, length - 1, this.#probabilities, path);
      const tokensWithout = tokens + count * (parts - 1);
      let loss = Math.log(count / tokens);
      for (let part = 0; part < parts; part++) loss -= Math.log((counts[path[part]] + count) / tokensWithout);
      return count * loss;
    });
    this.#keepBest(losses, size);
  }

  /** Likeliest first, with natural logarithms in single precision as scores. */
  toPieces(): ScoredPiece[] {
    const { alphabet, characters } = this.spans;
    return Array.from(ranking(this.#probabilities), (piece) => {
      const example = characters.subarray(this.#examples[piece], this.#examples[piece] + this.#lengths[piece]);
      const text = Array.from(example, (character) => alphabet[character]).join('');
      return [text, Math.fround(Math.log(this.#probabilities[piece]))];
    });
  }

  #keepBest(values: Float64Array, size: number): void {
    if (size >= this.size) return;
    const numbers = new Int32Array(this.size).fill(-1);
    const best = ranking(values.map((value, piece) => (this.#lengths[piece] === 1 ? Infinity : value)));
    const kept = best.subarray(0, size).sort();
    for (let number = 0; number < size; number++) numbers[kept[number]] = number;
    this.#lattice.renumber(numbers);
    const isKept = (_: number, piece: number): boolean => numbers[piece] >= 0;
    this.#lengths = this.#lengths.filter(isKept);
    this.#examples = this.#examples.filter(isKept);
    this.#probabilities = this.#probabilities.filter(isKept);
  }
}

function checkSize(spans: Spans, candidates: number, wanted: number): void {
  const [asked, least, most] = [wanted, spans.alphabet.length, candidates].map((count) =>
    formatCount(count + SPECIAL_COUNT),
  );
  if (candidates === 0) throw new DataError('there is no text to train a tokenizer on');
  if (wanted > candidates) {
    throw new DataError(
      `the text is too small for ${asked} pieces: it gives ${most} at most. Lower "pieces" or set "allow-fewer"`,
    );
  }
  if (wanted < spans.alphabet.length) {
    throw new DataError(
      `${asked} pieces are too few: characters and special tokens take ${least}. Raise "pieces" or lower "coverage"`,
    );
  }
}

export type TrainingSettings = {
  /** Special tokens included. */
  readonly size: number;
  readonly coverage: number;
  /** Whether a small text gives a smaller vocabulary, rather than an error. */
  readonly allowsFewer?: boolean;
};

export function trainUnigram(samples: Iterable<WordCounts>, settings: TrainingSettings): UnigramParts {
  const characterMap = nfkcCharacterMap();
  const spans = findSpans(samples, new CharacterMap(characterMap), settings.coverage);
  const candidates = new Candidates(spans, findSeeds(spans));
  const wanted = Math.min(settings.size - SPECIAL_COUNT, settings.allowsFewer ? candidates.size : Infinity);
  checkSize(spans, candidates.size, wanted);
  candidates.keepLikeliest(Math.max(MOST_SEEDS, wanted));
  for (;;) {
    for (let step = 0; step < STEPS_PER_ROUND; step++) candidates.estimate(wanted);
    if (candidates.size === wanted) break;
    candidates.prune(Math.max(wanted, Math.floor(KEPT_SHARE * candidates.size)));
  }
  const special = (token: string): ScoredPiece => [token, 0];
  return {
    pieces: [...FIRST_TOKENS.map(special), ...candidates.toPieces(), special('<mask>')],
    unk: FIRST_TOKENS.indexOf('<unk>'),
    specialIds: [...FIRST_TOKENS.keys(), wanted + SPECIAL_COUNT - 1],
    characterMap,
  };
}
