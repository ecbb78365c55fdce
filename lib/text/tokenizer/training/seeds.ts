import { sortedOrder } from '../../../algorithms/sorting.js';
import { NumberBuilder } from '../../../arrow/builders.js';
import type { Spans } from './spans.js';

/**
 * The candidates that training starts from, as in SentencePiece: every character, and every repeated substring that is
 * not always followed by the same character. They are found one length at a time, with every place where they occur.
 */

const LONGEST_PIECE = 16;
const LEAST_COUNT = 2;

export interface Seeds {
  /** For each piece, shortest first: its length, its count in the text, and one place where it occurs. */
  readonly lengths: Uint8Array;
  readonly counts: Float64Array;
  readonly examples: Int32Array;
  /** For each occurrence: its place among the spans' characters, and its piece. */
  readonly places: Int32Array;
  readonly pieces: Int32Array;
}

export function findSeeds({ characters, offsets, counts: spanCounts }: Spans): Seeds {
  // For each place: how often its span occurs, and the longest piece that can start there.
  const weights = new Int32Array(characters.length);
  const room = new Uint8Array(characters.length);
  for (let span = 0; span < spanCounts.length; span++) {
    for (let at = offsets[span]; at < offsets[span + 1]; at++) {
      weights[at] = spanCounts[span];
      room[at] = Math.min(LONGEST_PIECE, offsets[span + 1] - at);
    }
  }
  const lengths = new NumberBuilder(Uint8Array);
  const counts = new NumberBuilder(Float64Array);
  const examples = new NumberBuilder(Int32Array);
  const places = new NumberBuilder(Int32Array);
  const pieces = new NumberBuilder(Int32Array);

  // The places still in play, each with a number for the substring so far, and the character that comes next.
  const open = Int32Array.from(characters.keys());
  const prefixes = new Uint32Array(open.length);
  const following = characters.slice();
  for (let length = 1, openCount = open.length; openCount > 0; length++) {
    const order = sortedOrder(prefixes.subarray(0, openCount), following.subarray(0, openCount));
    const sorted = order.map((index) => open[index]);
    const bounds = groupBounds(order, prefixes, following);
    openCount = 0;
    for (let group = 0; group < bounds.length - 1; group++) {
      const example = sorted[bounds[group]];
      const firstOpen = openCount;
      let count = 0;
      let isWorthAPiece = length === 1;
      for (let index = bounds[group]; index < bounds[group + 1]; index++) {
        const place = sorted[index];
        count += weights[place];
        isWorthAPiece ||= room[place] === length || characters[place + length] !== characters[example + length];
        if (room[place] === length) continue;
        open[openCount] = place;
        prefixes[openCount] = group;
        following[openCount++] = characters[place + length];
      }
      if (count < LEAST_COUNT) openCount = firstOpen;
      if (!isWorthAPiece || (count < LEAST_COUNT && length > 1)) continue;
      for (let index = bounds[group]; index < bounds[group + 1]; index++) {
        places.push(sorted[index]);
        pieces.push(lengths.length);
      }
      lengths.push(length);
      counts.push(count);
      examples.push(example);
    }
  }
  return {
    lengths: lengths.toArray(),
    counts: counts.toArray(),
    examples: examples.toArray(),
    places: places.toArray(),
    pieces: pieces.toArray(),
  };
}

/** Where each run of equal pairs starts in a sorted order, and where the last ends. */
function groupBounds(order: Int32Array, first: Uint32Array, second: Uint32Array): Int32Array {
  const bounds = new NumberBuilder(Int32Array);
  bounds.push(0);
  for (let at = 1; at < order.length; at++) {
    if (first[order[at]] !== first[order[at - 1]] || second[order[at]] !== second[order[at - 1]]) bounds.push(at);
  }
  bounds.push(order.length);
  return bounds.toArray();
}
