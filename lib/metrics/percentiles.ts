import { memoised } from '../algorithms/collections.js';

/**
 * Exact nearest-rank percentiles of more numbers than memory holds. Doubles sort as their bits do, once the sign is
 * dealt with, so each pass over the numbers fixes eight more bits of every percentile.
 */

export interface GroupedValues {
  readonly group: string;
  readonly values: Float64Array;
}

const DIGIT_VALUES = 256;
const SIGN = 0x80;

/** One percentile of one group: the leading bytes that are known, and its rank among the values that have them. */
interface Search {
  readonly prefix: number[];
  rank: number;
  counts: Float64Array;
}

const view = new DataView(new ArrayBuffer(8));

/** A byte of the value in `view`, from the most significant, changed so that the bytes sort as the numbers do. */
function sortableByte(at: number): number {
  const byte = view.getUint8(at);
  return view.getUint8(0) & SIGN ? byte ^ 0xff : at === 0 ? byte ^ SIGN : byte;
}

function numberOf(bytes: readonly number[]): number {
  const isNegative = !(bytes[0] & SIGN);
  for (const [at, byte] of bytes.entries()) view.setUint8(at, isNegative ? byte ^ 0xff : at === 0 ? byte ^ SIGN : byte);
  return view.getFloat64(0);
}

function count(values: Float64Array, searches: readonly Search[], known: number): void {
  for (const value of values) {
    view.setFloat64(0, value);
    for (const { prefix, counts } of searches) {
      let at = 0;
      while (at < known && sortableByte(at) === prefix[at]) at++;
      if (at === known) counts[sortableByte(at)]++;
    }
  }
}

/** `parts` is called once for each pass. It must hold no NaN. */
export function percentilesByGroup(
  parts: () => Iterable<GroupedValues>,
  percents: readonly number[],
): Map<string, number[]> {
  const totals = new Map<string, { values: number }>();
  for (const { group, values } of parts())
    if (values.length > 0) memoised(totals, group, () => ({ values: 0 })).values += values.length;
  const searchFor = (percent: number, total: number): Search => ({
    prefix: [],
    rank: Math.max(1, Math.ceil((percent * total) / 100)),
    counts: new Float64Array(DIGIT_VALUES),
  });
  const searches = new Map(
    [...totals].map(([group, { values }]) => [group, percents.map((percent) => searchFor(percent, values))]),
  );
  for (let known = 0; known < view.byteLength; known++) {
    for (const { group, values } of parts()) count(values, searches.get(group) ?? [], known);
    for (const search of [...searches.values()].flat()) {
      let digit = 0;
      while (search.counts[digit] < search.rank) search.rank -= search.counts[digit++];
      search.prefix.push(digit);
      search.counts.fill(0);
    }
  }
  return new Map([...searches].map(([group, found]) => [group, found.map(({ prefix }) => numberOf(prefix))]));
}
