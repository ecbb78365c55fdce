import { dense } from '../../blocks.js';
import { crossEntropy } from '../../graph/layers.js';
import {
  add,
  at,
  concat,
  div,
  equal,
  exp,
  gatherRows,
  log,
  matMul,
  mul,
  notEqual,
  range,
  reshape,
  slice,
  softmax,
  sub,
  sum,
  sumAlong,
  toFloat,
  transpose,
} from '../../graph/ops.js';
import type { Scope } from '../../graph/scope.js';
import { ANY, type Tensor } from '../../graph/tensor.js';
import { freshDense } from '../../weights.js';
import type { Head } from '../network.js';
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
  const factors = exp(transitions);
  const [first, ...rest] = Array.from({ length: chances.shape[0] }, (_, step) => at(chances, step));
  let forward = first;
  const totals = rest.map((chance) => {
    const reached = mul(matMul(forward, factors), chance);
    const total = sumAlong(reached, 1);
    forward = div(reached, total);
    return total;
  });
  return sum(log(concat(totals)));
}

/** The negative log likelihood. A slot's scores are normalised first, which shifts every path's score alike. */
function loss(scope: Scope, states: Tensor, { rows, length }: Grid): Tensor {
  const transitions = scope.weight(TRANSITIONS);
  const [count] = transitions.shape;
  const gold = scope.input('states');
  const isBoundary = reshape(equal(gold, BOUNDARY), [ANY, 1]);
  const isBoundaryColumn = equal(range(count), BOUNDARY);
  const isForbidden = toFloat(notEqual(isBoundary, isBoundaryColumn));
  const emissions = add(dense(scope, 'crf.emissions', states), mul(isForbidden, IMPOSSIBLE));
  const chances = transpose(reshape(softmax(emissions), [rows, length, count]), [1, 0, 2]);

  const path = reshape(gold, [rows, length]);
  const [from, to] = [0, 1].map((start) => slice(path, 1, start, length - 1));
  const steps = add(mul(from, count), to);
  const goldTransitions = sum(gatherRows(reshape(transitions, [ANY]), steps));
  return add(sub(sum(crossEntropy(emissions, gold)), goldTransitions), logPartition(chances, transitions));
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
