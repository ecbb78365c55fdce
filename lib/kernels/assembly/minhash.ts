export * from './minhash/words';

/** The minima of MinHash, sixteen at a time. lib/text/minhash/bands.ts drives it. */

function lower(least: v128, multipliers: v128, low: v128, high: v128): v128 {
  return i32x4.min_s(least, i32x4.add(i32x4.mul(low, multipliers), high));
}

/** Hash function `i` maps the two halves of an n-gram's hash to `low * multipliers[i] + high`. */
export function findMinima(
  lows: usize,
  highs: usize,
  ngrams: usize,
  multipliers: usize,
  minima: usize,
  hashes: usize,
): void {
  for (let first: usize = 0; first < 4 * hashes; first += 64) {
    const multipliers0 = v128.load(multipliers + first);
    const multipliers1 = v128.load(multipliers + first, 16);
    const multipliers2 = v128.load(multipliers + first, 32);
    const multipliers3 = v128.load(multipliers + first, 48);
    let least0 = i32x4.splat(i32.MAX_VALUE);
    let least1 = least0;
    let least2 = least0;
    let least3 = least0;
    for (let at: usize = 0; at < 4 * ngrams; at += 4) {
      const low = v128.load32_splat(lows + at);
      const high = v128.load32_splat(highs + at);
      least0 = lower(least0, multipliers0, low, high);
      least1 = lower(least1, multipliers1, low, high);
      least2 = lower(least2, multipliers2, low, high);
      least3 = lower(least3, multipliers3, low, high);
    }
    v128.store(minima + first, least0);
    v128.store(minima + first, least1, 16);
    v128.store(minima + first, least2, 32);
    v128.store(minima + first, least3, 48);
  }
}
