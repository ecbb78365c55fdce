import {
  AFTER_DIGIT,
  AFTER_INNER_STOP,
  APOSTROPHE,
  BEFORE_DIGIT,
  BEFORE_INNER_STOP,
  BEFORE_LAST_STOP,
  BETWEEN_DIGITS,
  BETWEEN_LETTERS,
  CURRENCY,
  classesAt,
  DIGIT,
  ELIDED,
  HYPHEN,
  INFIX,
  isAt,
  isBefore,
  LETTER,
  next,
  PREFIX,
  previous,
  STARTS_CLITIC,
  STOP,
  SUFFIX,
  UPPER,
} from './characters';
import { CLITIC, isListed, POSSESSIVE, UNIT } from './lexicon';
import { REACH } from './whole';

/** The marks that are cut off the start, the end or the inside of a span. Where there is none, its place is empty. */

const PLUS: u8 = 0x2b;
const LONGEST_LISTED_SUFFIX = 5;
const MOST_HYPHENS: usize = 3;

function pastRun(byte: u8, at: usize, end: usize): usize {
  while (at < end && load<u8>(at) === byte) at++;
  return at;
}

export function prefixEnd(start: usize, end: usize): usize {
  const classes = classesAt(start);
  if (classes & PREFIX) return next(start);
  if (classes & ELIDED)
    return isAt(start + 1, end, APOSTROPHE) && isAt(next(start + 1), end, LETTER) ? next(start + 1) : start;
  if (load<u8>(start) === PLUS) return isAt(start + 1, end, DIGIT) ? start : start + 1;
  const stopsEnd = pastRun(STOP, start, end);
  return stopsEnd - start >= 2 ? stopsEnd : start;
}

function lastStopsStart(start: usize, end: usize): usize {
  let at = end - 1;
  while (at > start && end - at < REACH && load<u8>(at - 1) === STOP) at--;
  if (end - at >= 2 || isBefore(at, start, BEFORE_LAST_STOP)) return at;
  return isBefore(at, start, UPPER) && isBefore(previous(at), start, UPPER) ? at : end;
}

function isListedSuffix(start: usize, at: usize, end: usize): bool {
  if (isBefore(at, start, DIGIT) && (isListed(UNIT, at, end) || (isAt(at, end, CURRENCY) && next(at) === end)))
    return true;
  if (!isAt(at, end, STARTS_CLITIC)) return false;
  return isListed(POSSESSIVE, at, end) || (isBefore(at, start, LETTER) && isListed(CLITIC, at, end));
}

/** That of the longest suffix. No listed one ends in a mark that is a suffix by itself. */
export function suffixStart(start: usize, end: usize): usize {
  if (load<u8>(end - 1) === STOP) return lastStopsStart(start, end);
  if (isBefore(end, start, SUFFIX)) return previous(end);
  let found = end;
  for (let at = end, characters = 0; at > start && characters < LONGEST_LISTED_SUFFIX; characters++) {
    at = previous(at);
    if (isListedSuffix(start, at, end)) found = at;
  }
  return found;
}

export function infixEnd(start: usize, at: usize, end: usize): usize {
  const classes = classesAt(at);
  let after = next(at);
  if (classes & INFIX) return after;
  if (load<u8>(at) === STOP) {
    after = pastRun(STOP, at, end);
    const isCut = after - at >= 2 || (isBefore(at, start, BEFORE_INNER_STOP) && isAt(after, end, AFTER_INNER_STOP));
    return isCut ? after : at;
  }
  if (isBefore(at, start, DIGIT)) {
    const isInNumber = isAt(after, end, DIGIT) || (after < end && load<u8>(after) === HYPHEN);
    return (classes & BETWEEN_DIGITS && isInNumber) || (classes & AFTER_DIGIT && isAt(after, end, LETTER)) ? after : at;
  }
  if (!isBefore(at, start, LETTER)) return at;
  if (load<u8>(at) === HYPHEN) after = pastRun(HYPHEN, at, min(end, at + MOST_HYPHENS));
  const isCut =
    (classes & BETWEEN_LETTERS && isAt(after, end, LETTER)) || (classes & BEFORE_DIGIT && isAt(after, end, DIGIT));
  return isCut ? after : at;
}
