import { mix, slotMaskFor } from './spans';
import { CHARACTERS_BEFORE, TOKEN_BYTES } from './tokens';

/**
 * How much of a text's tokens repeat, for n-grams of 2 to 10. They are lengthened one token at a time. An n-gram can
 * only repeat if both of the shorter ones in it do, so few are left after the first rounds.
 */

/** For each n-gram still followed: its hash, its first token, and the index of the first n-gram that is equal to it. */
const NGRAM_BYTES: usize = 16;
const POSITION: usize = 8;
const FIRST: usize = 12;
/** The list of n-grams, a count for each, and a hash table of up to four slots for each. */
export const WORK_BYTES_PER_TOKEN: usize = NGRAM_BYTES + 4 + 16;

const LONGEST_COMMONEST: u32 = 4;
const LONGEST: u32 = 10;
const results = memory.data(4 * (LONGEST + 1), 4);

let tokens: usize = 0;
let ngrams: usize = 0;
let counts: usize = 0;
let slots: usize = 0;

function tokenHash(position: u32): u64 {
  return load<u64>(tokens + TOKEN_BYTES * position);
}

function charactersIn(position: u32, size: u32): u32 {
  const first = tokens + TOKEN_BYTES * position;
  return load<u32>(first + TOKEN_BYTES * size, CHARACTERS_BEFORE) - load<u32>(first, CHARACTERS_BEFORE);
}

function countOf(ngram: usize): usize {
  return counts + 4 * load<u32>(ngram, FIRST);
}

/** The functions that change the list give its new end. The rotation makes the order of two tokens matter. */
function listPairs(tokenCount: u32): usize {
  let ngram = ngrams;
  for (let position: u32 = 0; position + 1 < tokenCount; position++, ngram += NGRAM_BYTES) {
    store<u64>(ngram, mix(rotl<u64>(tokenHash(position), 23), tokenHash(position + 1)));
    store<u32>(ngram, position, POSITION);
  }
  return ngram;
}

/** It keeps those that the next n-gram follows at once, with no branch on that. */
function lengthen(listEnd: usize, size: u32): usize {
  let kept = ngrams;
  for (let ngram = ngrams; ngram + NGRAM_BYTES < listEnd; ngram += NGRAM_BYTES) {
    const position = load<u32>(ngram, POSITION);
    store<u64>(kept, mix(rotl<u64>(load<u64>(ngram), 23), tokenHash(position + size - 1)));
    store<u32>(kept, position, POSITION);
    kept += NGRAM_BYTES * usize(load<u32>(ngram + NGRAM_BYTES, POSITION) === position + 1);
  }
  return kept;
}

/** A slot holds an n-gram's index plus 1. An empty one gives the seeker's own, so that only a collision needs a branch. */
function firstIn(slot: usize, seeker: u32): u32 {
  return min(load<u32>(slot) - 1, seeker);
}

function count(listEnd: usize): void {
  const list = ngrams;
  const table = slots;
  const length = u32((listEnd - list) / NGRAM_BYTES);
  const mask = slotMaskFor(length);
  memory.fill(table, 0, 4 * (mask + 1));
  memory.fill(counts, 0, 4 * length);
  for (let index: u32 = 0; index < length; index++) {
    const ngram = list + NGRAM_BYTES * index;
    const hash = load<u64>(ngram);
    let slot = u32(hash >> 32) & mask;
    let first = inline.always(firstIn(table + 4 * slot, index));
    while (load<u64>(list + NGRAM_BYTES * first) !== hash) {
      slot = (slot + 1) & mask;
      first = inline.always(firstIn(table + 4 * slot, index));
    }
    store<u32>(table + 4 * slot, first + 1);
    store<u32>(ngram, first, FIRST);
    store<u32>(counts + 4 * first, load<u32>(counts + 4 * first) + 1);
  }
}

function keepRepeating(listEnd: usize): usize {
  let kept = ngrams;
  for (let ngram = ngrams; ngram < listEnd; ngram += NGRAM_BYTES) {
    const repeats = load<u32>(countOf(ngram)) > 1;
    v128.store(kept, v128.load(ngram));
    kept += NGRAM_BYTES * usize(repeats);
  }
  return kept;
}

/** The characters, spaces included, in all occurrences of the commonest n-gram. Among equals the first counts. */
function inCommonest(listEnd: usize, size: u32): u32 {
  let best: u32 = 0;
  let most: u32 = 1;
  for (let ngram = ngrams; ngram < listEnd; ngram += NGRAM_BYTES) {
    if (load<u32>(countOf(ngram)) <= most) continue;
    most = load<u32>(countOf(ngram));
    best = load<u32>(ngram, POSITION);
  }
  return (charactersIn(best, size) + size - 1) * most;
}

/** The characters in n-grams that were met before. The scan steps over each repeat, and marks what it meets by a count of 0. */
function inRepeats(listEnd: usize, size: u32): u32 {
  let characters: u32 = 0;
  let resumesAt: u32 = 0;
  for (let ngram = ngrams; ngram < listEnd; ngram += NGRAM_BYTES) {
    const position = load<u32>(ngram, POSITION);
    if (position < resumesAt) continue;
    if (load<u32>(countOf(ngram)) === 0) {
      characters += charactersIn(position, size);
      resumesAt = position + size;
    }
    store<u32>(countOf(ngram), 0);
  }
  return characters;
}

/** `work` has `WORK_BYTES_PER_TOKEN` for each token, and for one more. */
export function countNgrams(records: usize, tokenCount: u32, work: usize): void {
  tokens = records;
  ngrams = work;
  counts = ngrams + NGRAM_BYTES * tokenCount;
  slots = counts + 4 * tokenCount;
  memory.fill(results, 0, 4 * (LONGEST + 1));
  let listEnd = listPairs(tokenCount);
  for (let size: u32 = 2; size <= min(LONGEST, tokenCount); size++) {
    if (size > 2) listEnd = lengthen(listEnd, size);
    count(listEnd);
    listEnd = keepRepeating(listEnd);
    store<u32>(results + 4 * size, size <= LONGEST_COMMONEST ? inCommonest(listEnd, size) : inRepeats(listEnd, size));
  }
}

/** The characters in the commonest n-gram for a size up to 4, and in repeated n-grams for a larger one. */
export function ngramCharacters(size: u32): u32 {
  return load<u32>(results + 4 * size);
}
