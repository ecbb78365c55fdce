import type { Ragged, TextColumn } from '../../arrow/columns.js';
import { take } from '../../arrow/take.js';
import { END_WORD, START_WORD, UNKNOWN_WORD } from '../../formats/arpa.js';
import { encodeDocuments } from '../tokenizer/documents.js';
import type { Tokenizer } from '../tokenizer/index.js';
import { type Grams, NONE } from './grams.js';
import { asBytes, type Lexicon } from './model.js';

/** The ids of a trained model: these three, then the tokenizer's pieces. */
export const MARKERS = [UNKNOWN_WORD, START_WORD, END_WORD];
export const START = MARKERS.indexOf(START_WORD);
const END = MARKERS.indexOf(END_WORD);
/** The table of the windows seen lately fits the processor's cache. */
const LATELY_BITS = 15;

/** A piece with no probability was never seen, or is pruned. */
export function lexiconOf(tokenizer: Tokenizer, probabilities: Float32Array): Lexicon {
  const words = [...MARKERS, ...Array.from({ length: tokenizer.size }, (_, id) => tokenizer.piece(id))];
  return {
    words: words.map((word, id) => (probabilities[id] > 0 ? asBytes(word) : '')),
    ...{ start: START, end: END, unknown: MARKERS.indexOf(UNKNOWN_WORD) },
  };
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
  const words = new Uint32Array(ids.values.length + 2 * lineEnds.values.length);
  const offsets = new Int32Array(lineEnds.values.length + 1);
  let length = 0;
  for (let row = 0, at = 0; row < ids.offsets.length - 1; row++) {
    for (let line = lineEnds.offsets[row]; line < lineEnds.offsets[row + 1]; line++) {
      const end = ids.offsets[row] + lineEnds.values[line];
      words[length] = START;
      length = copyWords(ids.values.subarray(at, end), isWord, words, length + 1);
      words[length++] = END;
      offsets[line + 1] = length;
      at = end;
    }
  }
  return { sentences: { values: words.subarray(0, length), offsets }, skipped: words.length - length };
}

function copyWords(ids: Int32Array, isWord: Uint8Array, words: Uint32Array, start: number): number {
  let end = start;
  for (let at = 0; at < ids.length; at++) if (isWord[ids[at]]) words[end++] = MARKERS.length + ids[at];
  return end;
}

function isSameWindow(words: Uint32Array, one: number, other: number, order: number): boolean {
  for (let place = 0; place < order; place++) if (words[one + place] !== words[other + place]) return false;
  return true;
}

/**
 * A window is a word with those before it in its sentence, and NONE for those that it lacks. A window that was seen
 * lately only adds to its amount. That finds most copies, and all those that could swell a partition.
 */
export function windowsOf(
  { values, offsets }: Ragged<Uint32Array>,
  order: number,
): { windows: Grams; amounts: Uint32Array } {
  const padding = order - 2;
  const words = new Uint32Array(values.length + padding * (offsets.length - 1)).fill(NONE);
  const [starts, amounts] = [new Uint32Array(values.length), new Uint32Array(values.length)];
  const lately = new Int32Array(2 << LATELY_BITS);
  let count = 0;
  for (let sentence = 0; sentence < offsets.length - 1; sentence++) {
    const first = offsets[sentence] + padding * sentence;
    words.set(values.subarray(offsets[sentence], offsets[sentence + 1]), first + padding);
    for (let start = first, end = first + offsets[sentence + 1] - offsets[sentence] - 1; start < end; start++) {
      let hash = 0;
      for (let place = 0; place < order; place++) hash = Math.imul(hash + (words[start + place] | 0), 0x9e3779b1);
      // A slot holds a hash, and the number of its window plus 1.
      const slot = 2 * (hash >>> (32 - LATELY_BITS));
      const known = lately[slot] === hash ? lately[slot + 1] - 1 : -1;
      if (known >= 0 && isSameWindow(words, starts[known], start, order)) {
        amounts[known]++;
      } else {
        starts[count] = start;
        amounts[count] = 1;
        lately[slot] = hash;
        lately[slot + 1] = ++count;
      }
    }
  }
  const windows = Array.from({ length: order }, (_, place) => take(words.subarray(place), starts.subarray(0, count)));
  return { windows, amounts: amounts.subarray(0, count) };
}
