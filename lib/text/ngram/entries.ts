import type { Keys } from './hashes.js';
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

/**
 * A probability of 0 is that of an n-gram that is left out, and a backoff of 1 changes nothing, so neither has an entry.
 * The entries are written over the keys.
 */
export function entriesOf({ hashes, checks }: Keys, values: Float32Array, kind: 'probability' | 'backoff'): Entries {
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

interface Ranges {
  readonly least: number;
  /** The range of a hash is its distance from `least` times this. */
  readonly scale: number;
  /** Where each range starts among the slots. */
  readonly starts: Int32Array;
}

/** Cuts the hashes into `count` equal ranges. They lie `stride` apart. */
function rangesOf(hashes: Uint32Array, stride: number, count: number): Ranges {
  let least = hashes[0];
  let most = least;
  for (let at = 0; at < hashes.length; at += stride) {
    if (hashes[at] < least) least = hashes[at];
    if (hashes[at] > most) most = hashes[at];
  }
  const starts = new Int32Array(count + 1);
  const scale = count / (most - least + 1);
  for (let at = 0; at < hashes.length; at += stride) starts[(((hashes[at] - least) * scale) | 0) + 1] += SLOT_NUMBERS;
  for (let range = 1; range <= count; range++) starts[range] += starts[range - 1];
  return { least, scale, starts };
}

/** Makes a slot of each entry, in its block. Gives where the blocks end. */
function dealEntries({ hashes, checks, logarithms }: Entries, slots: Int32Array): Int32Array {
  const bits = new Int32Array(logarithms.buffer, logarithms.byteOffset, logarithms.length);
  const { least, scale, starts: next } = rangesOf(hashes, 1, Math.ceil(hashes.length / BLOCK_ENTRIES));
  for (let row = 0; row < hashes.length; row++) {
    const range = ((hashes[row] - least) * scale) | 0;
    const to = next[range];
    next[range] += SLOT_NUMBERS;
    slots[to + CHECK] = checks[row] | 1;
    slots[to + HASH] = hashes[row];
    slots[to + BACKOFF - (checks[row] & 1)] = bits[row];
  }
  return next.subarray(0, -1);
}

/** Copies a block's slots to `dealt`, nearly in order. */
function dealSlots(block: Uint32Array, dealt: Int32Array): void {
  const count = (RANGES_PER_ENTRY * block.length) / SLOT_NUMBERS;
  const { least, scale, starts: next } = rangesOf(block.subarray(HASH), SLOT_NUMBERS, count);
  for (let from = 0; from < block.length; from += SLOT_NUMBERS) {
    const range = ((block[from + HASH] - least) * scale) | 0;
    const to = next[range];
    next[range] += SLOT_NUMBERS;
    dealt[to + CHECK] = block[from + CHECK];
    dealt[to + HASH] = block[from + HASH];
    dealt[to + PROBABILITY] = block[from + PROBABILITY];
    dealt[to + BACKOFF] = block[from + BACKOFF];
  }
}

/** An insertion sort after the first `sorted` numbers of `slots`, which joins the two slots of an n-gram as they meet. */
function insertAll(dealt: Int32Array, slots: Int32Array, sorted: number): number {
  let end = sorted;
  for (let next = 0; next < dealt.length; next += SLOT_NUMBERS) {
    const check = dealt[next + CHECK];
    const hash = dealt[next + HASH];
    let place = end;
    while (place > 0 && !isBefore(slots, place - SLOT_NUMBERS, hash, check)) place -= SLOT_NUMBERS;
    if (place < end && slots[place + HASH] === hash && slots[place + CHECK] === check) {
      slots[place + PROBABILITY] |= dealt[next + PROBABILITY];
      slots[place + BACKOFF] |= dealt[next + BACKOFF];
      continue;
    }
    for (let at = end - 1; at >= place; at--) slots[at + SLOT_NUMBERS] = slots[at];
    slots[place + CHECK] = check;
    slots[place + HASH] = hash;
    slots[place + PROBABILITY] = dealt[next + PROBABILITY];
    slots[place + BACKOFF] = dealt[next + BACKOFF];
    end += SLOT_NUMBERS;
  }
  return end;
}

/** From all the entries in some range of hashes: the slots of their table, in order. */
export function slotsOf(entries: Entries): Uint32Array {
  const slots = new Int32Array(SLOT_NUMBERS * entries.hashes.length);
  const unsigned = new Uint32Array(slots.buffer);
  let dealt = new Int32Array(0);
  let [start, sorted] = [0, 0];
  for (const end of dealEntries(entries, slots)) {
    if (dealt.length < end - start) dealt = new Int32Array(2 * (end - start));
    dealSlots(unsigned.subarray(start, end), dealt);
    sorted = insertAll(dealt.subarray(0, end - start), slots, sorted);
    start = end;
  }
  return unsigned.subarray(0, sorted);
}

function isBefore(slots: Int32Array, slot: number, hash: number, check: number): boolean {
  return slots[slot + HASH] === hash ? slots[slot + CHECK] >>> 0 < check >>> 0 : slots[slot + HASH] >>> 0 < hash >>> 0;
}
