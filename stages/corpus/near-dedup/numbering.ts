import { mix32 } from '../../../lib/algorithms/random.js';

/** A document's number is its shard times this, plus its row. */
const ROWS_PER_SHARD = 2 ** 32;

export function documentAt(shard: number, row: number): number {
  return shard * ROWS_PER_SHARD + row;
}

export function shardOf(document: number): number {
  return Math.floor(document / ROWS_PER_SHARD);
}

export function rowOf(document: number): number {
  return document % ROWS_PER_SHARD;
}

/** The keys by which an exchange brings together the rows about one document. */
export function keysOf(documents: Float64Array): Uint32Array {
  return Uint32Array.from(documents, (document) => mix32(mix32(shardOf(document)) + rowOf(document)));
}
