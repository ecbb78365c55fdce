import { NumberBuilder } from '../../arrow/builders.js';
import { extendCheck, extendHash } from './hash.js';

/**
 * A backoff model in memory, scored as KenLM does. Like its probing tables, these know an n-gram by a 64-bit hash, at
 * 24 bytes each. A sentence is scored one order at a time, so that lookups do not wait on one another for memory.
 */

const SLOTS_PER_NGRAM = 1.5;
/** A slot holds two hashes, a probability and a backoff. */
const SLOT_LENGTH = 4;
const CHECK = 1;
const PROBABILITY = 2;
const BACKOFF = 3;
const TWO_TO_32 = 2 ** 32;

/** The most n-grams of one order that a typed array can hold. */
export const MOST_NGRAMS = 700_000_000;

class Table {
  readonly keys: Int32Array;
  readonly values: Float32Array;
  readonly #slotsPerHash: number;

  constructor(ngrams: number) {
    const slots = Math.ceil(SLOTS_PER_NGRAM * ngrams) + 1;
    this.keys = new Int32Array(SLOT_LENGTH * slots);
    this.values = new Float32Array(this.keys.buffer);
    this.#slotsPerHash = slots / TWO_TO_32;
  }

  home(hash: number): number {
    return SLOT_LENGTH * ((this.#slotsPerHash * (hash >>> 0)) | 0);
  }

  /** The n-gram's slot, or the free one where it would go. A stored check is odd, so 0 marks a free slot. */
  find(hash: number, check: number): number {
    const { keys } = this;
    let slot = this.home(hash);
    while (keys[slot + CHECK] !== 0 && (keys[slot] !== hash || keys[slot + CHECK] !== (check | 1))) {
      slot += SLOT_LENGTH;
      if (slot === keys.length) slot = 0;
    }
    return slot;
  }
}

/** How many lookups are started together. Their slots must stay in the processor's nearest cache. */
const LOOKAHEAD = 64;

/** Words are numbered from 0 as their unigrams are added. All values are base-10 logarithms. */
export class NgramModel {
  readonly #probabilities = new NumberBuilder(Float32Array);
  readonly #backoffs = new NumberBuilder(Float32Array);
  /** From order 2 up. */
  readonly #tables: Table[];

  /** The n-grams that were found in the last order, and may be contexts: where they end, their hashes and backoffs. */
  #ends = new Int32Array(0);
  #hashes = new Int32Array(0);
  #checks = new Int32Array(0);
  #contextBackoffs = new Float32Array(0);
  #scores = new Float64Array(0);
  /** Never read: it only keeps the compiler from removing the loads that warm the cache. */
  protected warmth = 0;

  constructor(counts: readonly number[]) {
    this.#tables = counts.slice(1).map((ngrams) => new Table(ngrams));
  }

  addWord(probability: number, backoff: number): number {
    this.#probabilities.push(probability);
    this.#backoffs.push(backoff);
    return this.#probabilities.length - 1;
  }

  /** Adds the first `order` of `words`, unless the model lacks their context. */
  addGram(words: Int32Array, order: number, probability: number, backoff: number): boolean {
    let hash = 0;
    let check = 0;
    for (let place = 0; place < order - 1; place++) {
      hash = extendHash(hash, words[place]);
      check = extendCheck(check, words[place]);
    }
    const contexts = order > 2 ? this.#tables[order - 3] : undefined;
    if (contexts && contexts.keys[contexts.find(hash, check) + CHECK] === 0) return false;
    hash = extendHash(hash, words[order - 1]);
    check = extendCheck(check, words[order - 1]);
    const table = this.#tables[order - 2];
    const slot = table.find(hash, check);
    table.keys[slot] = hash;
    table.keys[slot + CHECK] = check | 1;
    table.values[slot + PROBABILITY] = probability;
    table.values[slot + BACKOFF] = backoff;
    return true;
  }

  /** The probability of the first `length` words of a sentence, given the first, which is <s>. */
  score(words: Int32Array, length: number): number {
    if (length > this.#scores.length) this.#makeRoom(2 * length);
    const scores = this.#scores;
    for (let at = 0; at < length; at++) {
      scores[at] = this.#probabilities.values[words[at]];
      this.#ends[at] = at;
      this.#hashes[at] = extendHash(0, words[at]);
      this.#checks[at] = extendCheck(0, words[at]);
      this.#contextBackoffs[at] = this.#backoffs.values[words[at]];
    }
    let contexts = length;
    for (const table of this.#tables) {
      if (contexts > 0 && this.#ends[contexts - 1] === length - 1) contexts--;
      contexts = this.#extend(table, words, contexts);
    }
    let total = 0;
    for (let at = 1; at < length; at++) total += scores[at];
    return total;
  }

  /** Looks each context up with its next word. A find replaces the word's score, and a miss adds the backoff to it. */
  #extend(table: Table, words: Int32Array, contexts: number): number {
    const { keys, values } = table;
    const ends = this.#ends;
    const hashes = this.#hashes;
    const checks = this.#checks;
    const backoffs = this.#contextBackoffs;
    const scores = this.#scores;
    let found = 0;
    for (let first = 0; first < contexts; first += LOOKAHEAD) {
      const last = Math.min(contexts, first + LOOKAHEAD);
      let warmth = 0;
      for (let index = first; index < last; index++) {
        hashes[index] = extendHash(hashes[index], words[ends[index] + 1]);
        warmth |= keys[table.home(hashes[index])];
      }
      this.warmth = warmth & 1;
      for (let index = first; index < last; index++) {
        const at = ends[index] + 1;
        const check = extendCheck(checks[index], words[at]);
        const slot = table.find(hashes[index], check);
        if (keys[slot + CHECK] === 0) {
          scores[at] += backoffs[index];
          continue;
        }
        scores[at] = values[slot + PROBABILITY];
        ends[found] = at;
        hashes[found] = hashes[index];
        checks[found] = check;
        backoffs[found++] = values[slot + BACKOFF];
      }
    }
    return found;
  }

  #makeRoom(words: number): void {
    this.#ends = new Int32Array(words);
    this.#hashes = new Int32Array(words);
    this.#checks = new Int32Array(words);
    this.#contextBackoffs = new Float32Array(words);
    this.#scores = new Float64Array(words);
  }
}
