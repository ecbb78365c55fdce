/** Finds where a word ends, as the regular expressions in lib/text/tokenizer/bpe/patterns.ts do, but on UTF-8. */

const GPT_2: i32 = 0;
const GPT_4: i32 = 1;
/** The caller has cut the words already, and has put `WORD_END` after each. */
export const ALREADY_CUT: i32 = 2;
/** No UTF-8 has this byte. */
const WORD_END: u8 = 0xff;

export let pattern: i32 = GPT_2;
/** The longest run of digits in a word. With GPT-2's pattern it is 1 if digits were set apart first, else 0 for no limit. */
export let mostDigits: i32 = 0;

/** A byte for each code point below `classCount`, which gives its class. */
export let classes: usize = 0;
export let classCount: u32 = 0;
const SIGN: u8 = 0;
const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const WHITE: u8 = 3;
/** The class of the end of the text. */
const NOTHING: u8 = 4;

const SPACE: u8 = 0x20;
const APOSTROPHE: u8 = 0x27;
const LOWER_CASE_BIT: u32 = 0x20;
/** U+017F as it lies in memory. It matches "s" where case is ignored. */
const LONG_S: u16 = 0xbfc5;

function pastCharacter(at: usize): usize {
  const lead = u32(load<u8>(at));
  return at + (lead < 0xc0 ? 1 : clz(~lead << 24));
}

function classAt(at: usize, end: usize): u8 {
  if (at >= end) return NOTHING;
  const lead = u32(load<u8>(at));
  if (lead < 0x80) return load<u8>(classes + lead);
  const length = pastCharacter(at) - at;
  let code = lead & (0x7f >> u32(length));
  for (let index: usize = 1; index < length; index++) code = (code << 6) | (load<u8>(at + index) & 0x3f);
  return code < classCount ? load<u8>(classes + code) : SIGN;
}

function pastRun(start: usize, end: usize, wanted: u8): usize {
  let at = start;
  while (inline.always(classAt(at, end)) === wanted) at = pastCharacter(at);
  return at;
}

function isLineBreak(at: usize): bool {
  return load<u8>(at) === 0x0a || load<u8>(at) === 0x0d;
}

function isLetter(code: u32, letter: string): bool {
  return code === u32(letter.charCodeAt(0));
}

/** Past 's, 't, 'm, 'd, 're, 've or 'll, or else `start`. */
function pastContraction(start: usize, end: usize, ignoresCase: bool): usize {
  const caseBit = ignoresCase ? LOWER_CASE_BIT : 0;
  const first = start + 1 < end ? u32(load<u8>(start + 1)) | caseBit : 0;
  const second = start + 2 < end ? u32(load<u8>(start + 2)) | caseBit : 0;
  if (isLetter(first, 's') || isLetter(first, 't') || isLetter(first, 'm') || isLetter(first, 'd')) return start + 2;
  if ((isLetter(first, 'r') || isLetter(first, 'v')) && isLetter(second, 'e')) return start + 3;
  if (isLetter(first, 'l') && isLetter(second, 'l')) return start + 3;
  return ignoresCase && second !== 0 && load<u16>(start + 1) === LONG_S ? start + 3 : start;
}

/** A run of white space leaves its last character to the word that follows, unless that is its only one. */
function beforeLastCharacter(start: usize, runEnd: usize): usize {
  let last = runEnd - 1;
  while (last > start && (load<u8>(last) & 0xc0) === 0x80) last--;
  return last > start ? last : runEnd;
}

/** Where digits are set apart first, the pattern sees each one as the end of the text. */
function endsText(found: u8): bool {
  return found === NOTHING || (found === DIGIT && mostDigits === 1);
}

function pastGpt2Word(start: usize, end: usize): usize {
  const first = load<u8>(start) === SPACE ? start + 1 : start;
  const found = classAt(first, end);
  if (found !== WHITE && !endsText(found)) return pastRun(pastCharacter(first), end, found);
  if (found === DIGIT && first === start) return pastCharacter(start);
  const runEnd = pastRun(start, end, WHITE);
  return endsText(classAt(runEnd, end)) ? runEnd : beforeLastCharacter(start, runEnd);
}

function pastGpt4Word(start: usize, end: usize): usize {
  const first = classAt(start, end);
  let at = pastCharacter(start);
  if (first === LETTER) return pastRun(at, end, LETTER);
  if (first === DIGIT) {
    for (let digits = 1; digits < mostDigits && classAt(at, end) === DIGIT; digits++) at = pastCharacter(at);
    return at;
  }
  const second = classAt(at, end);
  if (second === LETTER && !isLineBreak(start)) return pastRun(at, end, LETTER);
  if (first === SIGN || (second === SIGN && load<u8>(start) === SPACE)) {
    at = pastRun(at, end, SIGN);
    while (at < end && isLineBreak(at)) at++;
    return at;
  }
  const runEnd = pastRun(at, end, WHITE);
  for (at = runEnd; at > start; at--) if (isLineBreak(at - 1)) return at;
  return runEnd >= end ? runEnd : beforeLastCharacter(start, runEnd);
}

/** The end of the word that begins at `start`, in a text that ends at `end`. */
export function pastWord(start: usize, end: usize): usize {
  let at = start;
  if (pattern === ALREADY_CUT) {
    while (at < end && load<u8>(at) !== WORD_END) at++;
    return at;
  }
  if (load<u8>(start) === APOSTROPHE) at = pastContraction(start, end, pattern === GPT_4);
  if (at === start) at = pattern === GPT_4 ? pastGpt4Word(start, end) : pastGpt2Word(start, end);
  return min(at, end);
}
