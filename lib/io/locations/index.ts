import { buffer } from 'node:stream/consumers';
import { memoised } from '../../algorithms/collections.js';
import { local } from './local.js';
import type { Location, ReadOptions } from './location.js';
import { PATIENT, type Patience } from './retries.js';

export { below, type Entry, isMissing, type ListedEntry, type Location, LocationError } from './location.js';
export { HASTY, PATIENT, type Patience } from './retries.js';

const buckets = new Map<Patience, Location>();

/** What serves an address. The library for its kind is loaded only now. */
export async function locationOf(address: string, patience: Patience = PATIENT): Promise<Location> {
  if (!/^s3:\/\//i.test(address)) return local;
  const { S3 } = await import('./s3.js');
  return memoised(buckets, patience, () => new S3(patience));
}

export function readWhole(location: Location, address: string, options?: ReadOptions): Promise<Buffer> {
  return buffer(location.read(address, options));
}
