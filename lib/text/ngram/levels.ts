import { take } from '../../arrow/take.js';
import { START } from './count.js';
import { type Grams, refine, sumsBy } from './grams.js';

/**
 * Some n-grams of one order. Each is a first word, then an n-gram of the level below, which is its suffix.
 * The suffix of a bigram is a word's id.
 */
export interface Level {
  readonly words: Uint32Array;
  readonly suffixes: Uint32Array;
  /** What Kneser-Ney counts: the distinct words before it, or in the highest order and after <s>, its occurrences. */
  readonly counts: Uint32Array;
  readonly occurrences: Uint32Array;
}

/** All the n-grams that some windows end with, from the bigrams up. `ids` is the number of words. */
export function levelsOf(windows: Grams, amounts: Uint32Array, ids: number): Level[] {
  const levels: Level[] = [];
  let [groups, count] = [windows[windows.length - 1], ids];
  for (const words of windows.slice(0, -1).reverse()) {
    const { groupOf, firstRows } = refine(groups, count, words);
    const occurrences = sumsBy(groupOf, firstRows.length, amounts);
    levels.push({ words: take(words, firstRows), suffixes: take(groups, firstRows), counts: occurrences, occurrences });
    [groups, count] = [groupOf, firstRows.length];
  }
  return levels.map((level, at) => {
    if (at === levels.length - 1) return level;
    const counts = sumsBy(levels[at + 1].suffixes, level.words.length);
    for (let gram = 0; gram < counts.length; gram++) if (level.words[gram] === START) counts[gram] = level.counts[gram];
    return { ...level, counts };
  });
}

/** Sums the counts of equal bigrams. */
export function mergeBigrams({ words, suffixes, counts, occurrences }: Level, ids: number): Level {
  const { groupOf, firstRows } = refine(suffixes, ids, words);
  return {
    words: take(words, firstRows),
    suffixes: take(suffixes, firstRows),
    counts: sumsBy(groupOf, firstRows.length, counts),
    occurrences: sumsBy(groupOf, firstRows.length, occurrences),
  };
}

/** A level's n-grams written out, from those of the level below. */
export function spelt({ words, suffixes }: Pick<Level, 'words' | 'suffixes'>, below?: Grams): Grams {
  return [words, ...(below ? below.map((column) => take(column, suffixes)) : [suffixes])];
}
