import { sum } from '../../lib/algorithms/collections.js';
import type { Work } from './spec.js';

/** How much a task reads: its shards' `bytes` in memory, or their `size` on disk. It is unknown for a URL. */
export function inputBytes({ input }: Work, measure: 'bytes' | 'size' = 'bytes'): number | undefined {
  if (!('source' in input)) return sum('joined' in input ? input.joined : input.gathered, (shard) => shard[measure]);
  const { size, part } = input.source;
  // A part of a file may give its range.
  const { start = 0, end = size } = (part ?? {}) as { start?: number; end?: number };
  return end === undefined ? undefined : end - start;
}
