import type { Random } from '../../algorithms/random.js';
import type { Labels } from '../../formats/datasets/sentence.js';
import type { Inputs, Scope, WeightSpec } from '../graph/scope.js';
import type { Tensor } from '../graph/tensor.js';
import type { Feed } from '../runtimes/session.js';
import type { FreshWeights } from '../weights.js';
import type { Grid, Placed } from './packing.js';
import type { Window } from './subwords.js';

/** A network gives a state for each slot of a batch. A head learns labels from those states. */

/** Consecutive words of one sentence, and where they lie in a batch. */
export interface Stretch {
  readonly gold: Labels;
  readonly firstWord: number;
  /** The slot of the token that opens it. */
  readonly opening: number;
  readonly slots: readonly number[];
}

export interface Head {
  readonly weights: FreshWeights;
  /** Whether it must see all the windows of a sentence in one batch. */
  readonly needsWholeSentences: boolean;
  /** The inputs of `loss`, all of them integers with a value for each slot. */
  readonly targets: readonly string[];
  /** Writes a stretch's gold labels into those inputs, which start at zero. */
  fill(targets: Record<string, Int32Array>, stretch: Stretch): void;
  /** The sum over the batch. */
  loss(scope: Scope, states: Tensor, grid: Grid): Tensor;
  outputs(scope: Scope, states: Tensor): Record<string, Tensor>;
  decode(outputs: Record<string, Float32Array>, stretch: Stretch, slots: number): Labels;
}

export interface Network {
  readonly heads: readonly Head[];
  /** All but those of the heads. */
  readonly weights: Record<string, WeightSpec>;
  /** The most slots that a window may have. */
  readonly window: number;
  windows(sentence: number, length: number): Window[];
  inputs(grid: Grid): Inputs;
  /** Training passes `noise`, for draws that are made outside the graph. */
  feed(windows: readonly Placed[], grid: Grid, noise?: Random): Feed;
  /** For each head, a matrix with a row for each slot. */
  states(scope: Scope, grid: Grid): Tensor[];
}

export function headWeights({ heads }: Pick<Network, 'heads'>): FreshWeights {
  return Object.assign({}, ...heads.map(({ weights }) => weights));
}

/** The index of the highest of `count` scores, or of the first such. */
export function bestOf(count: number, score: (index: number) => number): number {
  const scores = Array.from({ length: count }, (_, index) => score(index));
  return Math.max(0, scores.indexOf(Math.max(...scores)));
}

/** The distinct labels of one kind, sorted, so that the order of the sentences does not matter. */
export function labelSet(sentences: readonly Labels[], kind: Exclude<keyof Labels, 'heads'>): string[] {
  return [...new Set(sentences.flatMap((sentence) => sentence[kind] ?? []))].sort();
}
