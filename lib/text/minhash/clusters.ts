import { sortedOrder } from '../../algorithms/sorting.js';
import { NumberBuilder } from '../../arrow/builders.js';
import type { BandKeys } from './bands.js';

/**
 * Clusters of documents, found a part of the links at a time. Documents are numbers, in corpus order, and a link goes
 * from a later one to an earlier one. Once no document has two links, those with none are the first of their clusters.
 */

export interface Links {
  readonly later: Float64Array;
  readonly earlier: Float64Array;
}

/** Union-find in which the smallest member stands for its set. */
export class Sets {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = new Int32Array(size).map((_, member) => member);
  }

  firstOf(member: number): number {
    const parents = this.#parents;
    let at = member;
    while (parents[at] !== at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }

  join(one: number, other: number): void {
    const first = this.firstOf(one);
    const second = this.firstOf(other);
    this.#parents[Math.max(first, second)] = Math.min(first, second);
  }
}

/** Visits every key with the first of its equals, which may be itself. So n copies make n pairs, not n². */
export function forEachMatch({ high, low }: BandKeys, visit: (index: number, first: number) => void): void {
  let first = -1;
  for (const index of sortedOrder(high, low)) {
    if (first < 0 || high[index] !== high[first] || low[index] !== low[first]) first = index;
    visit(index, first);
  }
}

function distinct(...columns: Float64Array[]): Float64Array {
  const all = new NumberBuilder(Float64Array);
  for (const column of columns) all.append(column);
  const sorted = all.toArray().sort();
  let count = 0;
  for (const value of sorted) if (count === 0 || value !== sorted[count - 1]) sorted[count++] = value;
  return sorted.subarray(0, count);
}

function rankOf(sorted: Float64Array, value: number): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The same clusters, with a single link from each document to the first that these links lead to. */
export function contract(links: Links): Links {
  const documents = distinct(links.later, links.earlier);
  const sets = new Sets(documents.length);
  for (let link = 0; link < links.later.length; link++) {
    sets.join(rankOf(documents, links.later[link]), rankOf(documents, links.earlier[link]));
  }
  const later = new NumberBuilder(Float64Array);
  const earlier = new NumberBuilder(Float64Array);
  for (let rank = 0; rank < documents.length; rank++) {
    const first = sets.firstOf(rank);
    if (first === rank) continue;
    later.push(documents[rank]);
    earlier.push(documents[first]);
  }
  return { later: later.toArray(), earlier: earlier.toArray() };
}

/** Whether no document has two links. Every link of each `later` document must be among those given. */
export function isSettled({ later }: Links): boolean {
  return distinct(later).length === later.length;
}
