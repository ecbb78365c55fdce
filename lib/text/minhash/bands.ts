import { hash } from 'node:crypto';
import { mix32, Random } from '../../algorithms/random.js';
import { rowOf, type TextColumn } from '../../arrow/columns.js';
import { KernelMemory, Scratch } from '../../kernels/memory.js';
import { WordHashes } from '../words.js';

/**
 * MinHash with bands (Broder 1997), set like FineWeb's: word 5-grams, and 14 bands of 8 hashes. Texts whose n-grams
 * have a Jaccard similarity s share a band with probability 1 - (1 - s^8)^14. Departures from datatrove: other hash
 * functions, numbers keep their values, symbols separate words as punctuation does, and a text shorter than one n-gram
 * matches its exact copies.
 */

export interface BandSettings {
  readonly ngram: number;
  readonly bands: number;
  readonly 'band-size': number;
  readonly seed: number;
}

/** 64 bits for each band of each row, row after row. */
export interface BandKeys {
  readonly high: Uint32Array;
  readonly low: Uint32Array;
}

interface Kernel {
  findMinima(lows: number, highs: number, ngrams: number, multipliers: number, minima: number, hashes: number): void;
}

/** lib/kernels/assembly/minhash.ts finds this many minima in one pass over the n-grams. */
const LANES = 16;

class Minima {
  readonly #memory = new KernelMemory();
  readonly #kernel = this.#memory.start<Kernel>('minhash');
  readonly #blocks = Array.from({ length: 4 }, () => new Scratch(this.#memory));

  /** The least hash of the n-grams under each multiplier, valid until the next call. */
  of({ low, high, length }: WordHashes, multipliers: Int32Array): Int32Array {
    const [lows, highs, factors, output] = this.#blocks;
    const minima = output.reserve(multipliers.byteLength);
    const ngrams = [lows.hold(low.toArray()), highs.hold(high.toArray()), length] as const;
    this.#kernel.findMinima(...ngrams, factors.hold(multipliers), minima, multipliers.length);
    return this.#memory.view(Int32Array, minima, multipliers.length);
  }
}

let finder: Minima | undefined;

export function bandKeys(texts: TextColumn, { ngram, bands, 'band-size': bandSize, seed }: BandSettings): BandKeys {
  const random = new Random(seed);
  const multipliers = new Int32Array(Math.ceil((bands * bandSize) / LANES) * LANES).map(() => random.uint32() | 1);
  const rows = texts.offsets.length - 1;
  const keys = { high: new Uint32Array(rows * bands), low: new Uint32Array(rows * bands) };
  const words = new WordHashes();
  finder ??= new Minima();
  for (let row = 0; row < rows; row++) {
    words.read(texts.values, texts.offsets[row], texts.offsets[row + 1]);
    words.toNgrams(ngram);
    if (words.length === 0) {
      const digest = hash('sha256', rowOf(texts, row) as Buffer, 'buffer');
      words.push(digest.readInt32LE(0), digest.readInt32LE(4));
    }
    const minima = finder.of(words, multipliers);
    for (let band = 0; band < bands; band++) {
      let high = band;
      let low = band;
      for (let at = band * bandSize; at < (band + 1) * bandSize; at++) {
        high = mix32(high + minima[at]);
        low = mix32(low ^ minima[at]) + at;
      }
      keys.high[row * bands + band] = high;
      keys.low[row * bands + band] = low;
    }
  }
  return keys;
}
