import { hash } from 'node:crypto';
import { KernelMemory, Scratch } from '../../kernels/memory.js';
import { CODE_POINTS, plainForm } from '../words.js';

/** From a text to its MinHash signature. lib/kernels/assembly/minhash.ts does the work. */

interface Kernel {
  readonly stoppedAt: { value: number };
  readonly unseen: { value: number };
  readonly words: { value: number };
  beginText(lows: number, highs: number): void;
  hashWords(start: number, end: number, lows: number, highs: number): number;
  toNgrams(lows: number, highs: number, ngrams: number, size: number): void;
  findMinima(lows: number, highs: number, ngrams: number, multipliers: number, minima: number, hashes: number): void;
}

/** The kernel finds this many minima in one pass over the n-grams. */
export const LANES = 16;
const NUMBER_BYTES = 4;

export class Minima {
  readonly #memory = new KernelMemory();
  readonly #forms = this.#memory.allocate(NUMBER_BYTES * CODE_POINTS);
  readonly #kernel = this.#memory.start<Kernel>('minhash', { forms: this.#forms });
  readonly #blocks = Array.from({ length: 5 }, () => new Scratch(this.#memory));

  /** The least hash of the text's n-grams under each multiplier, valid until the next call. */
  of(text: Uint8Array, ngram: number, multipliers: Int32Array): Int32Array {
    const [letters, lowHalves, highHalves, factors, output] = this.#blocks;
    // A word takes two bytes or more with what ends it.
    const [lows, highs] = [lowHalves, highHalves].map((block) => block.reserve(2 * text.length + 2 * NUMBER_BYTES));
    const minima = output.reserve(multipliers.byteLength);
    const ngrams = this.#hashWords(letters.hold(text), text.length, lows, highs) - ngram + 1;
    if (ngrams > 0) {
      this.#kernel.toNgrams(lows, highs, ngrams, ngram);
    } else {
      const digest = hash('sha256', text as Buffer, 'buffer');
      for (const [half, address] of [lows, highs].entries())
        this.#memory.view(Int32Array, address, 1)[0] = digest.readInt32LE(NUMBER_BYTES * half);
    }
    this.#kernel.findMinima(lows, highs, Math.max(1, ngrams), factors.hold(multipliers), minima, multipliers.length);
    return this.#memory.view(Int32Array, minima, multipliers.length);
  }

  #hashWords(start: number, length: number, lows: number, highs: number): number {
    const kernel = this.#kernel;
    kernel.beginText(lows, highs);
    for (let at = start; !kernel.hashWords(at, start + length, lows, highs); at = kernel.stoppedAt.value) {
      const codePoint = kernel.unseen.value;
      this.#memory.view(Int32Array, this.#forms, CODE_POINTS)[codePoint] = plainForm(codePoint);
    }
    return kernel.words.value;
  }
}
