import { describe } from '../quality';

/**
 * The classes of characters, and steps through UTF-8. lib/text/quality/splitting.ts says what each class means, and
 * gives each language its members.
 */

export const KNOWN: u32 = 1 << 0;
export const SPACE: u32 = 1 << 1;
export const BLANK: u32 = 1 << 2;
export const TRIMMED: u32 = 1 << 3;
export const LETTER: u32 = 1 << 4;
export const LOWER: u32 = 1 << 5;
export const UPPER: u32 = 1 << 6;
export const DIGIT: u32 = 1 << 7;
export const CURRENCY: u32 = 1 << 8;
export const APOSTROPHE: u32 = 1 << 9;
export const PUNCTUATION: u32 = 1 << 10;
export const TERMINAL: u32 = 1 << 11;
export const PREFIX: u32 = 1 << 12;
export const ELIDED: u32 = 1 << 13;
export const SUFFIX: u32 = 1 << 14;
export const STARTS_CLITIC: u32 = 1 << 15;
export const BEFORE_LAST_STOP: u32 = 1 << 16;
export const BEFORE_INNER_STOP: u32 = 1 << 17;
export const AFTER_INNER_STOP: u32 = 1 << 18;
export const INFIX: u32 = 1 << 19;
export const BETWEEN_LETTERS: u32 = 1 << 20;
export const BETWEEN_DIGITS: u32 = 1 << 21;
export const AFTER_DIGIT: u32 = 1 << 22;
export const BEFORE_DIGIT: u32 = 1 << 23;
export const ENDS_ELISION: u32 = 1 << 24;
export const UNSPACED: u32 = 1 << 25;
export const MARK_IN_WHOLE: u32 = 1 << 26;

export const STOP: u8 = 0x2e;
export const HYPHEN: u8 = 0x2d;

/** For each code point: its classes, then the code point that stands for it in the lexicon. ASCII is filled at the start. */
export let characterTable: usize = 0;
/** The classes of all characters beyond ASCII that were looked up since this was cleared. */
export let classesMet: u32 = 0;

const ENTRY_BYTES = 8;
const LAST_CODE: u32 = 0x10ffff;

export function forgetClassesMet(): void {
  classesMet = 0;
}

function isContinuation(at: usize): bool {
  return (load<u8>(at) & 0xc0) === 0x80;
}

export function next(at: usize): usize {
  do at++;
  while (isContinuation(at));
  return at;
}

export function previous(at: usize): usize {
  do at--;
  while (isContinuation(at));
  return at;
}

export function codeAt(at: usize): u32 {
  const lead = u32(load<u8>(at));
  if (lead < 0x80) return lead;
  const second = u32(load<u8>(at, 1) & 0x3f);
  if (lead < 0xe0) return ((lead & 0x1f) << 6) | second;
  const tail = (second << 6) | u32(load<u8>(at, 2) & 0x3f);
  if (lead < 0xf0) return ((lead & 0x0f) << 12) | tail;
  return min(((lead & 0x07) << 18) | (tail << 6) | u32(load<u8>(at, 3) & 0x3f), LAST_CODE);
}

function entryBeyondAscii(at: usize): usize {
  const code = codeAt(at);
  const entry = characterTable + ENTRY_BYTES * code;
  if (load<u32>(entry) === 0) describe(code, entry);
  classesMet |= load<u32>(entry);
  return entry;
}

/** Node does not inline one WebAssembly function in another, so the hottest calls ask the compiler to. */
function entryAt(at: usize): usize {
  const byte = u32(load<u8>(at));
  return byte < 0x80 ? characterTable + ENTRY_BYTES * byte : entryBeyondAscii(at);
}

export function classesAt(at: usize): u32 {
  return load<u32>(inline.always(entryAt(at)));
}

export function foldedAt(at: usize): u32 {
  return load<u32>(inline.always(entryAt(at)), 4);
}

/** Whether a character starts at `at`, before `end`, and is of any of the classes. */
export function isAt(at: usize, end: usize, classes: u32): bool {
  return at < end && (inline.always(classesAt(at)) & classes) !== 0;
}

/** The same for the character that ends at `at`, after `start`. */
export function isBefore(at: usize, start: usize, classes: u32): bool {
  return at > start && (inline.always(classesAt(previous(at))) & classes) !== 0;
}

export function pastAll(at: usize, end: usize, classes: u32): usize {
  while (isAt(at, end, classes)) at = next(at);
  return at;
}
