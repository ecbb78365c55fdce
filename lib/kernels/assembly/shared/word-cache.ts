/**
 * Cuts text into words, and finds for each its entry in a cache. A word's hash alone decides its entry, which it takes
 * from any other word, so a batch of entries can be fetched from memory ahead of use. An entry starts with its word
 * and one number. What follows is up to the kernel.
 */

/** There is one entry more than `cacheEntries`, for the words that are too long. */
export let cache: usize = 0;
export let cacheEntries: u32 = 0;
export let entryBytes: usize = 0;
/** Only there so that the compiler keeps the reads that fetch entries ahead. */
export let fetched: u32 = 0;

export const SPACE: u8 = 0x20;
const LONGEST_CACHED: usize = 28;
export const NUMBER: usize = 28;
export const PAYLOAD: usize = 32;

/** For each word in hand: its start, its length and its entry. */
export const WORD_BYTES: usize = 12;
export const LENGTH: usize = 4;
export const ENTRY: usize = 8;
export const LIST_BYTES: usize = 12 * 256;
/** Threads that share a memory each need a list of their own. */
export let words = memory.data(12 * 256, 4);

const isSeparator = memory.data(32, 16);

/** A space parts words, and so does each control character whose bit is set. */
export function separateAt(controls: u32): void {
  for (let byte: u32 = 0; byte < 32; byte++) store<i8>(isSeparator + byte, -i8((controls >> byte) & 1));
}

/** A bit for each of sixteen bytes. */
function separatorsAt(at: usize): i32 {
  const bytes = v128.load(at);
  const low = i8x16.swizzle(v128.load(isSeparator), bytes);
  const high = i8x16.swizzle(v128.load(isSeparator, 16), i8x16.sub(bytes, i8x16.splat(16)));
  return i8x16.bitmask(v128.or(v128.or(low, high), i8x16.eq(bytes, i8x16.splat(SPACE))));
}

/** Sixteen bytes of a word's key, padded as if with spaces. A kernel whose words may end in one must check their length too. */
function keyAt(start: usize, length: usize): v128 {
  const places = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return v128.and(v128.xor(v128.load(start), i8x16.splat(SPACE)), i8x16.lt_s(places, i8x16.splat(i8(length))));
}

export function entryFor(start: usize, length: usize): usize {
  let index = cacheEntries;
  if (length <= LONGEST_CACHED) {
    const folded = v128.xor(keyAt(start, length), keyAt(start + 16, length - 16));
    const low = u64(i64x2.extract_lane(folded, 0)) * 0x9e3779b97f4a7c15;
    const hash = (low ^ (low >> 32) ^ u64(i64x2.extract_lane(folded, 1))) * 0xbf58476d1ce4e5b9;
    index = u32(((hash >> 32) * u64(cacheEntries)) >> 32);
  }
  return cache + usize(index) * entryBytes;
}

/** The loop is bare, so that its reads wait for memory together. */
export function fetchEntries(listEnd: usize): void {
  const last = entryBytes - 4;
  let read: u32 = 0;
  for (let word = words; word < listEnd; word += WORD_BYTES) {
    const entry = load<usize>(word, ENTRY);
    read |= load<u32>(entry) | load<u32>(entry + last);
  }
  fetched = read;
}

/** Lists the next words in `words`, and gives the end of the list. It writes a space at `end`. */
export function listWords(start: usize, end: usize): usize {
  store<u8>(end, SPACE);
  let word = words;
  for (let at = start; at < end && word < words + LIST_BYTES; at++) {
    const first = at;
    let separators = separatorsAt(at);
    for (; separators === 0; separators = separatorsAt(at)) at += 16;
    at += ctz(separators);
    if (at === first) continue;
    store<usize>(word, first);
    store<usize>(word, at - first, LENGTH);
    store<usize>(word, entryFor(first, at - first), ENTRY);
    word += WORD_BYTES;
  }
  fetchEntries(word);
  return word;
}

/** Where to list from next. A list that is not full has reached the end of the text. */
export function pastWords(listEnd: usize, end: usize): usize {
  const last = listEnd - WORD_BYTES;
  return listEnd < words + LIST_BYTES ? end : load<usize>(last) + load<usize>(last, LENGTH);
}

export function holds(entry: usize, start: usize, length: usize): bool {
  const head = v128.xor(v128.load(entry), keyAt(start, length));
  const tail = v128.xor(i32x4.replace_lane(v128.load(entry, 16), 3, 0), keyAt(start + 16, length - 16));
  return length <= LONGEST_CACHED && !v128.any_true(v128.or(head, tail));
}

export function claim(entry: usize, start: usize, length: usize, number: i32): void {
  v128.store(entry, keyAt(start, length));
  v128.store(entry, keyAt(start + 16, length - 16), 16);
  store<i32>(entry, number, NUMBER);
}
