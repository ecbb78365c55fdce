import { mix32 } from '../../algorithms/random.js';

/** Many n-grams of one order, as a column of word ids for each place. */
export type Grams = readonly Uint32Array[];

export interface CountedGrams {
  readonly grams: Grams;
  readonly counts: Float64Array;
}

function extendKey(key: number, word: number): number {
  const mixed = Math.imul(key ^ (word + 1), 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

/** A hash of each n-gram, spread evenly. */
export function keysOf(grams: Grams): Uint32Array {
  const keys = new Uint32Array(grams[0].length);
  for (const words of grams) for (let row = 0; row < keys.length; row++) keys[row] = extendKey(keys[row], words[row]);
  for (let row = 0; row < keys.length; row++) keys[row] = mix32(keys[row]);
  return keys;
}

export function takeGrams(grams: Grams, rows: Int32Array): Grams {
  return grams.map((words) => {
    const taken = new Uint32Array(rows.length);
    for (let at = 0; at < rows.length; at++) taken[at] = words[rows[at]];
    return taken;
  });
}

export interface Groups {
  /** For each row, its group. Groups are numbered in order of first appearance. */
  readonly groupOf: Int32Array;
  readonly firstRows: Int32Array;
}

function areEqual(grams: Grams, row: number, other: number): boolean {
  for (let place = 0; place < grams.length; place++) if (grams[place][row] !== grams[place][other]) return false;
  return true;
}

/** Groups equal n-grams. */
export function groupGrams(grams: Grams): Groups {
  const keys = keysOf(grams);
  const groupOf = new Int32Array(keys.length);
  const firstRows = new Int32Array(keys.length);
  // A slot holds a row, plus 1. The low bits choose it, since the keys of a partition share their high ones.
  const slots = new Int32Array(2 ** (33 - Math.clz32(keys.length)));
  const mask = slots.length - 1;
  let groups = 0;
  for (let row = 0; row < keys.length; row++) {
    let slot = keys[row] & mask;
    while (slots[slot] !== 0 && !(keys[slots[slot] - 1] === keys[row] && areEqual(grams, row, slots[slot] - 1))) {
      slot = (slot + 1) & mask;
    }
    if (slots[slot] === 0) {
      slots[slot] = row + 1;
      firstRows[groups] = row;
      groupOf[row] = groups++;
    } else {
      groupOf[row] = groupOf[slots[slot] - 1];
    }
  }
  return { groupOf, firstRows: firstRows.subarray(0, groups) };
}

/** The distinct n-grams, each with the sum of its counts. With no counts given, each row counts for one. */
export function mergeGrams(grams: Grams, counts?: Float64Array): CountedGrams {
  const { groupOf, firstRows } = groupGrams(grams);
  const sums = new Float64Array(firstRows.length);
  for (let row = 0; row < groupOf.length; row++) sums[groupOf[row]] += counts ? counts[row] : 1;
  return { grams: takeGrams(grams, firstRows), counts: sums };
}
