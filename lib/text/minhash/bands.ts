import { mix32, Random } from '../../algorithms/random.js';
import { rowOf, type TextColumn } from '../../arrow/columns.js';
import { LANES, Minima } from './minima.js';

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

let finder: Minima | undefined;

export function bandKeys(texts: TextColumn, { ngram, bands, 'band-size': bandSize, seed }: BandSettings): BandKeys {
  const random = new Random(seed);
  const multipliers = new Int32Array(Math.ceil((bands * bandSize) / LANES) * LANES).map(() => random.uint32() | 1);
  const rows = texts.offsets.length - 1;
  const keys = { high: new Uint32Array(rows * bands), low: new Uint32Array(rows * bands) };
  finder ??= new Minima();
  for (let row = 0; row < rows; row++) {
    const minima = finder.of(rowOf(texts, row), ngram, multipliers);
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
