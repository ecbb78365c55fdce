import { NumberBuilder } from '../arrow/builders.js';

/**
 * A set of strings in shared memory, of which only 64-bit hashes are held: 12 bytes for each, however long it is.
 * With five million members, about one lookup in four million million finds a string that is not there.
 */
export interface HashSet {
  /** Pairs of 32-bit halves, with linear probing. An empty slot has a low half of 0. */
  readonly slots: Uint32Array;
  readonly size: number;
  /** The length of the longest member, so that a caller need try nothing longer. */
  readonly longest: number;
}

const SLOTS_PER_MEMBER = 1.5;
const halves = new Uint32Array(2);

/** Leaves the two halves in `halves`, since an array for each of millions of strings would cost more than the hash. */
function hash(text: string): void {
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    high = Math.imul(high ^ code, 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low ^ code, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  halves[0] = high;
  halves[1] = low || 1;
}

/** The index of the slot that holds this hash, or else of the empty one where it belongs. */
function slotOf(slots: Uint32Array, high: number, low: number): number {
  let at = 2 * ((high >>> 1) % (slots.length >>> 1));
  while (slots[at + 1] !== 0 && (slots[at] !== high || slots[at + 1] !== low)) at = (at + 2) % slots.length;
  return at;
}

export function has({ slots, longest }: HashSet, text: string): boolean {
  if (text.length > longest) return false;
  hash(text);
  return slots[slotOf(slots, halves[0], halves[1]) + 1] !== 0;
}

export class HashSetBuilder {
  readonly #hashes = new NumberBuilder(Uint32Array);
  #longest = 0;

  add(text: string): void {
    hash(text);
    this.#hashes.push(halves[0]);
    this.#hashes.push(halves[1]);
    this.#longest = Math.max(this.#longest, text.length);
  }

  build(): HashSet {
    const hashes = this.#hashes.toArray();
    const slotCount = Math.ceil((SLOTS_PER_MEMBER * hashes.length) / 2) + 1;
    const slots = new Uint32Array(new SharedArrayBuffer(slotCount * halves.byteLength));
    let size = 0;
    for (let at = 0; at < hashes.length; at += 2) {
      const slot = slotOf(slots, hashes[at], hashes[at + 1]);
      if (slots[slot + 1] === 0) size++;
      slots[slot] = hashes[at];
      slots[slot + 1] = hashes[at + 1];
    }
    return { slots, size, longest: this.#longest };
  }
}
