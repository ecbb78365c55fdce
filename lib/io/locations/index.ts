import { buffer } from 'node:stream/consumers';
import { memoised } from '../../algorithms/collections.js';
import { isOnHub, isOnS3, isUrl } from '../../messages/paths.js';
import type { Hub } from './hub.js';
import { local } from './local.js';
import type { Location, ReadOptions } from './location.js';
import { PATIENT, type Patience } from './retries.js';
import type { S3 } from './s3.js';

export { below, type Entry, isMissing, type ListedEntry, type Location, LocationError } from './location.js';
export { HASTY, PATIENT, type Patience } from './retries.js';

const buckets = new Map<Patience, S3>();
const hubs = new Map<Patience, Hub>();

export async function s3Location(patience: Patience = PATIENT): Promise<S3> {
  const { S3 } = await import('./s3.js');
  return memoised(buckets, patience, () => new S3(patience));
}

export async function hubLocation(patience: Patience = PATIENT): Promise<Hub> {
  const { Hub } = await import('./hub.js');
  return memoised(hubs, patience, () => new Hub(patience));
}

/** What serves an address. The library for its kind is loaded only now. */
export async function locationOf(address: string, patience: Patience = PATIENT): Promise<Location> {
  if (isOnS3(address)) return s3Location(patience);
  if (isOnHub(address)) return hubLocation(patience);
  return isUrl(address) ? (await import('./http.js')).http(patience) : local;
}

export function readWhole(location: Location, address: string, options?: ReadOptions): Promise<Buffer> {
  return buffer(location.read(address, options));
}
