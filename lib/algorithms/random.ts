/** Seeded randomness. Every draw follows from a seed and a row's identity, so no result depends on scheduling. */

const GOLDEN_RATIO = 0x9e3779b9;
const TWO_TO_32 = 2 ** 32;

/** Scrambles 32 bits, one to one (MurmurHash3's finaliser). */
export function mix32(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}

/** A stream of random numbers (sfc32). Its 128 bits of state keep billions of rows' streams apart. */
export class Random {
  #a = 1;
  #b = 2;
  #c = 3;
  #counter = 1;

  /** Seeds are 32-bit integers or bytes, such as a user's seed, an epoch and a row's id. */
  constructor(...seeds: (number | Uint8Array)[]) {
    this.reseed(...seeds);
  }

  /** Restarts the stream, which spares a hot loop one object per row. */
  reseed(...seeds: (number | Uint8Array)[]): this {
    this.#a = 1;
    this.#b = 2;
    this.#c = 3;
    this.#counter = 1;
    for (const seed of seeds) {
      if (typeof seed === 'number') this.#absorb(seed);
      else for (let at = 0; at < seed.length; at++) this.#absorb(seed[at]);
    }
    for (let round = 0; round < 12; round++) this.uint32();
    return this;
  }

  #absorb(word: number): void {
    this.#a ^= mix32(word + GOLDEN_RATIO);
    this.uint32();
    this.uint32();
  }

  uint32(): number {
    const result = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + result) | 0;
    return result >>> 0;
  }

  /** Uniform in [0, 1). */
  float(): number {
    return this.uint32() / TWO_TO_32;
  }

  /** Uniform among 0 to `count` - 1. */
  below(count: number): number {
    return Math.floor(this.float() * count);
  }

  /** `size` distinct numbers below `count`, in ascending order, by Floyd's method. */
  distinctBelow(count: number, size: number): Float64Array {
    const drawn = new Set<number>();
    for (let last = count - size; last < count; last++) {
      const pick = this.below(last + 1);
      drawn.add(drawn.has(pick) ? last : pick);
    }
    return Float64Array.from(drawn).sort();
  }

  /** Standard normal, by Box and Muller's transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.float())) * Math.cos(2 * Math.PI * this.float());
  }

  /** Shuffles in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [items[last], items[other]] = [items[other], items[last]];
    }
    return items;
  }
}
