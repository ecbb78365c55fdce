/** Rough counts of floating-point operations. A weight costs two for each token going forward, and four going back. */

export interface Shape {
  readonly layers: number;
  readonly hidden: number;
}

const WITH_GRADIENTS = 3;
const MASKED_SHARE = 0.15;
const PIECES_PER_WORD = 1.4;
const SENTENCE_PIECES = 40;

/** A layer has 12 × width² weights, and attention makes two products with each position. */
function forward({ layers, hidden }: Shape, length: number): number {
  return 2 * layers * (12 * hidden ** 2 + 2 * hidden * length);
}

/** For each token. After its attention, the last layer runs on the masked tokens alone: 9 × width² of its weights. */
export function pretrainingFlops(shape: Shape, vocabulary: number, length: number): number {
  const output = 2 * MASKED_SHARE * shape.hidden * (shape.hidden + vocabulary);
  const skipped = 2 * (1 - MASKED_SHARE) * 9 * shape.hidden ** 2;
  return WITH_GRADIENTS * (forward(shape, length) - skipped + output);
}

export function vectorFlops(shape: Shape, words: number): number {
  return forward(shape, SENTENCE_PIECES) * PIECES_PER_WORD * words;
}

export function tuningFlops(shape: Shape, words: number): number {
  return WITH_GRADIENTS * vectorFlops(shape, words);
}

/** BiLSTMs over vectors of `width`, with a layer more for each of the tagger and the parser. */
export function headFlops({ layers, hidden }: Shape, width: number, words: number): number {
  const weights = 2 * 4 * hidden * (width + 2 * hidden * (layers + 2));
  return WITH_GRADIENTS * 2 * weights * words;
}
