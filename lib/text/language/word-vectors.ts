import type { FastTextModel } from '../../formats/fasttext.js';
import { type Features, isEndOfLine, isLabel } from './features.js';

/**
 * A bounded cache of each word's summed rows: most words of a text have been seen before, and cost one vector
 * in place of some twenty n-grams. It is emptied when full. A vector is the same whether found or computed.
 */

const ARENA_BYTES = 32 << 20;
const SLOT_BITS = 19;
const MOST_WORDS = 0.6 * 2 ** SLOT_BITS;
/** Longer words, such as URLs and unspaced sentences, seldom come back. */
const LONGEST_CACHED = 48;
/** Vectors are summed this many dimensions at a time, in registers, and are padded to a multiple of it. */
const LANES = 8;

/** An entry lies in one piece, in 32-bit cells: these two, the word's bytes, then its vector. */
const LENGTH = 0;
const ROWS = 1;
const HEADER_CELLS = 2;

/** What `rowsAt` gives for tokens that are not words. */
export const LABEL = -1;
export const LINE_ENDS = -2;

export class WordVectors {
  readonly width: number;
  readonly #features: Features;
  readonly #bytes = new Uint8Array(ARENA_BYTES);
  readonly #cells = new Int32Array(this.#bytes.buffer);
  readonly #floats = new Float32Array(this.#bytes.buffer);
  /** Pairs of a word's hash and its entry, which is never 0. */
  readonly #slots = new Int32Array(2 << SLOT_BITS);
  #used = 1;
  #words = 0;

  constructor(model: FastTextModel, features: Features) {
    this.width = Math.ceil(model.dimensions / LANES) * LANES;
    this.#features = features;
  }

  /** Makes sure that the next `words` entries stay valid together. */
  reserve(words: number): void {
    const cells = words * (HEADER_CELLS + LONGEST_CACHED / 4 + this.width);
    if (this.#used + cells <= this.#cells.length && this.#words + words <= MOST_WORDS) return;
    this.#slots.fill(0);
    this.#cells.fill(0, 0, this.#used);
    this.#used = 1;
    this.#words = 0;
  }

  entryOf(bytes: Uint8Array, start: number, end: number, hash: number): number {
    const length = end - start;
    if (length > LONGEST_CACHED) return this.#add(bytes, start, end, hash, 0);
    const slots = this.#slots;
    const known = this.#bytes;
    for (let slot = (hash >>> (32 - SLOT_BITS)) << 1; ; slot = (slot + 2) & (slots.length - 1)) {
      const entry = slots[slot + 1];
      if (entry === 0) {
        slots[slot] = hash;
        slots[slot + 1] = this.#add(bytes, start, end, hash, length);
        this.#words++;
        return slots[slot + 1];
      }
      if (slots[slot] !== hash || this.#cells[entry + LENGTH] !== length) continue;
      const spelling = (entry + HEADER_CELLS) << 2;
      let same = 0;
      while (same < length && known[spelling + same] === bytes[start + same]) same++;
      if (same === length) return entry;
    }
  }

  /** How many input rows the entry sums, or `LABEL`, or `LINE_ENDS`. */
  rowsAt(entry: number): number {
    return this.#cells[entry + ROWS];
  }

  vectorAt(entry: number): number {
    return entry + HEADER_CELLS + ((this.#cells[entry + LENGTH] + 3) >> 2);
  }

  /** Adds the first `count` of `vectors`, which come from `vectorAt`, to `sum`. */
  addAll(vectors: Int32Array, count: number, sum: Float32Array): void {
    const floats = this.#floats;
    for (let lane = 0; lane < this.width; lane += LANES) {
      let sum0 = 0;
      let sum1 = 0;
      let sum2 = 0;
      let sum3 = 0;
      let sum4 = 0;
      let sum5 = 0;
      let sum6 = 0;
      let sum7 = 0;
      for (let word = 0; word < count; word++) {
        const at = vectors[word] + lane;
        sum0 += floats[at];
        sum1 += floats[at + 1];
        sum2 += floats[at + 2];
        sum3 += floats[at + 3];
        sum4 += floats[at + 4];
        sum5 += floats[at + 5];
        sum6 += floats[at + 6];
        sum7 += floats[at + 7];
      }
      sum[lane] += sum0;
      sum[lane + 1] += sum1;
      sum[lane + 2] += sum2;
      sum[lane + 3] += sum3;
      sum[lane + 4] += sum4;
      sum[lane + 5] += sum5;
      sum[lane + 6] += sum6;
      sum[lane + 7] += sum7;
    }
  }

  #add(bytes: Uint8Array, start: number, end: number, hash: number, keptBytes: number): number {
    const entry = this.#used;
    this.#cells[entry + LENGTH] = keptBytes;
    const spelling = (entry + HEADER_CELLS) << 2;
    for (let at = 0; at < keptBytes; at++) this.#bytes[spelling + at] = bytes[start + at];
    const vector = this.vectorAt(entry);
    this.#used = vector + this.width;
    if (isLabel(bytes, start, end)) this.#cells[entry + ROWS] = LABEL;
    else if (isEndOfLine(bytes, start, end)) this.#cells[entry + ROWS] = LINE_ENDS;
    else this.#cells[entry + ROWS] = this.#features.addWord(bytes, start, end, hash, this.#floats, vector);
    return entry;
  }
}
