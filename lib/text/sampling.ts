import { rowOf, type TextColumn } from '../arrow/columns.js';
import { Random } from '../random.js';

/** A number in [0, 1) for each row, with 53 random bits, from a seed and the row's id alone. */
export function drawsFor(ids: TextColumn, ...seeds: (number | Uint8Array)[]): Float64Array {
  const random = new Random();
  return Float64Array.from({ length: ids.offsets.length - 1 }, (_, row) => {
    random.reseed(...seeds, rowOf(ids, row));
    return (random.uint32() * 2 ** 21 + (random.uint32() >>> 11)) / 2 ** 53;
  });
}

export interface Weighed {
  readonly draws: Float64Array;
  readonly weights: Int32Array;
}

const BINS = 2 ** 16;

/**
 * The least draw such that the rows with a draw up to it weigh `wanted` or more, which they must in all.
 * A histogram finds its bin, and a second pass sorts that bin alone, so memory holds 1 row in 65,536.
 */
export function cutoffFor(parts: () => Iterable<Weighed>, wanted: number): number {
  const histogram = new Float64Array(BINS);
  for (const { draws, weights } of parts()) {
    for (let row = 0; row < draws.length; row++) histogram[Math.floor(draws[row] * BINS)] += weights[row];
  }
  let bin = 0;
  let missing = wanted;
  while (histogram[bin] < missing) missing -= histogram[bin++];

  const inBin: { draw: number; weight: number }[] = [];
  for (const { draws, weights } of parts()) {
    for (let row = 0; row < draws.length; row++) {
      if (Math.floor(draws[row] * BINS) === bin) inBin.push({ draw: draws[row], weight: weights[row] });
    }
  }
  for (const { draw, weight } of inBin.sort((first, second) => first.draw - second.draw)) {
    missing -= weight;
    if (missing <= 0) return draw;
  }
  throw new RangeError(`the rows weigh less than ${wanted}`);
}
