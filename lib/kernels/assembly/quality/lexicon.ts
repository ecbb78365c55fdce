import { foldedAt, next } from './characters';
import { hashOf, mix } from './spans';

/** A language's lists of words, in one hash table. lib/text/quality/splitting.ts says what each list means. */

export const WHOLE: u32 = 1;
export const NOT_WHOLE: u32 = 2;
export const FIRST_PART: u32 = 3;
export const LINK: u32 = 4;
/** The lists from here on are compared as they are written, and those above by their folded characters. */
export const UNIT: u32 = 5;
export const CLITIC: u32 = 6;
export const POSSESSIVE: u32 = 7;

/** Several times the words of any language. */
const SLOTS: u32 = 2048;
const slots = memory.data(8 * SLOTS, 8);

function keyOf(list: u32, start: usize, end: usize): u64 {
  if (list >= UNIT) return mix(hashOf(start, end), list) | 1;
  let key = mix(0, list);
  for (let at = start; at < end; at = next(at)) key = mix(key, inline.always(foldedAt(at)));
  return key | 1;
}

function slotOf(key: u64): usize {
  let index = u32(key >> 32) & (SLOTS - 1);
  while (load<u64>(slots + 8 * index) !== 0 && load<u64>(slots + 8 * index) !== key) index = (index + 1) & (SLOTS - 1);
  return slots + 8 * index;
}

export function addWord(list: u32, start: usize, end: usize): void {
  const key = keyOf(list, start, end);
  store<u64>(slotOf(key), key);
}

export function isListed(list: u32, start: usize, end: usize): bool {
  return load<u64>(slotOf(keyOf(list, start, end))) !== 0;
}
