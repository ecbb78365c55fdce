import type { Classifier } from './architectures/architecture.js';
import { layerNorm, linear } from './graph/layers.js';
import type { Scope } from './graph/scope.js';
import type { Tensor } from './graph/tensor.js';
import { freshDense, INITIAL_DEVIATION } from './weights.js';

/** Layers whose weights are `name.weight`, and `name.bias` if the program has it. */

export function dense(scope: Scope, name: string, input: Tensor): Tensor {
  return linear(input, scope.weight(`${name}.weight`), scope.optionalWeight(`${name}.bias`));
}

export function linearClassifier(width: number, classes: number, dropout: number): Classifier {
  return {
    weights: freshDense('classifier', width, classes, INITIAL_DEVIATION),
    logits: (scope, states) => dense(scope, 'classifier', scope.dropout(states, dropout)),
  };
}

export function normalise(scope: Scope, name: string, input: Tensor, epsilon: number): Tensor {
  return layerNorm(input, scope.weight(`${name}.weight`), scope.optionalWeight(`${name}.bias`), epsilon);
}
