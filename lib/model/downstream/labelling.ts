import type { Labels } from '../../formats/datasets/sentence.js';
import { type GraphSpec, recordProgram } from '../graph/program.js';
import type { Runtime } from '../runtimes/runtime.js';
import type { Session } from '../runtimes/session.js';
import type { Weights } from '../weights.js';
import { type GridLayout, labellingLayout } from './layout.js';
import { headWeights, type Network, type Stretch } from './network.js';
import { type Grid, type Placed, packRows, wordSlots } from './packing.js';

const LABELLING_SLOTS = 1024;

export function stretchOf(group: readonly Placed[], gold: Labels = {}): Stretch {
  return { gold, firstWord: group[0].firstWord, opening: group[0].slot, slots: wordSlots(group) };
}

export function labellingGraph(network: Network, grid: Grid): GraphSpec {
  return {
    inputs: network.inputs(grid),
    outputs(scope) {
      const states = network.states(scope, grid);
      return Object.assign({}, ...network.heads.map((head, index) => head.outputs(scope, states[index])));
    },
  };
}

/** Joins what was predicted for the stretches of one sentence, which only a tagger has several of. */
function join([first, ...rest]: Labels[]): Labels {
  const kind = first.upos ? 'upos' : 'entities';
  return rest.length === 0 ? first : { [kind]: [first, ...rest].flatMap((labels) => labels[kind] ?? []) };
}

/** Labels the sentences of a layout, in its order, with the program's graph for that layout. */
export async function label(
  session: Session,
  graph: string,
  network: Network,
  { groups, grid }: GridLayout,
): Promise<Labels[]> {
  const stretches = new Map<number, Labels[]>(groups.map(([{ sentence }]) => [sentence, []]));
  const results = session.runEach(graph, packRows(groups, grid), (batch) => network.feed(batch.flat(), grid));
  for await (const [batch, outputs] of results) {
    for (const group of batch) {
      const stretch = stretchOf(group);
      const labels = network.heads.map((head) => head.decode(outputs, stretch, grid.rows * grid.length));
      (stretches.get(group[0].sentence) as Labels[])[stretch.firstWord] = Object.assign({}, ...labels);
    }
  }
  return [...stretches.values()].map((byFirstWord) => join(Object.values(byFirstWord)));
}

/** Labels the first `count` sentences that a network was made for, with weights that were trained before. */
export async function applyNetwork(
  runtime: Runtime,
  network: Network,
  weights: Weights,
  count: number,
): Promise<Labels[]> {
  const layout = labellingLayout(network, [...new Array(count).keys()], LABELLING_SLOTS);
  const graphs = { label: labellingGraph(network, layout.grid) };
  const session = await runtime.load(
    recordProgram({ weights: { ...network.weights, ...headWeights(network) }, graphs }),
  );
  await session.write(weights);
  return label(session, 'label', network, layout);
}
