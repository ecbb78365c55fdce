import { mix32 } from '../../algorithms/random.js';

/** Many n-grams of one order, as a column of word ids for each place. */
export type Grams = readonly Uint32Array[];

/** In place of a word before the start of a sentence, and of the group of a row that has such a word. */
export const NONE = 0xffffffff;

export interface Groups {
  /** For each row, its group. Groups are numbered in order of first appearance. */
  readonly groupOf: Uint32Array;
  readonly firstRows: Uint32Array;
}

export function take(column: Uint32Array, rows: Uint32Array): Uint32Array {
  const taken = new Uint32Array(rows.length);
  for (let at = 0; at < rows.length; at++) taken[at] = column[rows[at]];
  return taken;
}

/** For each of `count` groups, the sum of its rows' amounts, or else the number of its rows. */
export function sumsBy(groupOf: Uint32Array, count: number, amounts?: Uint32Array): Uint32Array {
  const sums = new Uint32Array(count);
  for (let row = 0; row < groupOf.length; row++)
    if (groupOf[row] !== NONE) sums[groupOf[row]] += amounts ? amounts[row] : 1;
  return sums;
}

/** Parts each of `count` groups by one more word. A row that is alone in its group needs no look-up, and most are. */
export function refine(groups: Uint32Array, count: number, words: Uint32Array): Groups {
  const sizes = sumsBy(groups, count);
  let crowded = 0;
  for (let group = 0; group < count; group++) if (sizes[group] > 1) crowded += sizes[group];
  // A slot holds a row, plus 1.
  const slots = new Int32Array(2 << (32 - Math.clz32(crowded)));
  const mask = slots.length - 1;
  const groupOf = new Uint32Array(groups.length);
  const firstRows = new Uint32Array(groups.length);
  let found = 0;
  for (let row = 0; row < groups.length; row++) {
    const group = groups[row] | 0;
    const word = words[row] | 0;
    if (group < 0 || word < 0) {
      groupOf[row] = NONE;
      continue;
    }
    if (sizes[group] > 1) {
      let slot = mix32(Math.imul(group, 0x9e3779b1) + word) & mask;
      let other = slots[slot] - 1;
      for (; other >= 0 && (groups[other] !== group || words[other] !== word); other = slots[slot] - 1)
        slot = (slot + 1) & mask;
      if (other >= 0) {
        groupOf[row] = groupOf[other];
        continue;
      }
      slots[slot] = row + 1;
    }
    firstRows[found] = row;
    groupOf[row] = found++;
  }
  return { groupOf, firstRows: firstRows.subarray(0, found) };
}
