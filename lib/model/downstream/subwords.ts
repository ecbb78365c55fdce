/** From words to the windows of subwords that a model reads. */

/** A stretch of one sentence that fits the model, with its special tokens. */
export interface Window {
  /** The caller's number for the sentence. */
  readonly sentence: number;
  readonly firstWord: number;
  readonly ids: readonly number[];
  /** Word `firstWord + i` is `ids` from `bounds[i]` up to `bounds[i + 1]`. */
  readonly bounds: readonly number[];
  /** Where the second text of a pair begins in `ids`. */
  readonly second?: number;
}

/** The ids that open and close a window. */
export interface Frame {
  readonly start: number;
  readonly end: number;
}

export interface PairFrame extends Frame {
  readonly separator: readonly number[];
}

/** The pieces of each word of a sentence. */
export type Pieces = readonly (readonly number[])[];

export const FRAME_LENGTH = 2;

/** Encodes a word as it would be after a space. A word that the normaliser erases becomes the unknown piece. */
export function wordEncoder(
  tokenizer: { encode(text: string): number[] },
  unknown: number,
): (word: string) => readonly number[] {
  const known = new Map<string, number[]>();
  return (word) => {
    let pieces = known.get(word);
    if (!pieces) {
      pieces = tokenizer.encode(` ${word}`);
      if (pieces.length === 0) pieces = [unknown];
      known.set(word, pieces);
    }
    return pieces;
  };
}

export function countPieces(words: Pieces): number {
  return words.reduce((sum, pieces) => sum + pieces.length, 0);
}

/**
 * Cuts a sentence between words into windows of at most `length` ids. They are about even, so that no word is left
 * with little context. A single word that is longer than a window keeps its first pieces.
 */
export function windowsOf(words: Pieces, sentence: number, length: number, frame: Frame): Window[] {
  const room = length - FRAME_LENGTH;
  const windows: Window[] = [];
  let left = words.reduce((sum, pieces) => sum + Math.min(pieces.length, room), 0);
  for (let word = 0; word < words.length; ) {
    const share = left / Math.ceil(left / room);
    const ids = [frame.start];
    const bounds = [ids.length];
    windows.push({ sentence, firstWord: word, ids, bounds });
    do {
      ids.push(...words[word++].slice(0, room));
      bounds.push(ids.length);
    } while (word < words.length && ids.length - 1 < share && ids.length - 1 + words[word].length <= room);
    left -= ids.length - 1;
    ids.push(frame.end);
  }
  return windows;
}

/** `<s> A </s></s> B </s>`, or with another separator. If that is too long, the longer side loses its last pieces. */
export function pairWindow(first: Pieces, second: Pieces, sentence: number, length: number, frame: PairFrame): Window {
  const room = length - FRAME_LENGTH - frame.separator.length;
  const keptOfFirst = Math.max(room - countPieces(second), Math.ceil(room / 2));
  const premise = first.flat().slice(0, keptOfFirst);
  const hypothesis = second.flat().slice(0, room - premise.length);
  const ids = [frame.start, ...premise, ...frame.separator, ...hypothesis, frame.end];
  return { sentence, firstWord: 0, ids, bounds: [1], second: ids.length - hypothesis.length - 1 };
}
