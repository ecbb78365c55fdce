import type { Window } from './subwords.js';

/**
 * Packs windows side by side into batches of one fixed shape, which is what a traced graph takes. Windows do not see
 * one another, so the result is that of padded batches, at the cost of the real tokens alone.
 */

export interface Grid {
  readonly rows: number;
  readonly length: number;
}

/** A window in a batch. Slots count along the rows, so slot `row * length + column`. */
export interface Placed extends Window {
  readonly slot: number;
}

/** How many waiting groups are tried for the space that is left. */
const LOOKAHEAD = 64;

/** Puts each window in the first row with room, or changes nothing if one of them has no place. */
function place(group: readonly Window[], filled: number[], length: number): Placed[] | undefined {
  const after = [...filled];
  const placed: Placed[] = [];
  for (const window of group) {
    const row = after.findIndex((used) => used + window.ids.length <= length);
    if (row < 0) return undefined;
    placed.push({ ...window, slot: row * length + after[row] });
    after[row] += window.ids.length;
  }
  filled.splice(0, filled.length, ...after);
  return placed;
}

/** Fills batches with groups, nearly in the order given. The windows of a group stay in one batch. */
export function* packRows(
  groups: Iterable<readonly Window[]>,
  grid: Grid,
  mostGroups = Number.POSITIVE_INFINITY,
): Generator<Placed[][]> {
  const source = groups[Symbol.iterator]();
  let waiting: (readonly Window[])[] = [];
  while (true) {
    const filled = new Array<number>(grid.rows).fill(0);
    const batch: Placed[][] = [];
    const passed: (readonly Window[])[] = [];
    while (waiting.length > 0 || passed.length < LOOKAHEAD) {
      const group = waiting.shift() ?? source.next().value;
      if (!group) break;
      const placed = batch.length < mostGroups && place(group, filled, grid.length);
      if (placed) batch.push(placed);
      else passed.push(group);
    }
    if (batch.length === 0) {
      if (passed.length > 0) throw new Error(`a sentence does not fit ${grid.rows} rows of ${grid.length}`);
      return;
    }
    waiting = passed;
    yield batch;
  }
}

export interface PackedIds {
  readonly ids: Int32Array;
  readonly positions: Int32Array;
  /** Tokens attend to those with the same number. Padding has 0. */
  readonly segments: Int32Array;
}

/** `padding` is the id of the slots that are left over. */
export function packedIds(windows: readonly Pick<Placed, 'ids' | 'slot'>[], grid: Grid, padding: number): PackedIds {
  const slots = grid.rows * grid.length;
  const ids = new Int32Array(slots).fill(padding);
  const positions = new Int32Array(slots);
  const segments = new Int32Array(slots);
  windows.forEach((window, index) => {
    ids.set(window.ids, window.slot);
    segments.fill(index + 1, window.slot, window.slot + window.ids.length);
    for (let at = 0; at < window.ids.length; at++) positions[window.slot + at] = at;
  });
  return { ids, positions, segments };
}

/** 1 in the second text of each pair, and 0 elsewhere. */
export function packedTypes(windows: readonly Placed[], grid: Grid): Int32Array {
  const types = new Int32Array(grid.rows * grid.length);
  for (const { slot, ids, second = ids.length } of windows) types.fill(1, slot + second, slot + ids.length);
  return types;
}

/** The slot of each word's first piece. */
export function wordSlots(windows: readonly Placed[]): number[] {
  return windows.flatMap(({ slot, bounds }) => bounds.slice(0, -1).map((start) => slot + start));
}
