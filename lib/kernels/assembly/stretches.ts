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

export { cache, cacheEntries, entryBytes, fetched } from './shared/word-cache';

/** The tokens of a text, from a cache of the stretches between its spaces. lib/text/quality/tokens.ts drives it. */

/** Writes the tokens of a stretch that the cache lacks, and gives their count. */
declare function learn(start: usize, length: usize, tokens: usize): i32;

const MOST_CACHED_TOKENS = 4;

// LF.
separateAt(1 << 10);

/** Gives how many tokens it wrote. */
export function split(start: usize, length: usize, tokens: usize): usize {
  const end = start + length;
  let next = tokens;
  for (let at = start; at < end; ) {
    const listEnd = listWords(at, end);
    for (let word = words; word < listEnd; word += WORD_BYTES) {
      const first = load<usize>(word);
      const size = load<usize>(word, LENGTH);
      const entry = load<usize>(word, ENTRY);
      if (holds(entry, first, size)) {
        v128.store(next, v128.load(entry, PAYLOAD));
        next += 4 * load<usize>(entry, NUMBER);
        continue;
      }
      const count = learn(first, size, next);
      if (count <= MOST_CACHED_TOKENS) {
        claim(entry, first, size, count);
        v128.store(entry, v128.load(next), PAYLOAD);
      }
      next += 4 * count;
    }
    at = pastWords(listEnd, end);
  }
  return (next - tokens) / 4;
}
