import {
  APOSTROPHE,
  DIGIT,
  foldedAt,
  HYPHEN,
  isAt,
  LETTER,
  LOWER,
  MARK_IN_WHOLE,
  next,
  pastAll,
  STOP,
} from './characters';
import { FIRST_PART, isListed, LINK, NOT_WHOLE, WHOLE } from './lexicon';
import { countCharacters, find } from './spans';

/** The spans that stay one token although they hold punctuation: listed words, compounds and addresses. */

/** Nothing longer is sought, so that a very long stretch takes linear time. */
export const REACH: u32 = 64;

const SLASH: u8 = 0x2f;
const COLON: u8 = 0x3a;
const AT_SIGN: u8 = 0x40;
const UNDERSCORE: u8 = 0x5f;
const QUESTION_MARK: u8 = 0x3f;
const HASH_SIGN: u8 = 0x23;
const SMALL_A: u8 = 0x61;
const SMALL_D: u32 = 0x64;
const MOST_LABELS = 8;

function hasOnlyHyphensAnd(classes: u32, start: usize, end: usize): bool {
  for (let at = start; at < end; at = next(at)) if (load<u8>(at) !== HYPHEN && !isAt(at, end, classes)) return false;
  return true;
}

/** A listed link, or `d'` and a word, as in "chef-d'œuvre-né". */
function isLink(start: usize, end: usize): bool {
  if (isListed(LINK, start, end)) return true;
  if (foldedAt(start) !== SMALL_D || !isAt(start + 1, end, APOSTROPHE)) return false;
  const word = next(start + 1);
  return word < end && pastAll(word, end, LETTER) === end;
}

/** Such as "anti-gel" or "arc-en-ciel". */
function isCompound(start: usize, hyphen: usize, end: usize): bool {
  const second = hyphen + 1;
  if (!isAt(second, end, LETTER)) return false;
  if (isListed(FIRST_PART, start, hyphen) && hasOnlyHyphensAnd(LETTER | APOSTROPHE, second, end))
    return !isListed(NOT_WHOLE, start, end);
  const third = find(HYPHEN, second, end) + 1;
  return third < end && isLink(second, third - 1) && hasOnlyHyphensAnd(LETTER, third, end);
}

/** `lettersEnd` is the span's first character that is no letter. */
export function isWhole(start: usize, lettersEnd: usize, end: usize, hasCompounds: bool): bool {
  if (!isAt(lettersEnd, end, MARK_IN_WHOLE) || end - start > 4 * REACH || countCharacters(start, end) > REACH)
    return false;
  if (isListed(WHOLE, start, end)) return true;
  return hasCompounds && lettersEnd > start && load<u8>(lettersEnd) === HYPHEN && isCompound(start, lettersEnd, end);
}

function pastScheme(start: usize, end: usize): usize {
  let at = start;
  while (at < end && u8(load<u8>(at) - SMALL_A) < 26) at++;
  const hasSlashes = at + 3 <= end && load<u8>(at) === COLON && load<u8>(at, 1) === SLASH && load<u8>(at, 2) === SLASH;
  return hasSlashes && at - start >= 2 && at - start <= 10 ? at + 3 : start;
}

/** Such as "org", and then perhaps a port, before the end or a path. */
function isTopDomain(start: usize, end: usize): bool {
  let at = pastAll(start, end, LOWER);
  const letters = countCharacters(start, at);
  if (letters < 2 || letters > 24) return false;
  if (at < end && load<u8>(at) === COLON && isAt(at + 1, end, DIGIT)) at = pastAll(at + 1, end, DIGIT);
  const mark = load<u8>(at);
  return at === end || mark === SLASH || mark === QUESTION_MARK || mark === HASH_SIGN;
}

function startsWithHost(start: usize, end: usize): bool {
  let at = start;
  for (let labels = 0; labels < MOST_LABELS && isAt(at, end, LETTER | DIGIT); labels++) {
    const label = at;
    while (at < end && (isAt(at, end, LETTER | DIGIT) || load<u8>(at) === HYPHEN || load<u8>(at) === UNDERSCORE))
      at = next(at);
    if (at === end || load<u8>(at) !== STOP || countCharacters(label, at) > REACH) return false;
    if (isTopDomain(++at, end)) return true;
  }
  return false;
}

/** A URL, a bare host or an e-mail address. */
export function isAddress(start: usize, end: usize): bool {
  const user = pastScheme(start, end);
  if (startsWithHost(user, end)) return true;
  const sign = find(AT_SIGN, user, end);
  if (sign === user || sign === end || find(SLASH, user, sign) < sign) return false;
  return countCharacters(user, sign) <= REACH && startsWithHost(sign + 1, end);
}
