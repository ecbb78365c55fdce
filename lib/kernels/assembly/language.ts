import { addCharacterNgrams, addOwnRow, addWordNgrams, sumBytes, wordNgrams } from './language/features';
import { hashBytes } from './shared/dictionary';
import {
  claim,
  ENTRY,
  holds,
  LENGTH,
  listWords,
  NUMBER,
  PAYLOAD,
  pastWords,
  separateAt,
  WORD_BYTES,
  words,
} from './shared/word-cache';

export * from './language/features';
export * from './shared/dictionary';
export { cache, cacheEntries, entryBytes, fetched, words } from './shared/word-cache';

/**
 * The mean input vector of a line, for fastText's classifiers. lib/text/language/fasttext.ts drives it. The cache has
 * each word's number of rows and their sum, so most words cost one vector in place of some twenty n-grams.
 */

/** The result, in single precision, and the sum of the words in hand, in double. */
export let hidden: usize = 0;
export let partial: usize = 0;

/** In place of a number of rows, for tokens that are not words. */
const LABEL = -1;
const LINE_ENDS = -2;

/** `</s>` and `__label__`, as they lie in memory. */
const END_TOKEN: u32 = 0x3e732f3c;
const LABEL_HEAD: u64 = 0x5f6c6562616c5f5f;
const LABEL_TAIL: u8 = 0x5f;

// NUL, tab, LF, VT, FF and CR.
separateAt(0b11_1110_0000_0001);

function clear(sum: usize): void {
  for (let at: usize = 0; at < sumBytes; at += 16) v128.store(sum + at, f32x4.splat(0));
}

function sumRows(start: usize, length: usize, sum: usize): i32 {
  if (length > 8 && load<u64>(start) === LABEL_HEAD && load<u8>(start, 8) === LABEL_TAIL) return LABEL;
  if (length === 4 && load<u32>(start) === END_TOKEN) return LINE_ENDS;
  clear(sum);
  return addOwnRow(start, start + length, sum) + addCharacterNgrams(start, start + length, sum);
}

function addPair(sum: usize, pair: usize): void {
  v128.store(sum, f64x2.add(v128.load(sum), f64x2.promote_low_f32x4(v128.load64_zero(pair))));
}

function addToPartial(vector: usize): void {
  for (let at: usize = 0; at < sumBytes; at += 32) {
    const sum = partial + 2 * at;
    addPair(sum, vector + at);
    addPair(sum + 16, vector + at + 8);
    addPair(sum + 32, vector + at + 16);
    addPair(sum + 48, vector + at + 24);
  }
}

function flushPartial(): void {
  for (let at: usize = 0; at < sumBytes; at += 4) {
    store<f32>(hidden + at, f32(f64(load<f32>(hidden + at)) + load<f64>(partial + 2 * at)));
    store<f64>(partial + 2 * at, 0);
  }
}

/** Leaves the mean in `hidden`, and gives its number of rows. `hashes` has room for a hash of each word, if needed. */
export function embed(start: usize, length: usize, hashes: usize): i32 {
  const end = start + length;
  clear(hidden);
  let rows = 0;
  let hashed = 0;
  for (let at = start; at < end; ) {
    const listEnd = listWords(at, end);
    at = pastWords(listEnd, end);
    for (let word = words; word < listEnd; word += WORD_BYTES) {
      const first = load<usize>(word);
      const size = load<usize>(word, LENGTH);
      const entry = load<usize>(word, ENTRY);
      if (!holds(entry, first, size)) claim(entry, first, size, sumRows(first, size, entry + PAYLOAD));
      const wordRows = load<i32>(entry, NUMBER);
      if (wordRows === LABEL) continue;
      if (wordRows === LINE_ENDS) {
        at = end;
        break;
      }
      rows += wordRows;
      addToPartial(entry + PAYLOAD);
      if (wordNgrams > 1) store<u32>(hashes + 4 * hashed++, hashBytes(first, first + size));
    }
    flushPartial();
  }

  store<u32>(end, END_TOKEN);
  rows += addOwnRow(end, end + 4, hidden);
  if (wordNgrams > 1) {
    store<u32>(hashes + 4 * hashed++, hashBytes(end, end + 4));
    rows += addWordNgrams(hashes, hashed, hidden);
  }
  for (let at = hidden; at < hidden + sumBytes; at += 4) store<f32>(at, f32(f64(load<f32>(at)) / f64(rows)));
  return rows;
}
