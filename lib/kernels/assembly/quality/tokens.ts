import { infixEnd, prefixEnd, suffixStart } from './affixes';
import {
  classesAt,
  ENDS_ELISION,
  forgetClassesMet,
  isAt,
  isBefore,
  LETTER,
  next,
  PUNCTUATION,
  SPACE,
} from './characters';
import { countCharacters, hashOf } from './spans';
import { isAddress, isWhole } from './whole';

/**
 * Cuts a text into words and punctuation marks. The published thresholds were tuned on spaCy's tokens, so this follows
 * its method on each stretch between spaces: peel marks off both ends, then cut inside.
 */

/** A token's record has its hash, and the characters in all tokens before it. One more record closes the list. */
export const TOKEN_BYTES: usize = 12;
export const CHARACTERS_BEFORE: usize = 8;

export let hasCompounds: bool = false;

/** Of the last text. A word is a token that is not punctuation. */
export let words: u32 = 0;
export let wordCharacters: u32 = 0;
export let letteredTokens: u32 = 0;

const BLANK_BYTE: u8 = 0x20;

let record: usize = 0;
let tokenCharacters: u32 = 0;
/** Suffixes come off in reverse order, so their ends wait on a stack that grows down from here. */
let stackTop: usize = 0;

function add(start: usize, end: usize): u32 {
  const characters = inline.always(countCharacters(start, end));
  store<u64>(record, inline.always(hashOf(start, end)));
  store<u32>(record, tokenCharacters, CHARACTERS_BEFORE);
  record += TOKEN_BYTES;
  tokenCharacters += characters;
  return characters;
}

function addLettered(start: usize, end: usize): void {
  wordCharacters += add(start, end);
  words++;
  letteredTokens++;
}

function addToken(start: usize, end: usize): void {
  if (start >= end) return;
  let isMark = true;
  for (let at = start; at < end; at = next(at)) {
    const classes = classesAt(at);
    if (classes & LETTER) {
      addLettered(start, end);
      return;
    }
    if (!(classes & PUNCTUATION)) isMark = false;
  }
  const characters = add(start, end);
  if (isMark) return;
  wordCharacters += characters;
  words++;
}

/** It stops at the space that ends the text. Runs of ASCII letters are passed sixteen bytes at a time. */
function pastLetters(at: usize): usize {
  while (true) {
    const places = i8x16.sub(v128.or(v128.load(at), i8x16.splat(0x20)), i8x16.splat(0x61));
    const letters = ctz(~i8x16.bitmask(i8x16.lt_u(places, i8x16.splat(26))));
    at += letters;
    if (letters === 16) continue;
    if (load<u8>(at) < 0x80) return at;
    do {
      if (!(classesAt(at) & LETTER)) return at;
      at = next(at);
    } while (load<u8>(at) >= 0x80);
  }
}

function cutInside(start: usize, lettersEnd: usize, end: usize): void {
  let piece = start;
  if (!isAddress(start, end)) {
    for (let at = lettersEnd; at < end; at = pastLetters(at)) {
      const cutEnd = infixEnd(start, at, end);
      if (cutEnd > at) {
        addToken(piece, at);
        addToken(at, cutEnd);
        at = piece = cutEnd;
        continue;
      }
      const mayElide = isAt(at, end, ENDS_ELISION) && isBefore(at, start, LETTER);
      at = next(at);
      if (!mayElide || !isAt(at, end, LETTER)) continue;
      addToken(piece, at);
      piece = at;
    }
  }
  addToken(piece, end);
}

function staysWhole(start: usize, lettersEnd: usize, end: usize): bool {
  return lettersEnd >= end || isWhole(start, lettersEnd, end, hasCompounds);
}

function splitStretch(start: usize, lettersEnd: usize, end: usize): void {
  let stack = stackTop;
  let isOneToken = staysWhole(start, lettersEnd, end);
  while (!isOneToken) {
    const opened = prefixEnd(start, end);
    const hasPrefix = opened > start;
    if (hasPrefix) {
      addToken(start, opened);
      start = opened;
      lettersEnd = pastLetters(start);
      isOneToken = staysWhole(start, lettersEnd, end);
      if (isOneToken) break;
    }
    const closed = suffixStart(start, end);
    if (closed < end) {
      stack -= 4;
      store<usize>(stack, end);
      end = closed;
      isOneToken = staysWhole(start, lettersEnd, end);
    } else if (!hasPrefix) break;
  }
  if (isOneToken) addToken(start, end);
  else cutInside(start, lettersEnd, end);
  for (; stack < stackTop; stack += 4) {
    addToken(end, load<usize>(stack));
    end = load<usize>(stack);
  }
}

/** Gives how many tokens it wrote. `records` has room for one for each byte, and two more. It writes a space at `end`. */
export function split(start: usize, end: usize, records: usize): u32 {
  words = wordCharacters = letteredTokens = tokenCharacters = 0;
  record = records;
  stackTop = records + TOKEN_BYTES * (end - start + 2);
  store<u16>(end, BLANK_BYTE);
  forgetClassesMet();
  for (let at = start; at < end; ) {
    const lettersEnd = inline.always(pastLetters(at));
    if (load<u8>(lettersEnd) === BLANK_BYTE) {
      if (lettersEnd > at) inline.always(addLettered(at, lettersEnd));
      at = lettersEnd + 1;
      continue;
    }
    let stretchEnd = lettersEnd;
    while (!(classesAt(stretchEnd) & SPACE)) stretchEnd = pastLetters(next(stretchEnd));
    splitStretch(at, lettersEnd, stretchEnd);
    at = next(stretchEnd);
  }
  store<u32>(record, tokenCharacters, CHARACTERS_BEFORE);
  return u32((record - records) / TOKEN_BYTES);
}

/** Whether any of the last text's tokens is spelt as this span. */
export function hasToken(start: usize, end: usize, records: usize): bool {
  const hash = hashOf(start, end);
  for (let token = records; token < record; token += TOKEN_BYTES) if (load<u64>(token) === hash) return true;
  return false;
}
