import { NumberBuilder } from '../../arrow/builders.js';
import type { Ragged } from '../../arrow/columns.js';
import { extendCheck, extendHash } from './hash.js';

/**
 * A backoff model in memory, scored as KenLM does. Like its probing tables, these know an n-gram by a 64-bit hash, at
 * 24 bytes each. Sentences are scored together, one order at a time, so that many lookups wait for memory at once.
 */

const SLOTS_PER_NGRAM = 1.5;
/** A slot holds two hashes, a probability and a backoff. */
const SLOT_LENGTH = 4;
const CHECK = 1;
const PROBABILITY = 2;
const BACKOFF = 3;
/** Room for the last run of slots to spill into. A run this long has no chance of forming. */
const SPARE_SLOTS = 4096;
const TWO_TO_32 = 2 ** 32;

/** The most n-grams of one order that a typed array can hold. */
export const MOST_NGRAMS = 700_000_000;

/** Open addressing with the n-grams in order of their hashes, so that a search for an absent one stops early. */
class Table {
  readonly keys: Int32Array;
  readonly values: Float32Array;
  readonly #slotsPerHash: number;

  constructor(ngrams: number) {
    const slots = Math.ceil(SLOTS_PER_NGRAM * ngrams);
    this.keys = new Int32Array(SLOT_LENGTH * (slots + SPARE_SLOTS));
    this.values = new Float32Array(this.keys.buffer);
    this.#slotsPerHash = slots / TWO_TO_32;
  }

  home(hash: number): number {
    return SLOT_LENGTH * ((this.#slotsPerHash * (hash + TWO_TO_32 / 2)) | 0);
  }

  /** The n-gram's slot, or -1. */
  find(hash: number, check: number): number {
    const { keys } = this;
    for (let slot = this.home(hash); keys[slot + CHECK] !== 0 && keys[slot] <= hash; slot += SLOT_LENGTH) {
      if (keys[slot + CHECK] === check && keys[slot] === hash) return slot;
    }
    return -1;
  }

  add(hash: number, check: number, probability: number, backoff: number): void {
    const { keys, values } = this;
    const home = this.home(hash);
    let slot = home;
    while (keys[slot + CHECK]) slot += SLOT_LENGTH;
    for (; slot > home && keys[slot - SLOT_LENGTH] > hash; slot -= SLOT_LENGTH) {
      for (let field = slot; field < slot + SLOT_LENGTH; field++) keys[field] = keys[field - SLOT_LENGTH];
    }
    keys[slot] = hash;
    keys[slot + CHECK] = check;
    values[slot + PROBABILITY] = probability;
    values[slot + BACKOFF] = backoff;
  }
}

/** How many lookups are started together. */
const LOOKAHEAD = 128;

/** Words are numbered from 0 as their unigrams are added. All values are base-10 logarithms. */
export class NgramModel {
  readonly #probabilities = new NumberBuilder(Float32Array);
  readonly #backoffs = new NumberBuilder(Float32Array);
  /** From order 2 up. */
  readonly #tables: Table[];

  /** A slot for each word: its score so far, and the hashes and backoff of the n-gram that starts there, if it is known. */
  #keys = new Int32Array(0);
  #values = new Float32Array(0);
  #starts = new Int32Array(0);
  readonly #homes = new Int32Array(LOOKAHEAD);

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
    if (order > 2 && this.#tables[order - 3].find(hash, check) < 0) return false;
    const word = words[order - 1];
    this.#tables[order - 2].add(extendHash(hash, word), extendCheck(check, word), probability, backoff);
    return true;
  }

  /** The probability of each sentence, given its first word, which is <s>. */
  score(sentences: Ragged<Int32Array>): Float64Array {
    this.#begin(sentences.values);
    for (let order = 2; order <= this.#tables.length + 1; order++) this.#lookUp(this.#extend(sentences, order), order);
    return this.#totals(sentences.offsets);
  }

  #begin(words: Int32Array): void {
    if (words.length > this.#starts.length) this.#makeRoom(2 * words.length);
    const keys = this.#keys;
    const values = this.#values;
    const probabilities = this.#probabilities.values;
    const backoffs = this.#backoffs.values;
    for (let at = 0, slot = 0; at < words.length; at++, slot += SLOT_LENGTH) {
      keys[slot] = extendHash(0, words[at]);
      keys[slot + CHECK] = extendCheck(0, words[at]);
      values[slot + PROBABILITY] = probabilities[words[at]];
      values[slot + BACKOFF] = backoffs[words[at]];
    }
  }

  #totals(offsets: Int32Array): Float64Array {
    const values = this.#values;
    const totals = new Float64Array(offsets.length - 1);
    for (let sentence = 0; sentence < totals.length; sentence++) {
      let total = 0;
      for (let at = offsets[sentence] + 1; at < offsets[sentence + 1]; at++)
        total += values[SLOT_LENGTH * at + PROBABILITY];
      totals[sentence] = total;
    }
    return totals;
  }

  /** Adds the next word to each known n-gram of the order below. Gives their slots. */
  #extend({ values: words, offsets }: Ragged<Int32Array>, order: number): Int32Array {
    const keys = this.#keys;
    const starts = this.#starts;
    let count = 0;
    for (let sentence = 0; sentence < offsets.length - 1; sentence++) {
      for (let at = offsets[sentence]; at + order <= offsets[sentence + 1]; at++) {
        const slot = SLOT_LENGTH * at;
        if (keys[slot + CHECK] === 0) continue;
        keys[slot] = extendHash(keys[slot], words[at + order - 1]);
        keys[slot + CHECK] = extendCheck(keys[slot + CHECK], words[at + order - 1]);
        starts[count++] = slot;
      }
    }
    return starts.subarray(0, count);
  }

  /** Brings the next lookups' slots into the cache. The loop that reads them is bare, so that its reads overlap. */
  #prefetch(table: Table, slots: Int32Array, first: number): void {
    const homes = this.#homes;
    const { keys } = table;
    const count = Math.min(LOOKAHEAD, slots.length - first);
    for (let index = 0; index < count; index++) homes[index] = table.home(this.#keys[slots[first + index]]);
    let read = 0;
    for (let index = 0; index < count; index++) read |= keys[homes[index]] | keys[homes[index] + 2 * SLOT_LENGTH];
    // Unless it is stored, the compiler removes the loop.
    homes[0] = read;
  }

  /** An n-gram that is found gives its last word a new score. One that is not adds its context's backoff to the old. */
  #lookUp(slots: Int32Array, order: number): void {
    const table = this.#tables[order - 2];
    const keys = this.#keys;
    const values = this.#values;
    const lastScore = SLOT_LENGTH * (order - 1) + PROBABILITY;
    for (let index = 0; index < slots.length; index++) {
      if (index % LOOKAHEAD === 0) this.#prefetch(table, slots, index);
      const slot = slots[index];
      const found = table.find(keys[slot], keys[slot + CHECK]);
      if (found < 0) {
        values[slot + lastScore] += values[slot + BACKOFF];
        keys[slot + CHECK] = 0;
      } else {
        values[slot + lastScore] = table.values[found + PROBABILITY];
        values[slot + BACKOFF] = table.values[found + BACKOFF];
      }
    }
  }

  #makeRoom(words: number): void {
    this.#keys = new Int32Array(SLOT_LENGTH * words);
    this.#values = new Float32Array(this.#keys.buffer);
    this.#starts = new Int32Array(words);
  }
}
