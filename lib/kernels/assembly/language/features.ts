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

/**
 * Hashes are listed, then turned into rows, then added, each in a loop of its own. The reads from memory of a loop
 * overlap, which a branch that cannot be predicted would prevent.
 */
const LIST_BYTES: usize = 4 * 512;
export let listed: usize = 0;

function isContinuation(at: usize): bool {
  return (load<u8>(at) & 0xc0) === 0x80;
}

/** Adds the rows that start at the listed addresses. */
function addRows(listEnd: usize, sum: usize): void {
  for (let at: usize = 0; at < sumBytes; at += 64) {
    let first = v128.load(sum + at);
    let second = v128.load(sum + at, 16);
    let third = v128.load(sum + at, 32);
    let fourth = v128.load(sum + at, 48);
    for (let item = listed; item < listEnd; item += 4) {
      const values = load<usize>(item) + at;
      first = f32x4.add(first, v128.load(values));
      second = f32x4.add(second, v128.load(values, 16));
      third = f32x4.add(third, v128.load(values, 32));
      fourth = f32x4.add(fourth, v128.load(values, 48));
    }
    v128.store(sum + at, first);
    v128.store(sum + at, second, 16);
    v128.store(sum + at, third, 32);
    v128.store(sum + at, fourth, 48);
  }
}

/** Leaves in the list the buckets of its hashes, if they have a row, and gives its new end. */
function toBuckets(listEnd: usize): usize {
  const count = buckets;
  const groups = keptBits;
  let kept = listed;
  for (let item = kept; item < listEnd; item += 4) {
    const bucket = load<u32>(item) % count;
    store<u32>(kept, bucket);
    kept += groups === 0 ? 4 : 4 * ((load<u32>(groups + 8 * (bucket >> 5)) >> bucket) & 1);
  }
  return kept;
}

function rowOf(bucket: u32): u32 {
  if (keptBits === 0) return wordCount + bucket;
  const group = keptBits + 8 * (bucket >> 5);
  const rank = load<u32>(group, 4) + popcnt(load<u32>(group) & ((u32(1) << bucket) - 1));
  return wordCount + load<u32>(keptRows + 4 * rank);
}

function addHashes(listEnd: usize, sum: usize): i32 {
  const end = toBuckets(listEnd);
  for (let item = listed; item < end; item += 4) store<usize>(item, input + usize(rowOf(load<u32>(item))) * rowBytes);
  addRows(end, sum);
  return i32(end - listed) >> 2;
}

/** The functions below add to `sum`, and give how many rows they added. This one adds a word's own, if it has one. */
export function addOwnRow(start: usize, end: usize, sum: usize): i32 {
  const row = indexOfWord(start, end);
  if (row < 0) return 0;
  store<usize>(listed, input + usize(row) * rowBytes);
  addRows(listed + 4, sum);
  return 1;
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

  const shortest = shortestNgram;
  const longest = longestNgram;
  const full = listed + LIST_BYTES;
  let rows = 0;
  let next = listed;
  for (let first = start; first < end; first++) {
    if (isContinuation(first)) continue;
    let hash = FNV_START;
    for (let at = first, characters = 1; at < end && characters <= longest; characters++) {
      do hash = hashByte(hash, at++);
      while (at < end && isContinuation(at));
      if (characters < shortest || (characters === 1 && (first === start || at === end))) continue;
      store<u32>(next, hash);
      next += 4;
      if (next < full) continue;
      rows += addHashes(next, sum);
      next = listed;
    }
  }
  store<u8>(start, before);
  store<u8>(wordEnd, after);
  return rows + addHashes(next, sum);
}

/** The runs of two or more words, from the words' hashes. */
export function addWordNgrams(hashes: usize, words: i32, sum: usize): i32 {
  let rows = 0;
  for (let first = 0; first < words && buckets > 0; first++) {
    let hash = u64(i64(load<i32>(hashes + 4 * first)));
    for (let next = first + 1; next < words && next - first < wordNgrams; next++) {
      hash = hash * WORD_NGRAM_MULTIPLIER + u64(i64(load<i32>(hashes + 4 * next)));
      store<u32>(listed, u32(hash % u64(buckets)));
      rows += addHashes(listed + 4, sum);
    }
  }
  return rows;
}
