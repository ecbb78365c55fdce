/** Rough counts of floating-point operations. A weight costs two for each token going forward, and four going back. */

export interface Shape {
  readonly layers: number;
  readonly hidden: number;
  /** The width of the feed-forward layer. By default, four times `hidden`. */
  readonly intermediate?: number;
  /** Set for ModernBERT, whose feed-forward layer also has a gate. */
  readonly localWindow?: number;
}

const WITH_GRADIENTS = 3;
const MASKED_SHARE = 0.15;
const PIECES_PER_WORD = 1.4;
const SENTENCE_PIECES = 40;

/** The weights of a layer that come after its attention, which has 3 × width² before it. */
function laterWeights({ hidden, intermediate = 4 * hidden, localWindow }: Shape): number {
  return hidden ** 2 + (localWindow ? 3 : 2) * hidden * intermediate;
}

/** Attention makes two products with each position that a token sees. A third of ModernBERT's layers see them all. */
function forward(shape: Shape, length: number): number {
  const { layers, hidden, localWindow = length } = shape;
  const seen = (length + 2 * Math.min(length, localWindow)) / 3;
  return 2 * layers * (3 * hidden ** 2 + laterWeights(shape) + 2 * hidden * seen);
}

/** For each token. After its attention, the last layer runs on the masked tokens alone. */
export function pretrainingFlops(shape: Shape, vocabulary: number, length: number): number {
  const output = 2 * MASKED_SHARE * shape.hidden * (shape.hidden + vocabulary);
  const skipped = 2 * (1 - MASKED_SHARE) * laterWeights(shape);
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
