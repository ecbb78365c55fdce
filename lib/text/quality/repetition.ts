import { mix32 } from '../../algorithms/random.js';
import { characterCount } from './tokens.js';

/** How much of a text repeats itself. Repeats are the occurrences after the first. */

export function repeatedPieces(pieces: readonly string[]): { count: number; characters: number } {
  const seen = new Set<string>();
  const repeats = { count: 0, characters: 0 };
  for (const piece of pieces) {
    if (seen.size < seen.add(piece).size) continue;
    repeats.count++;
    repeats.characters += characterCount(piece);
  }
  return repeats;
}

/** A text's runs of tokens, lengthened one token at a time. Equal runs have equal numbers, so all counts are exact. */
export class Ngrams {
  readonly #ids: Int32Array;
  /** For each position, the first at which the same run of `#size` tokens starts. */
  readonly #firsts: Int32Array;
  /** The count of each n-gram, at the position where it first occurs. */
  readonly #counts: Int32Array;
  readonly #slots: Int32Array;
  /** The characters before each token. */
  readonly #starts: Int32Array;
  #size = 0;

  /** `characters` has the length of each kind of token. */
  constructor(tokens: Int32Array, characters: Int32Array) {
    this.#ids = tokens;
    this.#starts = new Int32Array(tokens.length + 1);
    for (let at = 0; at < tokens.length; at++) {
      this.#starts[at + 1] = this.#starts[at] + characters[tokens[at]];
    }
    this.#firsts = new Int32Array(tokens.length);
    this.#counts = new Int32Array(tokens.length).fill(tokens.length);
    this.#slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * tokens.length + 2)));
  }

  /** The characters, spaces included, in all occurrences of the commonest run. Sizes must be asked in rising order. */
  commonest(size: number): number {
    const runs = this.#growTo(size);
    if (runs <= 0) return 0;
    let best = 0;
    for (let at = 1; at < runs; at++) if (this.#counts[at] > this.#counts[best]) best = at;
    return (this.#starts[best + size] - this.#starts[best] + size - 1) * this.#counts[best];
  }

  /** The characters in runs that were met before. The scan steps over each repeat. */
  repeated(size: number): number {
    const runs = this.#growTo(size);
    const isMet = new Uint8Array(Math.max(0, runs));
    let characters = 0;
    for (let at = 0; at < runs; ) {
      if (isMet[this.#firsts[at]] === 1) {
        characters += this.#starts[at + size] - this.#starts[at];
        at += size;
      } else {
        isMet[this.#firsts[at++]] = 1;
      }
    }
    return characters;
  }

  #growTo(size: number): number {
    while (this.#size < size) this.#grow();
    return this.#ids.length - size + 1;
  }

  #grow(): void {
    const ids = this.#ids.subarray(this.#size++);
    const shorter = this.#firsts.slice();
    const shorterCounts = this.#counts.slice();
    const slots = this.#slots.fill(-1);
    const mask = slots.length - 1;
    this.#counts.fill(0);
    for (let at = 0; at < ids.length; at++) {
      let first = at;
      // A run that was unique stays so, which spares most look-ups.
      if (shorterCounts[shorter[at]] > 1) {
        let slot = mix32(mix32(shorter[at]) + ids[at]) & mask;
        while (slots[slot] >= 0 && (shorter[slots[slot]] !== shorter[at] || ids[slots[slot]] !== ids[at])) {
          slot = (slot + 1) & mask;
        }
        if (slots[slot] < 0) slots[slot] = at;
        first = slots[slot];
      }
      this.#firsts[at] = first;
      this.#counts[first]++;
    }
  }
}
