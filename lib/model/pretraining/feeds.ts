import { sum } from '../../algorithms/collections.js';
import type { Example } from './examples.js';

/** Lays examples out as the inputs of the masked language model. */

export interface Layout {
  readonly rows: number;
  readonly length: number;
  /** How many masked tokens a feed has room for. */
  readonly targets: number;
  readonly pad: number;
  /** Whether every feed has the same shape. If not, its sequences lie end to end, and nothing is left over. */
  readonly isPadded: boolean;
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

export function layoutOf(rows: number, length: number, maskRate: number, pad: number, isPadded: boolean): Layout {
  const expected = rows * length * maskRate;
  const likelyMost = Math.ceil(expected + SPARE_DEVIATIONS * Math.sqrt(expected));
  return { rows, length, pad, isPadded, targets: Math.min(rows * length, Math.max(length, likelyMost)) };
}

/** A micro-batch ends when its rows are full or, rarely, its room for targets: no target is ever left out. */
function* microBatches(examples: readonly Example[], { rows, targets, isPadded }: Layout): Generator<Example[]> {
  let batch: Example[] = [];
  let masked = 0;
  for (const example of examples) {
    if (batch.length === rows || (isPadded && masked + example.positions.length > targets)) {
      yield batch;
      batch = [];
      masked = 0;
    }
    batch.push(example);
    masked += example.positions.length;
  }
  yield batch;
}

function countMasked(examples: readonly Example[]): number {
  return sum(examples, ({ positions }) => positions.length);
}

function emptyFeed(examples: readonly Example[], { rows, length, targets: room, pad, isPadded }: Layout): MaskedFeed {
  const slots = isPadded ? rows * length : sum(examples, ({ ids }) => ids.length);
  // A kernel may refuse a tensor with no rows.
  const targets = isPadded ? room : Math.max(1, countMasked(examples));
  return {
    ids: new Int32Array(slots).fill(pad),
    positions: new Int32Array(slots),
    segments: new Int32Array(slots),
    picks: new Int32Array(targets),
    labels: new Int32Array(targets),
    shares: new Float32Array(targets),
  };
}

function feedOf(examples: readonly Example[], layout: Layout, share: number): MaskedFeed {
  const feed = emptyFeed(examples, layout);
  let start = 0;
  let target = 0;
  for (const [row, { ids, positions, replacements }] of examples.entries()) {
    feed.ids.set(ids, start);
    feed.segments.fill(row + 1, start, start + ids.length);
    for (let at = 0; at < ids.length; at++) feed.positions[start + at] = at;
    for (let index = 0; index < positions.length; index++, target++) {
      feed.ids[start + positions[index]] = replacements[index];
      feed.picks[target] = start + positions[index];
      feed.labels[target] = ids[positions[index]];
      feed.shares[target] = share;
    }
    start += layout.isPadded ? layout.length : ids.length;
  }
  return feed;
}

/** One feed or more, whose losses add up to the mean over all the masked tokens, on however many devices. */
export function feedsOf(examples: readonly Example[], layout: Layout): MaskedFeed[] {
  const share = 1 / countMasked(examples);
  return Array.from(microBatches(examples, layout), (batch) => feedOf(batch, layout, share));
}
