import { NumberBuilder } from '../../arrow/builders.js';

/**
 * A hash table from words, as bytes, to a few integers each. One pass reads four bytes at a time, finds the space that
 * ends a word and hashes it. Entries lie in order of arrival, so the frequent words share a few pages of memory.
 */

export const SPACE = 0x20;
export const ABSENT = 0;

const FOUR_SPACES = 0x20202020;
const LOW_BITS = 0x01010101;
const HIGH_BITS = 0x80808080;
const HASH_FACTOR = 0x9e3779b1;
const FIRST_SLOTS = 1 << 12;

export class WordTable {
  /** For each word: its length, its bytes in fours, how many numbers it has, and those numbers. */
  readonly entries = new NumberBuilder(Int32Array);
  size = 0;
  /** Where the word that `find` last read ends. */
  wordEnd = 0;

  /** Pairs of a hash and where its entry starts, plus 1. */
  #slots = new Int32Array(2 * FIRST_SLOTS);
  #bytes: Uint8Array = new Uint8Array(0);
  #view: DataView = new DataView(new ArrayBuffer(0));
  #fours = new Int32Array(64);
  #length = 0;
  #hash = 0;
  #slot = 0;

  /** Reads the word at `start`, up to a space or `end`. Gives the place of its count of numbers, or ABSENT. */
  find(bytes: Uint8Array, start: number, end: number): number {
    if (bytes !== this.#bytes) {
      this.#bytes = bytes;
      this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    }
    if (end - start >= 4 * this.#fours.length) this.#fours = new Int32Array((end - start) >> 1);
    const view = this.#view;
    const fours = this.#fours;
    let count = 0;
    let hash = 0;
    let at = start;
    for (let taken = 4; taken === 4; at += taken) {
      let four = at + 4 <= end ? view.getInt32(at, true) : paddedWithSpaces(bytes, at, end);
      const zeroAtSpaces = four ^ FOUR_SPACES;
      const spaces = (zeroAtSpaces - LOW_BITS) & ~zeroAtSpaces & HIGH_BITS;
      if (spaces !== 0) {
        taken = (31 - Math.clz32(spaces & -spaces)) >> 3;
        four &= (1 << (8 * taken)) - 1;
      }
      fours[count++] = four;
      hash = Math.imul(hash ^ four, HASH_FACTOR);
      hash ^= hash >>> 15;
    }
    this.wordEnd = at;

    const slots = this.#slots;
    const entries = this.entries.values;
    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      const key = slots[slot + 1];
      if (slots[slot] !== hash || entries[key - 1] !== at - start) continue;
      let same = 0;
      while (same < count && entries[key + same] === fours[same]) same++;
      if (same === count) return key + count;
    }
    this.#length = at - start;
    this.#hash = hash;
    this.#slot = slot;
    return ABSENT;
  }

  /** Adds the word that `find` has just missed, with a stretch of `numbers`. */
  add(numbers: ArrayLike<number>, start = 0, end = numbers.length): void {
    const { entries } = this;
    entries.push(this.#length);
    this.#slots[this.#slot] = this.#hash;
    this.#slots[this.#slot + 1] = entries.length;
    for (let index = 0; index <= this.#length >> 2; index++) entries.push(this.#fours[index]);
    entries.push(end - start);
    for (let index = start; index < end; index++) entries.push(numbers[index]);
    if (4 * ++this.size > this.#slots.length) this.#grow();
  }

  /** For a table of counts: adds to that of each word in a stretch of text. */
  tally(bytes: Uint8Array, start: number, end: number, amount: number): void {
    for (let at = start; at < end; at = this.wordEnd + 1) {
      const found = this.find(bytes, at, end);
      if (found !== ABSENT) this.entries.values[found + 1] += amount;
      else if (this.wordEnd > at) this.add([amount]);
    }
  }

  /** Visits each word with its first number, in order of arrival. */
  forEach(visit: (bytes: Uint8Array, start: number, end: number, number: number) => void): void {
    const { values, length } = this.entries;
    const bytes = new Uint8Array(values.buffer);
    for (let entry = 0; entry < length; ) {
      const start = 4 * (entry + 1);
      const counted = entry + 2 + (values[entry] >> 2);
      visit(bytes, start, start + values[entry], values[counted + 1]);
      entry = counted + 1 + values[counted];
    }
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
  }
}

function paddedWithSpaces(bytes: Uint8Array, start: number, end: number): number {
  let four = FOUR_SPACES;
  for (let at = end - 1; at >= start; at--) four = (four << 8) | bytes[at];
  return four;
}
