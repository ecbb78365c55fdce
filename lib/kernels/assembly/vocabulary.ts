import { indexOfWord } from './shared/dictionary';
import {
  claim,
  ENTRY,
  holds,
  LENGTH,
  listWords,
  NUMBER,
  pastWords,
  separateAt,
  WORD_BYTES,
  words,
} from './shared/word-cache';

export * from './shared/dictionary';
export { cache, cacheEntries, entryBytes, fetched } from './shared/word-cache';

/** From words to their ids, for an n-gram model. lib/text/ngram/vocabulary.ts drives it. */

export let unknown: i32 = 0;

separateAt(u32.MAX_VALUE);

/** Writes the id of each word from `ids` on, and gives how many there are. */
export function encode(start: usize, length: usize, ids: usize): usize {
  const end = start + length;
  let id = ids;
  for (let at = start; at < end; ) {
    const listEnd = listWords(at, end);
    for (let word = words; word < listEnd; word += WORD_BYTES, id += 4) {
      const first = load<usize>(word);
      const size = load<usize>(word, LENGTH);
      const entry = load<usize>(word, ENTRY);
      if (!holds(entry, first, size)) {
        const index = indexOfWord(first, first + size);
        claim(entry, first, size, index < 0 ? unknown : index);
      }
      store<i32>(id, load<i32>(entry, NUMBER));
    }
    at = pastWords(listEnd, end);
  }
  return (id - ids) / 4;
}
