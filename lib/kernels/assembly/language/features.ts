import { FNV_START, hashByte, indexOfWord, wordCount } from '../shared/dictionary';

/** Which rows of a fastText model's input matrix stand for a word or a run of words, after its `dictionary.cc`. */

/** The matrix, and the bytes of one of its rows. Sums take `sumBytes`, a multiple of 64 whose spare lanes mean nothing. */
export let input: usize = 0;
export let rowBytes: usize = 0;
export let sumBytes: usize = 0;
export let buckets: u32 = 0;
export let shortestNgram: i32 = 0;
export let longestNgram: i32 = 0;
export let wordNgrams: i32 = 0;

/**
 * In a pruned model, for every 32 buckets: a bit for each that has a row, then how many earlier buckets have one.
 * That is small enough to stay in the processor's cache, and it indexes `keptRows`.
 */
export let keptBits: usize = 0;
export let keptRows: usize = 0;

const WORD_NGRAM_MULTIPLIER: u64 = 116049371;
const OPENING: u8 = 0x3c;
const CLOSING: u8 = 0x3e;

/** Rows are listed before they are added, so that their reads from memory overlap. */
const MOST_LISTED = 256;
export let listed: usize = 0;

function isContinuation(at: usize): bool {
  return (load<u8>(at) & 0xc0) === 0x80;
}

function addRow(row: u32, sum: usize): void {
  const values = input + usize(row) * rowBytes;
  for (let at: usize = 0; at < sumBytes; at += 64) {
    v128.store(sum + at, f32x4.add(v128.load(sum + at), v128.load(values + at)));
    v128.store(sum + at, f32x4.add(v128.load(sum + at, 16), v128.load(values + at, 16)), 16);
    v128.store(sum + at, f32x4.add(v128.load(sum + at, 32), v128.load(values + at, 32)), 32);
    v128.store(sum + at, f32x4.add(v128.load(sum + at, 48), v128.load(values + at, 48)), 48);
  }
}

/** Lists a bucket if it has a row, with no branch on that, and gives the list's new length. */
function list(bucket: u32, count: i32): i32 {
  if (keptBits === 0) {
    store<u32>(listed + 4 * count, bucket);
    return count + 1;
  }
  const group = keptBits + 8 * (bucket >> 5);
  const bits = load<u32>(group);
  const bit = u32(1) << (bucket & 31);
  store<u32>(listed + 4 * count, load<u32>(group, 4) + popcnt(bits & (bit - 1)));
  return count + i32((bits & bit) !== 0);
}

function addListed(count: i32, sum: usize): i32 {
  for (let index = 0; index < count; index++) {
    const item = load<u32>(listed + 4 * index);
    addRow(wordCount + (keptBits === 0 ? item : load<u32>(keptRows + 4 * item)), sum);
  }
  return count;
}

/** The functions below add to `sum`, and give how many rows they added. This one adds a word's own, if it has one. */
export function addOwnRow(start: usize, end: usize, sum: usize): i32 {
  const row = indexOfWord(start, end);
  if (row >= 0) addRow(row, sum);
  return i32(row >= 0);
}

/** The bytes on either side of the word are borrowed, to put it between < and >. */
export function addCharacterNgrams(wordStart: usize, wordEnd: usize, sum: usize): i32 {
  if (buckets === 0) return 0;
  const start = wordStart - 1;
  const end = wordEnd + 1;
  const before = load<u8>(start);
  const after = load<u8>(wordEnd);
  store<u8>(start, OPENING);
  store<u8>(wordEnd, CLOSING);

  let rows = 0;
  let count = 0;
  for (let first = start; first < end; first++) {
    if (isContinuation(first)) continue;
    let hash = FNV_START;
    for (let at = first, characters = 1; at < end && characters <= longestNgram; characters++) {
      do hash = hashByte(hash, at++);
      while (at < end && isContinuation(at));
      if (characters < shortestNgram || (characters === 1 && (first === start || at === end))) continue;
      count = list(hash % buckets, count);
      if (count < MOST_LISTED) continue;
      rows += addListed(count, sum);
      count = 0;
    }
  }
  store<u8>(start, before);
  store<u8>(wordEnd, after);
  return rows + addListed(count, sum);
}

/** The runs of two or more words, from the words' hashes. */
export function addWordNgrams(hashes: usize, words: i32, sum: usize): i32 {
  let rows = 0;
  for (let first = 0; first < words && buckets > 0; first++) {
    let hash = u64(i64(load<i32>(hashes + 4 * first)));
    for (let next = first + 1; next < words && next - first < wordNgrams; next++) {
      hash = hash * WORD_NGRAM_MULTIPLIER + u64(i64(load<i32>(hashes + 4 * next)));
      rows += addListed(list(u32(hash % u64(buckets)), 0), sum);
    }
  }
  return rows;
}
