import { dense } from '../../encoder.js';
import { crossEntropy, gatherRows } from '../../runtime/ops.js';
import type { Scope } from '../../runtime/program.js';
import { type Tensor, tf } from '../../runtime/tensorflow.js';
import { freshDense, type Head } from '../network.js';
import type { Grid } from '../packing.js';
import { BOUNDARY, viterbi } from '../viterbi.js';

/**
 * A linear-chain CRF, for networks with one slot a word. Every other slot is held in the boundary state, so a row of
 * several sentences is one chain whose likelihood is the product of theirs.
 */

const TRANSITIONS = 'crf.transitions';
const IMPOSSIBLE = -1e9;

/** The log of the sum over all paths. `chances` is [length, rows, states], and each row's first slot is a boundary. */
function logPartition(chances: Tensor, transitions: Tensor): Tensor {
  const factors = tf.exp(transitions);
  const [first, ...rest] = tf.unstack(chances);
  let forward = first;
  const totals = rest.map((chance) => {
    const reached = tf.mul(tf.matMul(forward, factors), chance);
    const total = tf.sum(reached, 1, true);
    forward = tf.div(reached, total);
    return total;
  });
  return tf.sum(tf.log(tf.concat(totals)));
}

/** The negative log likelihood. A slot's scores are normalised first, which shifts every path's score alike. */
function loss(scope: Scope, states: Tensor, { rows, length }: Grid): Tensor {
  const transitions = scope.weight(TRANSITIONS);
  const [count] = transitions.shape;
  const gold = scope.input('states');
  const isBoundary = tf.reshape(tf.equal(gold, BOUNDARY), [-1, 1]);
  const isBoundaryColumn = tf.equal(tf.tensor1d([...new Array(count).keys()], 'int32'), BOUNDARY);
  const isForbidden = tf.cast(tf.notEqual(isBoundary, isBoundaryColumn), 'float32');
  const emissions = tf.add(dense(scope, 'crf.emissions', states), tf.mul(isForbidden, IMPOSSIBLE));
  const chances = tf.transpose(tf.reshape(tf.softmax(emissions), [rows, length, count]), [1, 0, 2]);

  const path = tf.reshape(gold, [rows, length]);
  const [from, to] = [0, 1].map((start) => tf.slice(path, [0, start], [rows, length - 1]));
  const steps = tf.add(tf.mul(from, tf.scalar(count, 'int32')), to);
  const goldTransitions = tf.sum(gatherRows(tf.reshape(transitions, [-1]), steps));
  return tf.add(tf.sub(tf.sum(crossEntropy(emissions, gold)), goldTransitions), logPartition(chances, transitions));
}

export function crfTagger(tags: readonly string[], width: number): Head {
  const count = tags.length + 1;
  return {
    weights: { ...freshDense('crf.emissions', width, count), [TRANSITIONS]: { shape: [count, count] } },
    needsWholeSentences: false,
    targets: ['states'],
    fill(targets, { gold, firstWord, slots }) {
      for (const [word, slot] of slots.entries()) {
        targets.states[slot] = tags.indexOf(gold.entities?.[firstWord + word] ?? '') + 1;
      }
    },
    loss,
    outputs: (scope, states) => ({
      emissions: dense(scope, 'crf.emissions', states),
      transitions: scope.weight(TRANSITIONS),
    }),
    decode({ emissions, transitions }, { slots }) {
      const path = viterbi(slots.length, (word, state) => emissions[slots[word] * count + state], transitions);
      return { entities: path.map((state) => tags[state - 1]) };
    },
  };
}
