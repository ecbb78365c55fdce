import { hash } from 'node:crypto';
import { NumberBuilder } from '../arrow/builders.js';
import type { TextColumn } from '../arrow/columns.js';
import { dedupForm } from './ccnet.js';
import { isBlank, lineEndFinder } from './lines.js';

/**
 * Exact duplicates, told by the first 96 bits of SHA-256. Among ten billion distinct lines, the chance that any
 * two are taken for copies is under one in a billion, and no page can be written to collide with another.
 */

export interface Hashes {
  readonly key: Uint32Array;
  readonly middle: Uint32Array;
  readonly low: Uint32Array;
}

/** The first copy of each line or document of a column. */
export interface DistinctUnits extends Hashes {
  /** Its number among all the column's units, copies included. */
  readonly unit: Uint32Array;
  /** 1 if another document has it too. */
  readonly shared: Uint8Array;
}

export interface UnitSettings {
  readonly unit: 'line' | 'document';
  readonly normalize: 'none' | 'ccnet';
}

const BLANK_DIGEST = hash('sha256', '', 'binary');

function wordAt(digest: string, at: number): number {
  return (
    digest.charCodeAt(at) |
    (digest.charCodeAt(at + 1) << 8) |
    (digest.charCodeAt(at + 2) << 16) |
    (digest.charCodeAt(at + 3) << 24)
  );
}

/** Visits the hash of each line or document, in order. All blank ones are copies of each other. */
export function forEachHash(
  { values, offsets }: TextColumn,
  { unit, normalize }: UnitSettings,
  visit: (key: number, middle: number, low: number, row: number) => void,
): void {
  const text = Buffer.from(values.buffer, values.byteOffset, values.length);
  function digestOf(start: number, end: number): string {
    if (isBlank(values, start, end)) return BLANK_DIGEST;
    const form = normalize === 'ccnet' ? dedupForm(text.toString('utf8', start, end)) : values.subarray(start, end);
    // A digest costs half as much as a string as it does as a Buffer.
    return hash('sha256', form, 'binary');
  }
  const lineEnd = lineEndFinder(values);
  for (let row = 0; row < offsets.length - 1; row++) {
    const last = offsets[row + 1];
    for (let start = offsets[row]; start <= last; ) {
      const end = unit === 'line' ? lineEnd(start, last) : last;
      const digest = digestOf(start, end);
      visit(wordAt(digest, 0), wordAt(digest, 4), wordAt(digest, 8), row);
      start = end + 1;
    }
  }
}

function emptySlots(hashes: number): Int32Array {
  return new Int32Array(2 ** Math.ceil(Math.log2(2 * hashes + 1))).fill(-1);
}

/** The index of the first copy of the hash at `index`. If the table has none, that hash enters it. */
function firstCopy(slots: Int32Array, key: Uint32Array, middle: Uint32Array, low: Uint32Array, index: number): number {
  const mask = slots.length - 1;
  // The keys of one partition are close together, so they would crowd the table.
  let slot = low[index] & mask;
  for (let other = slots[slot]; other >= 0; other = slots[slot]) {
    if (low[other] === low[index] && middle[other] === middle[index] && key[other] === key[index]) return other;
    slot = (slot + 1) & mask;
  }
  slots[slot] = index;
  return index;
}

/** For each hash, the index of its first copy, which may be its own. */
export function firstCopies({ key, middle, low }: Hashes): Int32Array {
  const slots = emptySlots(key.length);
  const firsts = new Int32Array(key.length);
  for (let index = 0; index < key.length; index++) firsts[index] = firstCopy(slots, key, middle, low, index);
  return firsts;
}

/** A copy is forgotten as soon as it is met, so millions of equal lines take no memory. */
export function distinctUnits(texts: TextColumn, settings: UnitSettings): DistinctUnits {
  const [keys, middles, lows, units, rows] = Array.from({ length: 5 }, () => new NumberBuilder(Uint32Array));
  const shared = new NumberBuilder(Uint8Array);
  let slots = emptySlots(1 << 12);
  let unit = 0;
  const firstOf = (index: number): number => firstCopy(slots, keys.values, middles.values, lows.values, index);
  forEachHash(texts, settings, (key, middle, low, row) => {
    const index = units.length;
    if (2 * index >= slots.length) {
      slots = emptySlots(index);
      for (let known = 0; known < index; known++) firstOf(known);
    }
    keys.push(key);
    middles.push(middle);
    lows.push(low);
    const first = firstOf(index);
    if (first === index) {
      units.push(unit);
      rows.push(row);
      shared.push(0);
    } else {
      keys.length = middles.length = lows.length = index;
      if (rows.values[first] !== row) shared.values[first] = 1;
    }
    unit++;
  });
  const [key, middle, low] = [keys, middles, lows].map((words) => words.toArray());
  return { key, middle, low, unit: units.toArray(), shared: shared.toArray() };
}
