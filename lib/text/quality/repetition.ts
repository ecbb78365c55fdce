import { mix32 } from '../../algorithms/random.js';
import type { Repeats } from './lines.js';
import { characterCount } from './tokens.js';

/** How much of a text repeats itself. Repeats are the occurrences after the first. */

export function repeatedPieces(pieces: readonly string[]): Repeats {
  const seen = new Set<string>();
  const repeats = { count: 0, characters: 0 };
  for (const piece of pieces) {
    if (seen.size < seen.add(piece).size) continue;
    repeats.count++;
    repeats.characters += characterCount(piece);
  }
  return repeats;
}

/**
 * A text's runs of tokens, lengthened one token at a time. Equal runs have equal numbers, so all counts are exact.
 * A run that is unique stays so as it grows, and only the others are followed. One object serves text after text.
 */
export class Ngrams {
  #tokens: Int32Array = new Int32Array(0);
  #size = 0;
  /** The positions of the runs of `#size` tokens that occur more than once, in order, and how many those are. */
  #positions = new Int32Array(0);
  #repeating = 0;
  /** For each of those: the first position of the same run, and the same for the run that is a token shorter. */
  #firsts = new Int32Array(0);
  #shorter = new Int32Array(0);
  /** The count of each run, at the position where it first occurs. */
  #counts = new Int32Array(0);
  /** The characters before each token. */
  #starts = new Int32Array(0);
  #isMet = new Uint8Array(0);
  #slots = new Int32Array(0);

  /** `characters` has the length of each kind of token. */
  read(tokens: Int32Array, characters: Int32Array): this {
    if (tokens.length >= this.#starts.length) this.#makeRoom(2 * tokens.length + 1);
    const [starts, positions] = [this.#starts, this.#positions];
    for (let at = 0; at < tokens.length; at++) {
      starts[at + 1] = starts[at] + characters[tokens[at]];
      positions[at] = at;
    }
    // A token's own number serves for the run of one.
    this.#firsts.set(tokens);
    this.#tokens = tokens;
    this.#repeating = tokens.length;
    this.#size = 1;
    return this;
  }

  #makeRoom(length: number): void {
    const column = (): Int32Array<ArrayBuffer> => new Int32Array(length);
    [this.#positions, this.#firsts, this.#shorter] = [column(), column(), column()];
    [this.#counts, this.#starts] = [column(), column()];
    this.#isMet = new Uint8Array(length);
    this.#slots = new Int32Array(slotsFor(length));
  }

  /** The characters, spaces included, in all occurrences of the commonest run. Sizes must be asked in rising order, from 2. */
  commonest(size: number): number {
    if (this.#tokens.length < size) return 0;
    this.#growTo(size);
    let [best, most] = [0, 1];
    for (let index = 0; index < this.#repeating; index++) {
      const first = this.#firsts[this.#positions[index]];
      if (this.#counts[first] > most) [best, most] = [first, this.#counts[first]];
    }
    return (this.#starts[best + size] - this.#starts[best] + size - 1) * most;
  }

  /** The characters in runs that were met before. The scan steps over each repeat. */
  repeated(size: number): number {
    this.#growTo(size);
    const [positions, firsts, isMet] = [this.#positions, this.#firsts, this.#isMet];
    for (let index = 0; index < this.#repeating; index++) isMet[positions[index]] = 0;
    let characters = 0;
    for (let index = 0, next = 0; index < this.#repeating; index++) {
      const at = positions[index];
      if (at < next) continue;
      if (isMet[firsts[at]] === 1) {
        characters += this.#starts[at + size] - this.#starts[at];
        next = at + size;
      }
      isMet[firsts[at]] = 1;
    }
    return characters;
  }

  #growTo(size: number): void {
    while (this.#size < size) this.#keepRepeating(this.#lengthen());
  }

  /** Numbers and counts the runs that are one token longer. Gives how many of the positions still have room for one. */
  #lengthen(): number {
    const last = this.#tokens.subarray(this.#size++);
    const shorter = this.#firsts;
    const firsts = this.#shorter;
    const positions = this.#positions;
    const counts = this.#counts;
    const mask = slotsFor(this.#repeating) - 1;
    const slots = this.#slots.fill(-1, 0, mask + 1);
    let index = 0;
    for (; index < this.#repeating && positions[index] < last.length; index++) {
      const at = positions[index];
      let slot = mix32(Math.imul(shorter[at], 0x9e3779b1) + last[at]) & mask;
      while (slots[slot] >= 0 && (shorter[slots[slot]] !== shorter[at] || last[slots[slot]] !== last[at]))
        slot = (slot + 1) & mask;
      if (slots[slot] < 0) {
        slots[slot] = at;
        counts[at] = 0;
      }
      firsts[at] = slots[slot];
      counts[slots[slot]]++;
    }
    this.#firsts = firsts;
    this.#shorter = shorter;
    return index;
  }

  #keepRepeating(among: number): void {
    const positions = this.#positions;
    let kept = 0;
    for (let index = 0; index < among; index++) {
      positions[kept] = positions[index];
      kept += Number(this.#counts[this.#firsts[positions[index]]] > 1);
    }
    this.#repeating = kept;
  }
}

function slotsFor(runs: number): number {
  return 2 << (32 - Math.clz32(runs));
}
