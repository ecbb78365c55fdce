import { dense } from '../../blocks.js';
import { add, gatherRows, leakyRelu, matMul, mul, notEqual, reshape, toFloat } from '../../graph/ops.js';
import type { Scope } from '../../graph/scope.js';
import { ANY, type Tensor } from '../../graph/tensor.js';
import { freshDense } from '../../weights.js';
import { bestTree } from '../best-tree.js';
import { bestOf, type Head } from '../network.js';
import { classLoss } from './classifier.js';

/**
 * Dozat and Manning's biaffine parser (2017), with SuPar's constants: layers of 500 for arcs and 100 for relations,
 * leaky ReLU at 0.1, dropout 0.33, and biaffine weights that start at zero. The opening token stands for the root.
 * Departures: the layers are no wider than the states, and start from a normal draw instead of an orthogonal one.
 */

const ARC_WIDTH = 500;
const RELATION_WIDTH = 100;
const LEAK = 0.1;
const DROPOUT = 0.33;
const IMPOSSIBLE = -1e9;

function project(scope: Scope, name: string, states: Tensor): Tensor {
  return scope.dropout(leakyRelu(dense(scope, `parser.${name}`, states), LEAK), DROPOUT);
}

/** A relation scores `priors` plus the product of its row of `queries`, for the dependent, with the head's `keys`. */
function scores(scope: Scope, states: Tensor): Record<'arcs' | 'priors' | 'queries' | 'keys', Tensor> {
  const arcQueries = dense(scope, 'parser.arcs', project(scope, 'arc_dependent', states));
  const dependents = project(scope, 'relation_dependent', states);
  return {
    arcs: matMul(arcQueries, project(scope, 'arc_head', states), { transposed: true }),
    priors: dense(scope, 'parser.relation_priors', dependents),
    queries: dense(scope, 'parser.relations', dependents),
    keys: project(scope, 'relation_head', states),
  };
}

function loss(scope: Scope, states: Tensor): Tensor {
  const { arcs, priors, queries, keys } = scores(scope, states);
  const [slots, width] = keys.shape;
  const trees = scope.input('trees');
  const isApart = notEqual(reshape(trees, [slots, 1]), reshape(trees, [1, slots]));
  const possibleArcs = add(arcs, mul(toFloat(isApart), IMPOSSIBLE));
  const headKeys = reshape(gatherRows(keys, scope.input('headSlots')), [slots, 1, width]);
  const products = matMul(headKeys, reshape(queries, [slots, ANY, width]), { transposed: true });
  const relations = add(priors, reshape(products, priors.shape));
  return add(classLoss(possibleArcs, scope.input('heads')), classLoss(relations, scope.input('relations')));
}

export function biaffineParser(relations: readonly string[], width: number): Head {
  const arcWidth = Math.min(ARC_WIDTH, width);
  const relationWidth = Math.min(RELATION_WIDTH, Math.ceil(width / 2));
  return {
    weights: {
      ...freshDense('parser.arc_dependent', width, arcWidth),
      ...freshDense('parser.arc_head', width, arcWidth),
      ...freshDense('parser.arcs', arcWidth, arcWidth, 0),
      ...freshDense('parser.relation_dependent', width, relationWidth),
      ...freshDense('parser.relation_head', width, relationWidth),
      ...freshDense('parser.relation_priors', relationWidth, relations.length, 0),
      ...freshDense('parser.relations', relationWidth, relations.length * relationWidth, 0),
    },
    needsWholeSentences: true,
    targets: ['trees', 'headSlots', 'heads', 'relations'],
    fill(targets, { gold, opening, slots }) {
      const nodes = [opening, ...slots];
      for (const slot of nodes) targets.trees[slot] = opening + 1;
      for (const [word, slot] of slots.entries()) {
        targets.headSlots[slot] = nodes[gold.heads?.[word] ?? 0];
        targets.heads[slot] = targets.headSlots[slot] + 1;
        targets.relations[slot] = relations.indexOf(gold.relations?.[word] ?? '') + 1;
      }
    },
    loss,
    outputs: scores,
    decode({ arcs, priors, queries, keys }, { opening, slots }, slotCount) {
      const nodes = [opening, ...slots];
      const heads = bestTree(slots.length, (dependent, head) => arcs[nodes[dependent] * slotCount + nodes[head]]);
      const relationScore = (word: number, relation: number): number => {
        const row = slots[word] * relations.length + relation;
        const key = nodes[heads[word]] * relationWidth;
        let score = priors[row];
        for (let at = 0; at < relationWidth; at++) score += queries[row * relationWidth + at] * keys[key + at];
        return score;
      };
      const best = slots.map((_, word) => bestOf(relations.length, (relation) => relationScore(word, relation)));
      return { heads, relations: best.map((relation) => relations[relation]) };
    },
  };
}
