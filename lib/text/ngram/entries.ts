import type { Grams } from './grams.js';
import { keysOf } from './hashes.js';
import { SLOT_NUMBERS } from './table.js';

/**
 * The values of a model on their way to its tables. An n-gram's probability and its backoff are found by different
 * tasks, and meet by its hash. A backoff is told by its check, which is made even.
 */
export interface Entries {
  readonly hashes: Uint32Array;
  readonly checks: Uint32Array;
  readonly logarithms: Float32Array;
}

const CHECK = 0;
const HASH = 1;
const PROBABILITY = 2;
const BACKOFF = 3;

/** A probability of 0 is that of an n-gram that is left out, and a backoff of 1 changes nothing, so neither has an entry. */
export function entriesOf(grams: Grams, values: Float32Array, kind: 'probability' | 'backoff'): Entries {
  const { hashes, checks } = keysOf(grams);
  const logarithms = new Float32Array(values.length);
  const isBackoff = Number(kind === 'backoff');
  let count = 0;
  for (let row = 0; row < values.length; row++) {
    if (values[row] === isBackoff) continue;
    hashes[count] = hashes[row];
    checks[count] = checks[row] - isBackoff;
    logarithms[count++] = Math.log(values[row]) * Math.LOG10E;
  }
  return {
    hashes: hashes.subarray(0, count),
    checks: checks.subarray(0, count),
    logarithms: logarithms.subarray(0, count),
  };
}

/** Hashes are spread evenly, so dealing them into this many ranges for each entry nearly sorts them. */
const RANGES_PER_ENTRY = 2;
/** Entries are first dealt into blocks of about this many, within which the second dealing stays in the cache. */
const BLOCK_ENTRIES = 2 ** 12;

/** A slot for each entry. */
function unsorted({ hashes, checks, logarithms }: Entries): Uint32Array {
  const bits = new Uint32Array(logarithms.buffer, logarithms.byteOffset, logarithms.length);
  const slots = new Uint32Array(SLOT_NUMBERS * hashes.length);
  for (let row = 0, slot = 0; row < hashes.length; row++, slot += SLOT_NUMBERS) {
    slots[slot + CHECK] = checks[row] | 1;
    slots[slot + HASH] = hashes[row];
    slots[slot + BACKOFF - (checks[row] & 1)] = bits[row];
  }
  return slots;
}

/** Copies slots in order of their hashes' ranges, of which there are `ranges` equal ones. Gives where each range ends. */
function deal(slots: Uint32Array, dealt: Uint32Array, ranges: number): Int32Array {
  let least = slots[HASH];
  let most = least;
  for (let at = HASH; at < slots.length; at += SLOT_NUMBERS) {
    least = Math.min(least, slots[at]);
    most = Math.max(most, slots[at]);
  }
  const next = new Int32Array(ranges + 1);
  const scale = ranges / (most - least + 1);
  for (let at = HASH; at < slots.length; at += SLOT_NUMBERS)
    next[(((slots[at] - least) * scale) | 0) + 1] += SLOT_NUMBERS;
  for (let range = 1; range < ranges; range++) next[range] += next[range - 1];
  for (let from = 0; from < slots.length; from += SLOT_NUMBERS) {
    const range = ((slots[from + HASH] - least) * scale) | 0;
    const to = next[range];
    next[range] += SLOT_NUMBERS;
    dealt[to + CHECK] = slots[from + CHECK];
    dealt[to + HASH] = slots[from + HASH];
    dealt[to + PROBABILITY] = slots[from + PROBABILITY];
    dealt[to + BACKOFF] = slots[from + BACKOFF];
  }
  return next.subarray(0, ranges);
}

function nearlySorted(entries: Entries): Int32Array {
  const slots = unsorted(entries);
  const blocks = new Uint32Array(slots.length);
  let start = 0;
  for (const end of deal(slots, blocks, Math.ceil(entries.hashes.length / BLOCK_ENTRIES))) {
    const ranges = Math.ceil((RANGES_PER_ENTRY * (end - start)) / SLOT_NUMBERS);
    deal(blocks.subarray(start, end), slots.subarray(start, end), ranges);
    start = end;
  }
  return new Int32Array(slots.buffer);
}

/** From all the entries in some range of hashes: the slots of their table, in order. */
export function slotsOf(entries: Entries): Uint32Array {
  const slots = nearlySorted(entries);
  let end = 0;
  // An insertion sort, which joins the two slots of an n-gram as they meet.
  for (let next = 0; next < slots.length; next += SLOT_NUMBERS) {
    const check = slots[next + CHECK];
    const hash = slots[next + HASH];
    const probability = slots[next + PROBABILITY];
    const backoff = slots[next + BACKOFF];
    let place = end;
    while (place > 0 && !isBefore(slots, place - SLOT_NUMBERS, hash, check)) place -= SLOT_NUMBERS;
    if (place < end && slots[place + HASH] === hash && slots[place + CHECK] === check) {
      slots[place + PROBABILITY] |= probability;
      slots[place + BACKOFF] |= backoff;
      continue;
    }
    for (let at = end - 1; at >= place; at--) slots[at + SLOT_NUMBERS] = slots[at];
    slots[place + CHECK] = check;
    slots[place + HASH] = hash;
    slots[place + PROBABILITY] = probability;
    slots[place + BACKOFF] = backoff;
    end += SLOT_NUMBERS;
  }
  return new Uint32Array(slots.buffer, 0, end);
}

function isBefore(slots: Int32Array, slot: number, hash: number, check: number): boolean {
  return slots[slot + HASH] === hash ? slots[slot + CHECK] >>> 0 < check >>> 0 : slots[slot + HASH] >>> 0 < hash >>> 0;
}
