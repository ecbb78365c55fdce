import { Readable } from 'node:stream';
import { brotliDecompressSync, constants, gunzipSync, type InflateRaw, inflateRawSync, inflateSync } from 'node:zlib';
import { parseStream } from '../../io/byte-reader.js';
import { isBinary } from './html.js';

/** Undoes one HTTP content coding. Data that is cut short gives what it holds, and bytes after its end are ignored. */

/** Three times the size at which Common Crawl cuts a page. */
export const MOST_PAGE_BYTES = 16_000_000;

const GZIP_MAGIC = /^1f8b/;
const ZSTD_MAGIC = /^(28b52ffd|5.2a4d18)/;
/** Servers send "deflate" with zlib's header or without. */
const ZLIB_MAGIC = /^[0-7]8/;
/** The layout of a gzip member, from RFC 1952. */
const GZIP = { flagsAt: 3, headerBytes: 10, trailerBytes: 8, checksum: 2, extra: 4, name: 8, comment: 16 };
/** Each member takes a call of its own, so a body of countless empty ones must not be walked to its end. */
const MOST_MEMBERS = 1000;
const LIMIT = { maxOutputLength: MOST_PAGE_BYTES };

export interface Body {
  readonly bytes: Buffer;
  readonly isTruncated: boolean;
}

type Decoder = (bytes: Buffer, options: object) => Buffer;

export function isTooLarge(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
}

function asFarAsItGoes(decode: Decoder, bytes: Buffer, partialFlush = constants.Z_SYNC_FLUSH): Body {
  try {
    return { bytes: decode(bytes, LIMIT), isTruncated: false };
  } catch (error) {
    const isCut = (error as NodeJS.ErrnoException).code === 'Z_BUF_ERROR';
    const start = isCut ? decode(bytes, { ...LIMIT, finishFlush: partialFlush }) : undefined;
    if (!start?.length) throw error;
    return { bytes: start, isTruncated: true };
  }
}

/** Where the gzip member at `start` ends. It is past the bytes if the member is cut short. */
function memberEnd(bytes: Buffer, start: number): number {
  const flags = bytes[start + GZIP.flagsAt];
  let at = start + GZIP.headerBytes;
  if (flags & GZIP.extra) at += 2 + bytes.readUInt16LE(at);
  for (const text of [GZIP.name, GZIP.comment]) if (flags & text) at = bytes.indexOf(0, at) + 1 || bytes.length;
  if (flags & GZIP.checksum) at += 2;
  const options = { ...LIMIT, finishFlush: constants.Z_SYNC_FLUSH, info: true };
  const { engine } = inflateRawSync(bytes.subarray(at), options) as unknown as { engine: InflateRaw };
  return at + engine.bytesWritten + GZIP.trailerBytes;
}

/** Caches and templates add a line end or a comment after the data, which zlib takes for a broken member. */
function gunzip(bytes: Buffer): Body {
  try {
    return { bytes: gunzipSync(bytes, LIMIT), isTruncated: false };
  } catch (error) {
    if (isTooLarge(error)) throw error;
    let end = 0;
    for (let members = 0; GZIP_MAGIC.test(bytes.toString('hex', end, end + 2)); members++) {
      if (members === MOST_MEMBERS) throw error;
      end = memberEnd(bytes, end);
    }
    return asFarAsItGoes(gunzipSync, bytes.subarray(0, end));
  }
}

/** Stops as soon as it has more than a page may hold. */
async function unzstd(bytes: Buffer): Promise<Body> {
  const zstd = await import('../../io/zstd.js');
  const parts: Uint8Array[] = [];
  let length = 0;
  let isTruncated = false;
  try {
    for await (const part of parseStream(Readable.from([bytes]), zstd.unzstd)) {
      parts.push(part);
      length += part.length;
      if (length > MOST_PAGE_BYTES) break;
    }
  } catch (error) {
    const { message } = error as Error;
    isTruncated = message.includes('ends unexpectedly');
    if (length === 0 || !(isTruncated || message.includes('no frame starts here'))) throw error;
  }
  return { bytes: Buffer.concat(parts), isTruncated };
}

/** Brotli and deflate have no sure signature, so a body that was stored unpacked is known only once it fails to unpack. */
function unlessPlain(decode: Decoder, bytes: Buffer, partialFlush?: number): Body {
  const isPlain = (): boolean => !isBinary(bytes) && bytes.includes('</');
  try {
    const body = asFarAsItGoes(decode, bytes, partialFlush);
    if (!body.isTruncated || !isPlain()) return body;
  } catch (error) {
    if (isTooLarge(error) || !isPlain()) throw error;
  }
  return { bytes, isTruncated: false };
}

/** Throws if the data is corrupt, or is cut before its first byte of content. */
export async function unpack(bytes: Buffer, coding: string): Promise<Body> {
  const magic = bytes.toString('hex', 0, 4);
  if ((coding === 'gzip' || coding === 'x-gzip') && GZIP_MAGIC.test(magic)) return gunzip(bytes);
  if (coding === 'zstd' && ZSTD_MAGIC.test(magic)) return unzstd(bytes);
  if (coding === 'deflate') return unlessPlain(ZLIB_MAGIC.test(magic) ? inflateSync : inflateRawSync, bytes);
  if (coding === 'br') return unlessPlain(brotliDecompressSync, bytes, constants.BROTLI_OPERATION_FLUSH);
  // Servers write "none", "identity" and even a charset here, over a plain body.
  return { bytes, isTruncated: false };
}
