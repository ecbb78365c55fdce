import { PairTable } from './pair-table.js';

/** Many n-grams of one order, as a column of word ids for each place. */
export type Grams = readonly Uint32Array[];

/** In place of a word before the start of a sentence, and of the group of a row that has such a word. */
export const NONE = 0xffffffff;

/** Sizes a table so that it seldom has to grow. */
const ROWS_PER_OTHER_WORD = 4;

export interface Groups {
  /** For each row, its group. Groups are numbered in order of first appearance. */
  readonly groupOf: Uint32Array;
  readonly firstRows: Uint32Array;
}

/** For each of `count` groups, the sum of its rows' amounts, or else the number of its rows. */
export function sumsBy(groupOf: Uint32Array, count: number, amounts?: Uint32Array): Uint32Array {
  const sums = new Uint32Array(count);
  for (let row = 0; row < groupOf.length; row++)
    if (groupOf[row] !== NONE) sums[groupOf[row]] += amounts ? amounts[row] : 1;
  return sums;
}

/**
 * Parts each of `count` groups by one more word. Most rows have the same word as the first of their group, so that word
 * is kept by the group's number, and only the others are looked up by a hash.
 */
export function refine(groups: Uint32Array, count: number, words: Uint32Array): Groups {
  // For each group: its first word, and the new group of that word plus 1.
  const firsts = new Int32Array(2 * count);
  const others = new PairTable(groups.length / ROWS_PER_OTHER_WORD);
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
    if (firsts[2 * group + 1] === 0) {
      firsts[2 * group] = word;
      firsts[2 * group + 1] = found + 1;
    }
    const refined = firsts[2 * group] === word ? firsts[2 * group + 1] - 1 : others.numberOf(group, word, found);
    groupOf[row] = refined;
    if (refined === found) firstRows[found++] = row;
  }
  return { groupOf, firstRows: firstRows.subarray(0, found) };
}
