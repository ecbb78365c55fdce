import { BLANK, codeAt, HYPHEN, isBefore, pastAll, previous, STOP, TERMINAL, TRIMMED } from './characters';
import { countCharacters, find, hashOf, mix, slotMaskFor } from './spans';

/**
 * Counts of a text's lines, which end at LF or CRLF. A line of white space is empty, and the others are filled. A
 * paragraph is a run of filled lines. Repeats are the occurrences after the first.
 */

export let lines: u32 = 0;
export let endsEmpty: bool = false;
export let filledLines: u32 = 0;
export let lineCharacters: u32 = 0;
export let shortLines: u32 = 0;
export let punctuatedLines: u32 = 0;
export let bulletLines: u32 = 0;
export let ellipsisLines: u32 = 0;
export let repeatedLines: u32 = 0;
export let repeatedLineCharacters: u32 = 0;
export let paragraphs: u32 = 0;
export let repeatedParagraphs: u32 = 0;
export let repeatedParagraphCharacters: u32 = 0;

/** A hash table of lines and paragraphs, with up to four slots for each. */
export const WORK_BYTES_PER_LINE: usize = 2 * 4 * 8;

const LF: u8 = 0x0a;
const CR: u8 = 0x0d;
const BULLET: u32 = 0x2022;
const ELLIPSIS: u32 = 0x2026;
const SHORT_LINE: u32 = 30;

let slots: usize = 0;
let slotMask: u32 = 0;
/** Of the paragraph in hand. Its characters count an LF after each line, so they are 0 only between paragraphs. */
let paragraphHash: u64 = 0;
let paragraphCharacters: u32 = 0;

/** Notes a hash, and says whether it was noted before. */
function isRepeat(hash: u64): bool {
  const key = hash | 1;
  let slot = u32(key >> 32) & slotMask;
  while (load<u64>(slots + 8 * slot) !== 0) {
    if (load<u64>(slots + 8 * slot) === key) return true;
    slot = (slot + 1) & slotMask;
  }
  store<u64>(slots + 8 * slot, key);
  return false;
}

function trimmedEnd(start: usize, end: usize, classes: u32): usize {
  while (isBefore(end, start, classes)) end = previous(end);
  return end;
}

function endsInEllipsis(start: usize, end: usize): bool {
  if (codeAt(previous(end)) === ELLIPSIS) return true;
  return end - start >= 3 && load<u8>(end - 1) === STOP && load<u8>(end - 2) === STOP && load<u8>(end - 3) === STOP;
}

function endParagraph(): void {
  if (paragraphCharacters === 0) return;
  paragraphs++;
  if (isRepeat(paragraphHash)) {
    repeatedParagraphs++;
    repeatedParagraphCharacters += paragraphCharacters - 1;
  }
  paragraphHash = 0;
  paragraphCharacters = 0;
}

/** Paragraphs are those of the text without the white space around it, which ends at `textEnd`. */
function addLine(start: usize, end: usize, textEnd: usize): void {
  let hash = hashOf(start, end);
  let characters = countCharacters(start, end);
  const first = pastAll(start, end, TRIMMED);
  const last = trimmedEnd(start, end, TRIMMED);
  filledLines++;
  lineCharacters += characters;
  shortLines += u32(characters <= SHORT_LINE);
  punctuatedLines += u32(isBefore(end, start, TERMINAL));
  bulletLines += u32(load<u8>(first) === HYPHEN || codeAt(first) === BULLET);
  ellipsisLines += u32(endsInEllipsis(start, last));
  if (isRepeat(hash)) {
    repeatedLines++;
    repeatedLineCharacters += characters;
  }

  const keptStart = filledLines === 1 ? first : start;
  const keptEnd = end >= textEnd ? last : end;
  if (keptEnd - keptStart < end - start) {
    hash = hashOf(keptStart, keptEnd);
    characters = countCharacters(keptStart, keptEnd);
  }
  paragraphHash = mix(rotl<u64>(paragraphHash, 23), hash);
  paragraphCharacters += characters + 1;
}

/** The lines that have a byte or more, which bounds the filled ones. */
export function countWrittenLines(start: usize, end: usize): u32 {
  let count: u32 = 0;
  for (let at = start; at < end; at = find(LF, at, end) + 1) count += u32(load<u8>(at) !== LF);
  return count;
}

/** `work` has `WORK_BYTES_PER_LINE` for each of the `written` lines, and for one more. It writes an LF at `end`. */
export function countLines(start: usize, end: usize, written: u32, work: usize): void {
  lines = filledLines = lineCharacters = shortLines = punctuatedLines = bulletLines = ellipsisLines = 0;
  repeatedLines = repeatedLineCharacters = paragraphs = repeatedParagraphs = repeatedParagraphCharacters = 0;
  slots = work;
  slotMask = slotMaskFor(2 * written);
  memory.fill(slots, 0, 8 * (slotMask + 1));
  store<u8>(end, LF);
  const textEnd = trimmedEnd(start, end, BLANK);
  for (let at = start; at <= end; lines++) {
    const stop = find(LF, at, end);
    endsEmpty = pastAll(at, stop, BLANK) >= stop;
    if (endsEmpty) endParagraph();
    else addLine(at, stop - usize(stop < end && load<u8>(stop - 1) === CR), textEnd);
    at = stop + 1;
  }
  endParagraph();
}
