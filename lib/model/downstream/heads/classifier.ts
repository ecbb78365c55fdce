import type { Architecture, Classifier } from '../../architectures/architecture.js';
import { crossEntropy, sequenceMeans } from '../../graph/layers.js';
import { atLeast, greater, mul, sub, sum, toFloat } from '../../graph/ops.js';
import type { Scope } from '../../graph/scope.js';
import type { Tensor } from '../../graph/tensor.js';
import { bestOf, type Head } from '../network.js';

/** Heads that pick a class. Their layers are the architecture's own, so that transformers loads what we train. */

/** The summed loss of the slots that have a class. Targets count classes from 1, and are 0 elsewhere. */
export function classLoss(logits: Tensor, targets: Tensor): Tensor {
  const isLabelled = toFloat(greater(targets, 0));
  const classes = atLeast(sub(targets, 1), 0);
  return sum(mul(crossEntropy(logits, classes), isLabelled));
}

function bestClass(logits: Float32Array, slot: number, classes: readonly string[]): string {
  return classes[bestOf(classes.length, (index) => logits[slot * classes.length + index])];
}

/** Classifies each word's first piece. */
export function wordHead(kind: 'upos' | 'entities', tags: readonly string[], { weights, logits }: Classifier): Head {
  return {
    weights,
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

/** Classifies a text or a pair. Its answer is in the slot of the opening token. */
export function sequenceHead(classes: readonly string[], architecture: Architecture): Head {
  const classifier = architecture.sequenceClassifier(classes.length);
  const logits = (scope: Scope, states: Tensor): Tensor =>
    classifier.logits(scope, architecture.pooling === 'mean' ? sequenceMeans(states, scope.input('segments')) : states);
  return {
    weights: classifier.weights,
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
