import { merge } from './bpe/merges';
import { ALREADY_CUT, pastWord, pattern } from './bpe/words';
import { indexOfWord, wordCount } from './shared/dictionary';
import {
  claim,
  ENTRY,
  entryFor,
  fetchEntries,
  holds,
  LENGTH,
  LIST_BYTES,
  NUMBER,
  PAYLOAD,
  WORD_BYTES,
  words,
} from './shared/word-cache';

export { byteIds, fusedId, indexMerges, merges, pairSlotMask, pairSlots } from './bpe/merges';
export { classCount, classes, mostDigits, pastWord, pattern } from './bpe/words';
export { indexWords, spellingStarts, spellings, wordCount, wordSlotMask, wordSlots } from './shared/dictionary';
export { cache, cacheEntries, entryBytes, fetched } from './shared/word-cache';

/** Byte-level BPE, with each word's ids cached. lib/text/tokenizer/bpe/encoder.ts drives it. */

/** The id of each word of the dictionary. Those are the pieces that are taken whole, with no merging. */
export let wholeIds: usize = 0;

/** An entry's number has its word's length, which the key does not tell, and in its low byte how many ids follow. */
const LENGTH_SHIFT: usize = 8;
const COUNT_MASK: usize = 0xff;
const CACHED_ID_BYTES: usize = 32;

let stop: usize = 0;

/** Where the last call of `encode` stopped in its text. */
export function stoppedAt(): usize {
  return stop;
}

/** Always all eight, which is quicker than counting. */
function copyIds(to: usize, from: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
}

/** Lists the next words in `words`, gives the end of the list, and leaves in `stop` where to list from next. */
function listWords(start: usize, end: usize): usize {
  const gap = usize(pattern === ALREADY_CUT);
  let word = words;
  let at = start;
  for (; at < end && word < words + LIST_BYTES; word += WORD_BYTES) {
    const length = pastWord(at, end) - at;
    store<usize>(word, at);
    store<usize>(word, length, LENGTH);
    store<usize>(word, entryFor(at, length), ENTRY);
    at += length + gap;
  }
  stop = at;
  fetchEntries(word);
  return word;
}

function encodeNewWord(start: usize, length: usize, entry: usize, nodes: usize, ids: usize): usize {
  const whole = wordCount > 0 ? indexOfWord(start, start + length) : -1;
  if (whole >= 0) store<i32>(ids, load<i32>(wholeIds + 4 * whole));
  const end = whole >= 0 ? ids + 4 : merge(start, length, nodes, ids);
  if (end - ids <= CACHED_ID_BYTES) {
    claim(entry, start, length, i32((length << LENGTH_SHIFT) | ((end - ids) / 4)));
    copyIds(entry + PAYLOAD, ids);
  }
  return end;
}

/**
 * Writes ids at `work`, which has 36 bytes for each of `room` and 32 more, and gives their count. It stops before a word that has
 * more bytes than there is room left for ids.
 */
export function encode(start: usize, end: usize, work: usize, room: usize): i32 {
  const idsEnd = work + 4 * room;
  const nodes = idsEnd + CACHED_ID_BYTES;
  let ids = work;
  for (stop = start; stop < end; ) {
    const listEnd = listWords(stop, end);
    for (let word = words; word < listEnd; word += WORD_BYTES) {
      const first = load<usize>(word);
      const length = load<usize>(word, LENGTH);
      const entry = load<usize>(word, ENTRY);
      if (length > (idsEnd - ids) / 4) {
        stop = first;
        return i32((ids - work) / 4);
      }
      const number = load<usize>(entry, NUMBER);
      if (number >> LENGTH_SHIFT === length && holds(entry, first, length)) {
        copyIds(ids, entry + PAYLOAD);
        ids += 4 * (number & COUNT_MASK);
      } else {
        ids = encodeNewWord(first, length, entry, nodes, ids);
      }
    }
  }
  return i32((ids - work) / 4);
}
