import { createHash } from 'node:crypto';
import { DataError } from '../messages/errors.js';
import { isUrl } from '../messages/paths.js';
import { publicUrl } from '../messages/secrets.js';
import type { Chunks } from './byte-reader.js';
import { locationOf } from './locations/index.js';
import type { ReadOptions } from './locations/location.js';

export type { ByteRange } from './locations/location.js';

export interface BytesOptions extends ReadOptions {
  /** What the whole file must hash to. A range cannot be checked. */
  readonly sha256?: string;
  /** For a URL, and sent only to its own origin. */
  readonly headers?: Record<string, string>;
}

/** Streams a file at any address, as it is stored. */
export async function* readBytes(address: string, options: BytesOptions = {}): Chunks {
  const expected = options.range ? undefined : options.sha256;
  if (isUrl(address)) return yield* (await import('./http.js')).download(address, { ...options, sha256: expected });
  const hash = expected === undefined ? undefined : createHash('sha256');
  for await (const chunk of (await locationOf(address)).read(address, options)) {
    hash?.update(chunk);
    yield chunk;
  }
  const actual = hash?.digest('hex');
  if (actual !== expected)
    throw new DataError(`${publicUrl(address)}: its SHA-256 is ${actual}, not the expected ${expected}`);
}
