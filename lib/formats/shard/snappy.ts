import { createRequire } from 'node:module';
import type * as Snappy from 'snappy';
import { lazy } from '../../algorithms/collections.js';

const snappy = lazy((): typeof Snappy => createRequire(import.meta.url)('snappy'));

/** Memory that the addon lends is freed only when the event loop turns, which a long task never lets it do. */
const OPTIONS = { copyOutputData: true };

export function compress(page: Uint8Array): Buffer {
  return snappy().compressSync(page, OPTIONS);
}

export function uncompress(page: Uint8Array): Buffer {
  return snappy().uncompressSync(page, OPTIONS) as Buffer;
}
