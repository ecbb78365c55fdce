import type { Seeds } from './seeds.js';
import { LONGEST_SPAN, type Spans } from './spans.js';

/** An edge is a piece's number, then its length in these many bits. */
const LENGTH_BITS = 5;
const LENGTH_MASK = (1 << LENGTH_BITS) - 1;

/**
 * Every way to cut the spans into pieces: for each place, the pieces that start there. It is built once and thinned as
 * the vocabulary shrinks, so no round of training looks text up. Probabilities are multiplied, which spares logarithms.
 */
export class Lattice {
  /** The edges of place `i` are from `#firstEdge[i]` up to `#firstEdge[i + 1]`. */
  readonly #firstEdge: Int32Array;
  readonly #edges: Int32Array;
  readonly #forward = new Float64Array(LONGEST_SPAN + 1);
  readonly #backward = new Float64Array(LONGEST_SPAN + 1);
  readonly #bestEdge = new Int32Array(LONGEST_SPAN + 1);

  constructor(
    private readonly spans: Spans,
    { places, pieces, lengths }: Seeds,
  ) {
    const ends = new Int32Array(spans.characters.length + 1);
    for (let index = 0; index < places.length; index++) ends[places[index]]++;
    for (let place = 1; place < ends.length; place++) ends[place] += ends[place - 1];
    this.#edges = new Int32Array(places.length);
    for (let index = places.length - 1; index >= 0; index--) {
      this.#edges[--ends[places[index]]] = (pieces[index] << LENGTH_BITS) | lengths[pieces[index]];
    }
    this.#firstEdge = ends;
  }

  /** Gives each piece its new number, and removes those whose new number is negative. */
  renumber(numbers: Int32Array): void {
    const firstEdge = this.#firstEdge;
    const edges = this.#edges;
    let kept = 0;
    for (let place = 0, index = 0; place < firstEdge.length - 1; place++) {
      for (; index < firstEdge[place + 1]; index++) {
        const number = numbers[edges[index] >> LENGTH_BITS];
        if (number >= 0) edges[kept++] = (number << LENGTH_BITS) | (edges[index] & LENGTH_MASK);
      }
      firstEdge[place + 1] = kept;
    }
  }

  /** How often each piece is expected in the text, by the forward-backward algorithm. */
  expectedCounts(probabilities: Float64Array): Float64Array {
    const { offsets, counts } = this.spans;
    const firstEdge = this.#firstEdge;
    const edges = this.#edges;
    const forward = this.#forward;
    const backward = this.#backward;
    const expected = new Float64Array(probabilities.length);
    for (let span = 0; span < counts.length; span++) {
      const start = offsets[span];
      const length = offsets[span + 1] - start;
      backward[length] = 1;
      for (let at = length - 1; at >= 0; at--) {
        let total = 0;
        for (let index = firstEdge[start + at]; index < firstEdge[start + at + 1]; index++) {
          total += probabilities[edges[index] >> LENGTH_BITS] * backward[at + (edges[index] & LENGTH_MASK)];
        }
        backward[at] = total;
        forward[at + 1] = 0;
      }
      forward[0] = counts[span] / backward[0];
      for (let at = 0; at < length; at++) {
        for (let index = firstEdge[start + at]; index < firstEdge[start + at + 1]; index++) {
          const piece = edges[index] >> LENGTH_BITS;
          const end = at + (edges[index] & LENGTH_MASK);
          const reached = forward[at] * probabilities[piece];
          forward[end] += reached;
          expected[piece] += reached * backward[end];
        }
      }
    }
    return expected;
  }

  /** Writes the likeliest pieces of a stretch to `path`, none longer than `longest`, and tells how many they are. */
  bestPath(start: number, length: number, longest: number, probabilities: Float64Array, path: Int32Array): number {
    const firstEdge = this.#firstEdge;
    const edges = this.#edges;
    const best = this.#backward;
    const bestEdge = this.#bestEdge;
    best[length] = 1;
    for (let at = length - 1; at >= 0; at--) {
      best[at] = -1;
      const room = Math.min(longest, length - at);
      for (let index = firstEdge[start + at]; index < firstEdge[start + at + 1]; index++) {
        const edge = edges[index];
        if ((edge & LENGTH_MASK) > room) break;
        const probability = probabilities[edge >> LENGTH_BITS] * best[at + (edge & LENGTH_MASK)];
        if (probability <= best[at]) continue;
        best[at] = probability;
        bestEdge[at] = edge;
      }
    }
    let count = 0;
    for (let at = 0; at < length; at += bestEdge[at] & LENGTH_MASK) path[count++] = bestEdge[at] >> LENGTH_BITS;
    return count;
  }

  /** How often each piece is in the likeliest cut of the text. */
  bestCounts(probabilities: Float64Array): Float64Array {
    const { offsets, counts } = this.spans;
    const found = new Float64Array(probabilities.length);
    const path = new Int32Array(LONGEST_SPAN);
    for (let span = 0; span < counts.length; span++) {
      const steps = this.bestPath(offsets[span], offsets[span + 1] - offsets[span], LONGEST_SPAN, probabilities, path);
      for (let step = 0; step < steps; step++) found[path[step]] += counts[span];
    }
    return found;
  }
}
