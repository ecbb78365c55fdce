import { sum } from '../../lib/collections.js';
import type { Work } from './spec.js';

/** How much a task reads. It is unknown for a URL. A part of a file may give its `start` and `end`. */
export function inputBytes({ input }: Work): number | undefined {
  if (!('source' in input)) return sum('joined' in input ? input.joined : input.gathered, (shard) => shard.bytes);
  const { size, part } = input.source;
  const { start = 0, end = size } = (part ?? {}) as { start?: number; end?: number };
  return end === undefined ? undefined : end - start;
}
