import { crc32 } from 'node:zlib';
import { Random } from '../algorithms/random.js';
import { rowOf, stringAt, type TextColumn } from '../arrow/columns.js';

function drawOf(random: Random): number {
  return (random.uint32() * 2 ** 21 + (random.uint32() >>> 11)) / 2 ** 53;
}

/**
 * Ids need not be distinct, and rows that share one must not share their luck. This gives what seeds each row: its id,
 * to which a later row with the same id adds its number among them and a hash of its content.
 */
export function distinctIds(ids: TextColumn, contentOf: (row: number) => NodeJS.ArrayBufferView): Uint8Array[] {
  const seen = new Map<string, number>();
  return Array.from({ length: ids.offsets.length - 1 }, (_, row) => {
    const id = stringAt(ids, row);
    const before = seen.get(id) ?? 0;
    seen.set(id, before + 1);
    return before === 0 ? rowOf(ids, row) : Buffer.from(`${id}#${before}-${crc32(contentOf(row)).toString(16)}`);
  });
}

/** A number in [0, 1) for each document, with 53 random bits, from a seed and the document's id. */
export function drawsFor(ids: TextColumn, texts: TextColumn, seed: number): Float64Array {
  const random = new Random();
  return Float64Array.from(
    distinctIds(ids, (row) => rowOf(texts, row)),
    (id) => drawOf(random.reseed(seed, id)),
  );
}

/** A number in [0, 1) that equal contents share, whatever their ids. */
export function drawForContent(content: NodeJS.ArrayBufferView, random: Random): number {
  return drawOf(random.reseed(crc32(content), content.byteLength));
}

export type Cutoff = {
  readonly draw: number;
  /** Several parts may have a row with that very draw. If not all of those are needed, this many parts keep theirs. */
  readonly parts?: number;
};

export interface Weighed {
  readonly draws: Float64Array;
  readonly weights: Int32Array;
}

const BINS = 2 ** 16;

/**
 * The least draw such that the rows with a draw up to it weigh `wanted` or more, which they must in all.
 * A histogram finds its bin, and a second pass sorts that bin alone, so memory holds 1 row in 65,536.
 */
export function cutoffFor(parts: () => Iterable<Weighed>, wanted: number): Cutoff {
  const histogram = new Float64Array(BINS);
  for (const { draws, weights } of parts()) {
    for (let row = 0; row < draws.length; row++) histogram[Math.floor(draws[row] * BINS)] += weights[row];
  }
  let bin = 0;
  let missing = wanted;
  while (histogram[bin] < missing) missing -= histogram[bin++];

  const inBin: { draw: number; weight: number; part: number }[] = [];
  let part = 0;
  for (const { draws, weights } of parts()) {
    for (let row = 0; row < draws.length; row++) {
      if (Math.floor(draws[row] * BINS) === bin) inBin.push({ draw: draws[row], weight: weights[row], part });
    }
    part++;
  }
  for (const [at, { draw, weight, part }] of inBin.sort((first, second) => first.draw - second.draw).entries()) {
    missing -= weight;
    if (missing <= 0) return inBin[at + 1]?.draw === draw ? { draw, parts: part + 1 } : { draw };
  }
  throw new RangeError(`the rows weigh less than ${wanted}`);
}

/** A number in [0, 1) for each text, from a seed and that text alone, so that copies share it. */
export function drawsForTexts(texts: TextColumn, seed: number): Float64Array {
  const random = new Random();
  return Float64Array.from({ length: texts.offsets.length - 1 }, (_, row) => {
    const text = rowOf(texts, row);
    return drawOf(random.reseed(seed, crc32(text), text.length));
  });
}
