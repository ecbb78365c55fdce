import type { Random } from '../../algorithms/random.js';
import type { Scope } from '../graph/scope.js';
import type { Tensor } from '../graph/tensor.js';
import type { FreshWeights, Shapes, Weights } from '../weights.js';

/** What trainers and heads need of an encoder. Weights have the names that transformers gives them. */

export interface CommonConfig {
  readonly vocabulary: number;
  readonly layers: number;
  readonly hidden: number;
  readonly heads: number;
  readonly intermediate: number;
  /** transformers' `max_position_embeddings`. */
  readonly positions: number;
  readonly pad: number;
  readonly normEpsilon: number;
  readonly dropout: number;
  readonly attentionDropout: number;
}

/** The layers that turn a state into a score for each class. */
export interface Classifier {
  readonly weights: FreshWeights;
  logits(scope: Scope, states: Tensor): Tensor;
}

/** Which state stands for a whole sequence: the mean of them all, or that of its first token. */
export type Pooling = 'mean' | 'first';

/** States are matrices with a row for each token. A batch may hold several sequences, which do not see one another. */
export interface Architecture {
  /** How the name of each of the encoder's weights begins. A model without a head is often saved without it. */
  readonly prefix: string;
  readonly wordTable: string;
  readonly outputBias: string;
  /** The most tokens that a sequence may have, its special ones included. */
  readonly window: number;
  readonly pooling: Pooling;
  readonly encoderShapes: Shapes;
  /** Of the head that predicts masked pieces, whose output matrix is the word table. */
  readonly pieceHeadShapes: Shapes;

  /** The embeddings, then the output of each layer. With `picks`, the last of them has only those tokens. */
  hiddenStates(scope: Scope, picks?: Tensor): Tensor[];
  /** A score for each piece of the vocabulary, for each of the given states. */
  pieceLogits(scope: Scope, states: Tensor): Tensor;
  tokenClassifier(classes: number): Classifier;
  /** It takes states that are pooled by `pooling`. */
  sequenceClassifier(classes: number): Classifier;
  /** Of the encoder and the head for pieces. A primed start may add what a short run is slow to learn. */
  initialWeights(random: Random, isPrimed: boolean): Weights;
}
