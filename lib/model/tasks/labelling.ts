import type { Labels } from '../../formats/datasets/sentence.js';
import type { GraphSpec, Program } from '../runtime/program.js';
import type { Layout } from './layout.js';
import type { Network, Stretch } from './network.js';
import { type Grid, type Placed, packRows, wordSlots } from './packing.js';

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
export function label(program: Program, graph: string, network: Network, { groups, grid }: Layout): Labels[] {
  const stretches = new Map<number, Labels[]>(groups.map(([{ sentence }]) => [sentence, []]));
  for (const batch of packRows(groups, grid)) {
    const outputs = program.run(graph, network.feed(batch.flat(), grid));
    for (const group of batch) {
      const stretch = stretchOf(group);
      const labels = network.heads.map((head) => head.decode(outputs, stretch, grid.rows * grid.length));
      (stretches.get(group[0].sentence) as Labels[])[stretch.firstWord] = Object.assign({}, ...labels);
    }
  }
  return [...stretches.values()].map((byFirstWord) => join(Object.values(byFirstWord)));
}
