import { sum } from '../../collections.js';
import type { Example } from './examples.js';

/** Lays examples out in the fixed shape that the traced step takes. */

export interface Layout {
  readonly rows: number;
  readonly length: number;
  /** How many masked tokens a feed has room for. */
  readonly targets: number;
  readonly pad: number;
}

export type MaskedFeed = {
  readonly ids: Int32Array;
  readonly positions: Int32Array;
  readonly segments: Int32Array;
  /** Where the masked tokens are, what they were, and each one's share of the loss: 0 for room that is left over. */
  readonly picks: Int32Array;
  readonly labels: Int32Array;
  readonly shares: Float32Array;
};

/** Masked words vary in length, so there is room for this many standard deviations above the expected count. */
const SPARE_DEVIATIONS = 3;

export function layoutOf(rows: number, length: number, maskRate: number, pad: number): Layout {
  const expected = rows * length * maskRate;
  const likelyMost = Math.ceil(expected + SPARE_DEVIATIONS * Math.sqrt(expected));
  return { rows, length, pad, targets: Math.min(rows * length, Math.max(length, likelyMost)) };
}

function emptyFeed({ rows, length, targets, pad }: Layout): MaskedFeed {
  return {
    ids: new Int32Array(rows * length).fill(pad),
    positions: new Int32Array(rows * length).fill(pad),
    segments: new Int32Array(rows * length),
    picks: new Int32Array(targets),
    labels: new Int32Array(targets),
    shares: new Float32Array(targets),
  };
}

/**
 * One feed or more, whose losses add up to the mean over all the masked tokens. A feed ends when its rows are full
 * or, rarely, its room for targets: no target is ever left out.
 */
export function* feedsOf(examples: readonly Example[], layout: Layout): Generator<MaskedFeed> {
  const share = 1 / sum(examples, ({ positions }) => positions.length);
  let feed = emptyFeed(layout);
  let row = 0;
  let target = 0;
  for (const { ids, positions, replacements } of examples) {
    if (row === layout.rows || target + positions.length > layout.targets) {
      yield feed;
      feed = emptyFeed(layout);
      row = 0;
      target = 0;
    }
    const start = row++ * layout.length;
    feed.ids.set(ids, start);
    feed.segments.fill(1, start, start + ids.length);
    for (let at = 0; at < ids.length; at++) feed.positions[start + at] = layout.pad + 1 + at;
    for (let index = 0; index < positions.length; index++, target++) {
      feed.ids[start + positions[index]] = replacements[index];
      feed.picks[target] = start + positions[index];
      feed.labels[target] = ids[positions[index]];
      feed.shares[target] = share;
    }
  }
  yield feed;
}
