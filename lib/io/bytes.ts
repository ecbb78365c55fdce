import { isUrl } from '../messages/paths.js';
import type { Chunks } from './byte-reader.js';
import { hashing } from './hashing.js';
import { locationOf } from './locations/index.js';
import { LocationError, type ReadOptions } from './locations/location.js';

export type { ByteRange } from './locations/location.js';

export interface BytesOptions extends ReadOptions {
  /** What the whole file must hash to. A range cannot be checked. */
  readonly sha256?: string;
  /** For a URL, and sent only to its own origin. */
  readonly headers?: Record<string, string>;
}

/** Streams a file at any address, as it is stored. */
export async function* readBytes(address: string, options: BytesOptions = {}): Chunks {
  const chunks = isUrl(address)
    ? (await import('./http.js')).download(address, options)
    : (await locationOf(address)).read(address, options);
  const expected = options.range ? undefined : options.sha256?.toLowerCase();
  if (expected === undefined) return yield* chunks;
  yield* hashing(chunks, (actual) => {
    if (actual !== expected)
      throw new LocationError('refused', address, `its SHA-256 is ${actual}, not the expected ${expected}`);
  });
}
