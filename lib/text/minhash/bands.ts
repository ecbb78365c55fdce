import { hash } from 'node:crypto';
import { rowOf, type TextColumn } from '../../arrow/columns.js';
import { mix32, Random } from '../../random.js';
import { WordHashes } from '../words.js';

/**
 * MinHash with bands (Broder 1997), set like FineWeb's: word 5-grams, and 14 bands of 8 hashes. Texts whose n-grams
 * have a Jaccard similarity s share a band with probability 1 - (1 - s^8)^14. Departures from datatrove: other hash
 * functions, symbols separate words as punctuation does, and a text shorter than one n-gram matches its exact copies.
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

/** This many minima are kept in registers during one pass over the n-grams. */
const LANES = 4;
const LARGEST = 2 ** 31 - 1;

/** Hash function `i` maps the two halves of an n-gram's hash to `low * multipliers[i] + high`. */
function findMinima(ngrams: WordHashes, multipliers: Int32Array, minima: Int32Array): void {
  const { length } = ngrams;
  const lows = ngrams.low.values;
  const highs = ngrams.high.values;
  for (let first = 0; first < multipliers.length; first += LANES) {
    const multiplier0 = multipliers[first];
    const multiplier1 = multipliers[first + 1];
    const multiplier2 = multipliers[first + 2];
    const multiplier3 = multipliers[first + 3];
    let least0 = LARGEST;
    let least1 = LARGEST;
    let least2 = LARGEST;
    let least3 = LARGEST;
    for (let at = 0; at < length; at++) {
      const low = lows[at];
      const high = highs[at];
      least0 = Math.min(least0, (Math.imul(low, multiplier0) + high) | 0);
      least1 = Math.min(least1, (Math.imul(low, multiplier1) + high) | 0);
      least2 = Math.min(least2, (Math.imul(low, multiplier2) + high) | 0);
      least3 = Math.min(least3, (Math.imul(low, multiplier3) + high) | 0);
    }
    minima[first] = least0;
    minima[first + 1] = least1;
    minima[first + 2] = least2;
    minima[first + 3] = least3;
  }
}

export function bandKeys(texts: TextColumn, { ngram, bands, 'band-size': bandSize, seed }: BandSettings): BandKeys {
  const random = new Random(seed);
  const minima = new Int32Array(Math.ceil((bands * bandSize) / LANES) * LANES);
  const multipliers = minima.map(() => random.uint32() | 1);
  const rows = texts.offsets.length - 1;
  const keys = { high: new Uint32Array(rows * bands), low: new Uint32Array(rows * bands) };
  const words = new WordHashes(true);
  for (let row = 0; row < rows; row++) {
    words.read(texts.values, texts.offsets[row], texts.offsets[row + 1]);
    words.toNgrams(ngram);
    if (words.length === 0) {
      const digest = hash('sha256', rowOf(texts, row) as Buffer, 'buffer');
      words.push(digest.readInt32LE(0), digest.readInt32LE(4));
    }
    findMinima(words, multipliers, minima);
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
