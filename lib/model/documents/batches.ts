import { sum } from '../../algorithms/collections.js';
import { type Grid, packedIds } from '../downstream/packing.js';
import type { Feed } from '../runtimes/session.js';

/** Puts texts of like length together in batches. */

export interface Text {
  /** The caller's number for it. */
  readonly row: number;
  readonly ids: readonly number[];
}

export interface TextBatch {
  /** The length of the grid that it fills, unless its texts lie end to end. */
  readonly length?: number;
  readonly texts: readonly (Text & { readonly slot: number })[];
}

const SHORTEST_ROW = 64;
/** A grid has room for one text in so many slots. */
const SLOTS_FOR_EACH_TEXT = 8;

/** Takes texts in the order given, and only as it needs them. */
export function* endToEnd(texts: Iterable<Text>, mostTokens: number): Generator<TextBatch> {
  let batch: (Text & { slot: number })[] = [];
  let slot = 0;
  for (const text of texts) {
    if (slot > 0 && slot + text.ids.length > mostTokens) {
      yield { texts: batch };
      [batch, slot] = [[], 0];
    }
    batch.push({ ...text, slot });
    slot += text.ids.length;
  }
  if (slot > 0) yield { texts: batch };
}

/** The few shapes that a runtime of fixed shapes is given. Each has rows twice as long as the one before. */
export function gridsUpTo(longest: number, window: number, tokens: number): Grid[] {
  const grids: Grid[] = [];
  do {
    const length = Math.min(window, SHORTEST_ROW * 2 ** grids.length);
    grids.push({ rows: Math.max(1, Math.floor(tokens / length)), length });
  } while (grids[grids.length - 1].length < longest);
  return grids;
}

export function mostTexts({ rows, length }: Grid): number {
  return Math.ceil((rows * length) / SLOTS_FOR_EACH_TEXT);
}

/** Each row takes the longest texts that are left, and then the shortest fill its end. */
export function* inGrids(texts: readonly Text[], grids: readonly Grid[]): Generator<TextBatch> {
  const sorted = texts.toSorted((left, right) => right.ids.length - left.ids.length);
  let [longest, shortest] = [0, sorted.length - 1];
  while (longest <= shortest) {
    const grid = grids.find(({ length }) => length >= sorted[longest].ids.length) as Grid;
    const batch: (Text & { slot: number })[] = [];
    for (let row = 0; row < grid.rows; row++) {
      let slot = row * grid.length;
      const fits = (text: Text): boolean => slot + text.ids.length <= (row + 1) * grid.length;
      while (longest <= shortest && batch.length < mostTexts(grid) && fits(sorted[shortest])) {
        const text = sorted[fits(sorted[longest]) ? longest++ : shortest--];
        batch.push({ ...text, slot });
        slot += text.ids.length;
      }
    }
    yield { length: grid.length, texts: batch };
  }
}

/** The encoder's inputs, and in `starts` the slot of each text's first token. */
export function feedOf({ texts }: TextBatch, pad: number, grid?: Grid): Feed {
  const starts = new Int32Array(grid ? mostTexts(grid) : texts.length);
  starts.set(texts.map(({ slot }) => slot));
  return { ...packedIds(texts, grid ?? { rows: 1, length: sum(texts, ({ ids }) => ids.length) }, pad), starts };
}
