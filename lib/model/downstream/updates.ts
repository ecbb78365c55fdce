import { sum } from '../../algorithms/collections.js';
import type { Random } from '../../algorithms/random.js';
import type { Labels } from '../../formats/datasets/sentence.js';
import { addAll, mul } from '../graph/ops.js';
import type { GraphSpec } from '../graph/program.js';
import type { Feed } from '../runtimes/session.js';
import { stretchOf } from './labelling.js';
import type { TrainingLayout } from './layout.js';
import type { Network } from './network.js';
import { type Grid, type Placed, packRows } from './packing.js';

/** The graph that trains a network, and what it is fed at each update. */

/** The micro-batches whose gradients add up to one update. */
export type Update = Placed[][][];

export function trainingGraph(network: Network, grid: Grid): GraphSpec {
  const target = { shape: [grid.rows * grid.length], type: 'int32' };
  const targets = Object.fromEntries(network.heads.flatMap((head) => head.targets.map((name) => [name, target])));
  return {
    inputs: { ...network.inputs(grid), ...targets, share: { shape: [], type: 'float32' } },
    loss(scope) {
      const states = network.states(scope, grid);
      const losses = network.heads.map((head, index) => head.loss(scope, states[index], grid));
      return mul(addAll(losses), scope.input('share'));
    },
  };
}

export function shuffledUpdates({ groups, grid, parts, mostGroups }: TrainingLayout, random: Random): Update[] {
  const batches = [...packRows(random.shuffle([...groups]), grid, mostGroups)];
  return Array.from({ length: Math.ceil(batches.length / parts) }, (_, at) =>
    batches.slice(at * parts, (at + 1) * parts),
  );
}

/** Their losses add up to the mean over the update's words, or over its pairs. */
export function updateFeeds(
  network: Network,
  gold: readonly Labels[],
  update: Update,
  grid: Grid,
  noise: Random,
): Feed[] {
  const share = Float32Array.of(1 / sum(update.flat(2), ({ bounds }) => Math.max(1, bounds.length - 1)));
  const names = network.heads.flatMap((head) => head.targets);
  return update.map((batch) => {
    const targets = Object.fromEntries(names.map((name) => [name, new Int32Array(grid.rows * grid.length)]));
    for (const group of batch) {
      for (const head of network.heads) head.fill(targets, stretchOf(group, gold[group[0].sentence]));
    }
    return { ...network.feed(batch.flat(), grid, noise), ...targets, share };
  });
}
