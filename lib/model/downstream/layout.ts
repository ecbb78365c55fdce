import { sum } from '../../algorithms/collections.js';
import type { Network } from './network.js';
import type { Grid } from './packing.js';
import type { Window } from './subwords.js';

/** Chooses the one shape of batch that a set of sentences is packed into. */

export interface GridLayout {
  readonly grid: Grid;
  /** Windows that must share a batch. */
  readonly groups: readonly (readonly Window[])[];
}

export interface TrainingLayout extends GridLayout {
  /** How many batches make an update. */
  readonly parts: number;
  /** Set where the longest sentence makes the grid larger than an update should be. */
  readonly mostGroups?: number;
}

/** Attention costs more in longer rows, so training cuts the few sentences beyond this quantile into windows. */
const UNCUT_SHARE = 0.99;

function cut(network: Network, sentences: readonly number[], length: number): Window[][] {
  const windows = sentences.map((sentence) => network.windows(sentence, length));
  return network.heads.some((head) => head.needsWholeSentences) ? windows : windows.flat().map((window) => [window]);
}

function sortedLengths(groups: GridLayout['groups']): Int32Array {
  return Int32Array.from(groups.flat(), ({ ids }) => ids.length).sort();
}

function largestGroup(groups: GridLayout['groups']): number {
  return groups.reduce((most, group) => Math.max(most, group.length), 0);
}

/** Sentences are cut only where the network's window requires it. */
export function labellingLayout(network: Network, sentences: readonly number[], mostSlots: number): GridLayout {
  const groups = cut(network, sentences, network.window);
  const lengths = sortedLengths(groups);
  const length = lengths[lengths.length - 1];
  const slots = Math.min(mostSlots, sum(lengths, Number));
  return { groups, grid: { rows: Math.max(Math.floor(slots / length), largestGroup(groups)), length } };
}

/** An update has room for `batch` sentences of the mean length. Pairs cannot be cut, so `mayCut` is off for them. */
export function trainingLayout(
  network: Network,
  sentences: readonly number[],
  { batch, mostSlots, mayCut }: { batch: number; mostSlots: number; mayCut: boolean },
): TrainingLayout {
  const lengths = sortedLengths(cut(network, sentences, network.window));
  const longest = lengths[Math.ceil((mayCut ? UNCUT_SHARE : 1) * lengths.length) - 1];
  const wanted = sum(lengths, Number) * Math.min(1, batch / sentences.length);
  const parts = Math.ceil(wanted / Math.max(mostSlots, longest));
  const slots = Math.ceil(wanted / parts);
  const rows = Math.max(1, Math.floor(slots / longest));
  const length = Math.max(longest, Math.ceil(slots / rows));
  const groups = cut(network, sentences, Math.min(length, network.window));
  const grid = { rows: Math.max(rows, largestGroup(groups)), length };
  const isOversized = grid.rows > rows || longest > slots;
  return { groups, grid, parts, mostGroups: isOversized ? Math.ceil(batch / parts) : undefined };
}
