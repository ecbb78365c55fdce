import { ListBuilder, NumberBuilder } from '../../arrow/builders.js';
import type { Ragged, TextColumn } from '../../arrow/columns.js';
import { END_WORD, START_WORD, UNKNOWN_WORD } from '../../formats/arpa.js';
import { encodeDocuments } from '../tokenizer/documents.js';
import type { Tokenizer } from '../tokenizer/index.js';
import { type CountedGrams, mergeGrams, takeGrams } from './grams.js';

/** The ids of a model in training: these three, then the tokenizer's pieces. */
export const MARKERS = [UNKNOWN_WORD, START_WORD, END_WORD];
export const START = MARKERS.indexOf(START_WORD);
const END = MARKERS.indexOf(END_WORD);

/** How the ARPA file spells each id. */
export function wordsOf(tokenizer: Tokenizer): string[] {
  return [...MARKERS, ...Array.from({ length: tokenizer.size }, (_, id) => tokenizer.piece(id))];
}

/**
 * Each line as <s>, its pieces and </s>. The tokenizer's <unk> is left out, as by lmplz's --skip_symbols: were it
 * counted, a page in an unknown script would score as fluent. So is any piece with a space, which ARPA cannot spell.
 */
export function sentencesOf(
  texts: TextColumn,
  tokenizer: Tokenizer,
): { sentences: Ragged<Uint32Array>; skipped: number } {
  const { ids, lineEnds } = encodeDocuments(texts, tokenizer);
  const isWord = Uint8Array.from({ length: tokenizer.size }, (_, id) =>
    Number(!tokenizer.isSpecial(id) && !/[\t-\r ]/.test(tokenizer.piece(id))),
  );
  const sentences = new ListBuilder(Uint32Array, ids.values.length + 2 * lineEnds.values.length);
  let skipped = 0;
  for (let row = 0, at = 0; row < ids.offsets.length - 1; row++) {
    for (let line = lineEnds.offsets[row]; line < lineEnds.offsets[row + 1]; line++) {
      sentences.push(START);
      for (; at < ids.offsets[row] + lineEnds.values[line]; at++) {
        if (isWord[ids.values[at]]) sentences.push(MARKERS.length + ids.values[at]);
        else skipped++;
      }
      sentences.push(END);
      sentences.endRow();
    }
  }
  return { sentences: sentences.toColumn(), skipped };
}

/**
 * The counts that Kneser-Ney takes from the text itself: of every n-gram in the highest order, and in a lower one
 * only of those that open a sentence. The others are counted by the words that come before them.
 */
export function countGrams({ values, offsets }: Ragged<Uint32Array>, order: number, isHighest: boolean): CountedGrams {
  const starts = new NumberBuilder(Int32Array);
  for (let sentence = 0; sentence < offsets.length - 1; sentence++) {
    const lastStart = Math.min(offsets[sentence + 1] - order, isHighest ? Infinity : offsets[sentence]);
    for (let start = offsets[sentence]; start <= lastStart; start++) starts.push(start);
  }
  const shifted = Array.from({ length: order }, (_, place) => values.subarray(place));
  return mergeGrams(takeGrams(shifted, starts.toArray()));
}
