import { mix32 } from '../../algorithms/random.js';

/** A slot holds a pair, then its number plus 1. With the pair in the slot, a look-up waits for memory only once. */
const SLOT_NUMBERS = 3;
const NUMBER = 2;

/** A hash table from pairs of numbers below 2³¹ to a third. It is kept at most half full. */
export class PairTable {
  #slots: Int32Array;
  #mask: number;
  #size = 0;

  constructor(expected: number) {
    this.#mask = 2 ** (33 - Math.clz32(expected)) - 1;
    this.#slots = new Int32Array(SLOT_NUMBERS * (this.#mask + 1));
  }

  /** Where the pair is, or where it would go. */
  #slotOf(first: number, second: number): number {
    const slots = this.#slots;
    for (
      let index = mix32((Math.imul(first, 0x9e3779b1) + second) | 0) & this.#mask;
      ;
      index = (index + 1) & this.#mask
    ) {
      const slot = SLOT_NUMBERS * index;
      if (slots[slot + NUMBER] === 0 || (slots[slot] === first && slots[slot + 1] === second)) return slot;
    }
  }

  /** The pair's number, or -1. */
  find(first: number, second: number): number {
    return this.#slots[this.#slotOf(first, second) + NUMBER] - 1;
  }

  /** The pair's number. A pair that has none is given `fresh`. */
  numberOf(first: number, second: number, fresh: number): number {
    const slot = this.#slotOf(first, second);
    const slots = this.#slots;
    if (slots[slot + NUMBER] !== 0) return slots[slot + NUMBER] - 1;
    slots[slot] = first;
    slots[slot + 1] = second;
    slots[slot + NUMBER] = fresh + 1;
    if (2 * ++this.#size > this.#mask) this.#grow();
    return fresh;
  }

  #grow(): void {
    const old = this.#slots;
    this.#mask = 4 * this.#mask + 3;
    this.#slots = new Int32Array(4 * old.length);
    this.#size = 0;
    for (let slot = 0; slot < old.length; slot += SLOT_NUMBERS)
      if (old[slot + NUMBER] !== 0) this.numberOf(old[slot], old[slot + 1], old[slot + NUMBER] - 1);
  }
}
