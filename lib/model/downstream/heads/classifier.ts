import { dense } from '../../encoder.js';
import { crossEntropy } from '../../graph/layers.js';
import { atLeast, greater, mul, sub, sum, tanh, toFloat } from '../../graph/ops.js';
import type { Scope } from '../../graph/scope.js';
import type { Tensor } from '../../graph/tensor.js';
import { bestOf, freshDense, type Head } from '../network.js';

/** The two classification heads of transformers, under its names, so that it loads what we train. */

const DEVIATION = 0.02;

/** The summed loss of the slots that have a class. Targets count classes from 1, and are 0 elsewhere. */
export function classLoss(logits: Tensor, targets: Tensor): Tensor {
  const isLabelled = toFloat(greater(targets, 0));
  const classes = atLeast(sub(targets, 1), 0);
  return sum(mul(crossEntropy(logits, classes), isLabelled));
}

function bestClass(logits: Float32Array, slot: number, classes: readonly string[]): string {
  return classes[bestOf(classes.length, (index) => logits[slot * classes.length + index])];
}

/** A linear layer on each word's first piece. */
export function wordClassifier(
  kind: 'upos' | 'entities',
  tags: readonly string[],
  width: number,
  dropout: number,
): Head {
  const logits = (scope: Scope, states: Tensor): Tensor => dense(scope, 'classifier', scope.dropout(states, dropout));
  return {
    weights: freshDense('classifier', width, tags.length, DEVIATION),
    needsWholeSentences: false,
    targets: ['tags'],
    fill(targets, { gold, firstWord, slots }) {
      for (const [word, slot] of slots.entries())
        targets.tags[slot] = tags.indexOf(gold[kind]?.[firstWord + word] ?? '') + 1;
    },
    loss: (scope, states) => classLoss(logits(scope, states), scope.input('tags')),
    outputs: (scope, states) => ({ logits: logits(scope, states) }),
    decode: ({ logits }, { slots }) => ({ [kind]: slots.map((slot) => bestClass(logits, slot, tags)) }),
  };
}

/** One hidden layer on the opening token, with dropout before each of the two products. */
export function pairClassifier(classes: readonly string[], width: number, dropout: number): Head {
  const logits = (scope: Scope, states: Tensor): Tensor => {
    const hidden = tanh(dense(scope, 'classifier.dense', scope.dropout(states, dropout)));
    return dense(scope, 'classifier.out_proj', scope.dropout(hidden, dropout));
  };
  return {
    weights: {
      ...freshDense('classifier.dense', width, width, DEVIATION),
      ...freshDense('classifier.out_proj', width, classes.length, DEVIATION),
    },
    needsWholeSentences: true,
    targets: ['classes'],
    fill(targets, { gold, opening }) {
      targets.classes[opening] = classes.indexOf(gold.label ?? '') + 1;
    },
    loss: (scope, states) => classLoss(logits(scope, states), scope.input('classes')),
    outputs: (scope, states) => ({ logits: logits(scope, states) }),
    decode: ({ logits }, { opening }) => ({ label: bestClass(logits, opening, classes) }),
  };
}
