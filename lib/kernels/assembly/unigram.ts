import {
  claim,
  ENTRY,
  holds,
  LENGTH,
  listWords,
  NUMBER,
  PAYLOAD,
  pastWords,
  SPACE,
  WORD_BYTES,
  words,
} from './shared/word-cache';
import { normalise } from './unigram/character-map';
import { NODE_BYTES, segment } from './unigram/viterbi';

export { cache, cacheEntries, entryBytes, fetched } from './shared/word-cache';
export * from './unigram/character-map';
export { pieces, scores, unknown, unknownScore } from './unigram/viterbi';

/** Unigram tokenization, with each word's ids cached. lib/text/tokenizer/unigram.ts drives it, and explains the flags. */

export let keepsLastSpace: bool = false;
export let splitsAtNextLine: bool = false;

/** An entry's number is how many ids follow it. */
const MOST_CACHED_IDS: usize = 8;
/** ▁ and U+0085, as they lie in memory. */
const MARK_HEAD: u16 = 0x96e2;
const MARK_TAIL: u8 = 0x81;
const MARK_BYTES: usize = 3;
const NEXT_LINE: u16 = 0x85c2;
/** Given in place of the end of the ids. */
const NO_ROOM: usize = 0;

/** The work area: the line's ids, then the lattice and the normal form of the word in hand. */
let lattice: usize = 0;
let normal: usize = 0;
let normalRoom: i32 = 0;

function normaliseWord(start: usize, length: usize): i32 {
  const written = normalise(start, length, normal, normalRoom);
  for (let at = 1; splitsAtNextLine && at < written; at++) {
    if (load<u16>(normal + at - 1) === NEXT_LINE) store<u16>(normal + at - 1, 0x2020);
  }
  return written;
}

/** The mark is written over what comes before the word, which is done with. */
function segmentMarked(start: usize, length: usize, ids: usize): usize {
  if (ids + 4 * (length + MARK_BYTES) > lattice) return NO_ROOM;
  store<u16>(start - MARK_BYTES, MARK_HEAD);
  store<u8>(start - 1, MARK_TAIL);
  return segment(start - MARK_BYTES, length + MARK_BYTES, lattice, ids);
}

function encodeNewWord(start: usize, length: usize, entry: usize, ids: usize): usize {
  const written = normaliseWord(start, length);
  if (written < 0) return NO_ROOM;
  const normalEnd = normal + written;
  let end = ids;
  // Normalising may bring out more spaces.
  for (let from = normal, at = normal; at <= normalEnd; at++) {
    if (at < normalEnd && load<u8>(at) !== SPACE) continue;
    if (at > from) end = segmentMarked(from, at - from, end);
    if (end === NO_ROOM) return NO_ROOM;
    from = at + 1;
  }
  if (end - ids <= 4 * MOST_CACHED_IDS) {
    claim(entry, start, length, i32(end - ids) / 4);
    copyIds(entry + PAYLOAD, ids);
  }
  return end;
}

/** Always all eight, which is quicker than counting. */
function copyIds(to: usize, from: usize): void {
  v128.store(to, v128.load(from));
  v128.store(to, v128.load(from, 16), 16);
}

function markLastSpace(start: usize, end: usize, ids: usize): usize {
  let lastWord = end;
  while (lastWord > start && load<u8>(lastWord - 1) !== SPACE) lastWord--;
  const written = normaliseWord(lastWord, end - lastWord);
  if (written < 0) return NO_ROOM;
  const endsInSpace = written === 0 ? lastWord > start : load<u8>(normal + written - 1) === SPACE;
  return endsInSpace ? segmentMarked(normal, 0, ids) : ids;
}

/** Writes the ids of a line at `work`, which has 21 bytes for each of `room`. Gives their count, or -1 for more room. */
export function encode(start: usize, length: usize, work: usize, room: usize): i32 {
  lattice = work + 4 * room;
  normal = lattice + NODE_BYTES * room + MARK_BYTES;
  normalRoom = i32(room - MARK_BYTES) - 1;
  const end = start + length;
  let ids = work;
  for (let at = start; at < end; ) {
    const listEnd = listWords(at, end);
    for (let word = words; word < listEnd; word += WORD_BYTES) {
      const first = load<usize>(word);
      const size = load<usize>(word, LENGTH);
      const entry = load<usize>(word, ENTRY);
      if (holds(entry, first, size)) {
        copyIds(ids, entry + PAYLOAD);
        ids += 4 * load<usize>(entry, NUMBER);
      } else {
        ids = encodeNewWord(first, size, entry, ids);
      }
      if (ids === NO_ROOM || ids > lattice) return -1;
    }
    at = pastWords(listEnd, end);
  }
  if (keepsLastSpace) ids = markLastSpace(start, end, ids);
  return ids === NO_ROOM ? -1 : i32((ids - work) / 4);
}
