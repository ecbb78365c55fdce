import { createReadStream } from 'node:fs';
import { DataError, messageOf } from '../messages/errors.js';
import { isUrl } from '../messages/paths.js';
import type { Chunks } from './byte-reader.js';
import { type DownloadOptions, download } from './http.js';

/** From `start` up to, but not including, `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

export interface ReadOptions extends DownloadOptions {
  /** For local files only. */
  readonly range?: ByteRange;
}

const READ_BYTES = 2 ** 18;

async function* readLocal(path: string, { range, signal }: ReadOptions): Chunks {
  const bounds = range && { start: range.start, end: range.end - 1 };
  try {
    yield* createReadStream(path, { ...bounds, highWaterMark: READ_BYTES, signal });
  } catch (error) {
    signal?.throwIfAborted();
    throw new DataError(`${path}: cannot be read: ${messageOf(error)}`);
  }
}

/** Streams a file or a URL, as it is stored. */
export function readBytes(location: string, options: ReadOptions = {}): Chunks {
  if (!isUrl(location)) return readLocal(location, options);
  if (options.range) throw new Error('a byte range can be read only from a local file');
  return download(location, options);
}
