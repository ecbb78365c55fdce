import {
  BACKOFF,
  extendCheck,
  extendHash,
  HASH,
  homeOf,
  isOwn,
  PROBABILITY,
  placeOf,
  SLOT_BYTES,
} from './ngrams/table';

export { add, append, find, homes, part, parts, slots, spareSlots } from './ngrams/table';

/**
 * Scores many sentences together, one order at a time, so that many lookups wait for memory at once.
 * lib/text/ngram/table.ts drives it. A batch holds each word's score so far, then the words, then the n-grams that are
 * to be looked up. These are laid out like slots, with their last word in place of a probability.
 * Whether one is found cannot be predicted, so nothing branches on that. One that is not gets a check of 0.
 */

/** Only there so that the compiler keeps the reads that fetch slots ahead. */
export let fetched: u32 = 0;

const LAST_WORD: usize = 8;
const LOOKAHEAD_BYTES: usize = 64 * SLOT_BYTES;

/** Lists the 1-grams. */
export function begin(batch: usize, words: usize): void {
  for (let at: usize = 0, gram = batch + 8 * words; at < 4 * words; at += 4, gram += SLOT_BYTES) {
    const word = load<u32>(batch + 4 * words + at);
    store<u32>(gram, extendCheck(0, word));
    store<u32>(gram, extendHash(0, word), HASH);
    store<usize>(gram, at, LAST_WORD);
  }
}

/** The loop is bare, so that its reads overlap. */
function fetchSlots(first: usize, end: usize): void {
  let read: u32 = 0;
  for (let gram = first; gram < end; gram += SLOT_BYTES) {
    const home = homeOf(load<u32>(gram, HASH));
    read |= load<u32>(home) | load<u32>(home + 2 * SLOT_BYTES);
  }
  fetched = read;
}

/** An n-gram that is found gives its last word a new score. One that is not adds its context's backoff to the old. */
function lookUpOne(batch: usize, gram: usize): void {
  const score = batch + load<usize>(gram, LAST_WORD);
  const key = load<u64>(gram);
  const slot = placeOf(key);
  const isFound = load<u64>(slot) === key;
  const backedOff = reinterpret<u32>(load<f32>(score) + load<f32>(gram, BACKOFF));
  store<u32>(score, select<u32>(load<u32>(slot, PROBABILITY), backedOff, isFound));
  store<u32>(gram, select<u32>(u32(key), 0, isFound));
  store<f32>(gram, load<f32>(slot, BACKOFF), BACKOFF);
}

export function lookUp(batch: usize, words: usize, length: usize): void {
  for (let first = batch + 8 * words; first < batch + length; first += LOOKAHEAD_BYTES) {
    const end = min(batch + length, first + LOOKAHEAD_BYTES);
    fetchSlots(first, end);
    for (let gram = first; gram < end; gram += SLOT_BYTES) {
      if (isOwn(load<u32>(gram, HASH))) lookUpOne(batch, gram);
    }
  }
}

/** Adds the next word to each n-gram that was found, unless that word is negative. Gives the batch's new length. */
export function extend(batch: usize, words: usize, length: usize): usize {
  let kept = batch + 8 * words;
  for (let gram = kept; gram < batch + length; gram += SLOT_BYTES) {
    const check = load<u32>(gram);
    const last = load<usize>(gram, LAST_WORD) + 4;
    const word = load<i32>(batch + 4 * words + last);
    store<u32>(kept, extendCheck(check, word));
    store<u32>(kept, extendHash(load<u32>(gram, HASH), word), HASH);
    store<usize>(kept, last, LAST_WORD);
    store<f32>(kept, load<f32>(gram, BACKOFF), BACKOFF);
    kept += SLOT_BYTES * (usize(check !== 0) & usize(word >= 0) & usize(last < 4 * words));
  }
  return kept - batch;
}
