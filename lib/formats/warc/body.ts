import { Readable } from 'node:stream';
import { brotliDecompressSync, constants, gunzipSync, inflateRawSync, inflateSync } from 'node:zlib';
import { parseStream } from '../../io/byte-reader.js';
import { LF } from '../../text/lines.js';
import { CR } from '../text-lines.js';
import { isBinary, startsAsHtml } from './html.js';
import type { Response } from './response.js';

/**
 * Undoes the chunking and the compression of an HTTP body. Some crawlers store the bytes from the wire, and others
 * store the decoded body under the original headers, so a header is believed only if the body agrees with it.
 */

/** Three times the size at which Common Crawl cuts a page. */
export const MOST_PAGE_BYTES = 16_000_000;

const CHUNK_SIZE_LINE = /^([\da-f]{1,16})[ \t]*(;[^\n]*)?\r?\n/i;
const MOST_SIZE_LINE_BYTES = 256;
const GZIP_MAGIC = /^1f8b/;
const ZSTD_MAGIC = /^(28b52ffd|5.2a4d18)/;
/** Servers send "deflate" with zlib's header or without. */
const ZLIB_MAGIC = /^[0-7]8/;
/** Each coding may take the time of a whole page, and no server has a use for more. */
const MOST_CODINGS = 4;

export interface Body {
  readonly bytes: Buffer;
  readonly isTruncated: boolean;
}

/** Gives nothing if the chunks break off before the end of the bytes. */
function unchunk(bytes: Buffer): Body | undefined {
  const joined = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; ) {
    const lineEnd = bytes.indexOf(LF, at);
    const line = CHUNK_SIZE_LINE.exec(bytes.toString('latin1', at, Math.min(lineEnd + 1, at + MOST_SIZE_LINE_BYTES)));
    if (!line && at === 0) return { bytes, isTruncated: false };
    if (!line && lineEnd < 0 && bytes.length - at < MOST_SIZE_LINE_BYTES) break;
    if (!line) return undefined;
    const size = Number.parseInt(line[1], 16);
    if (size === 0) return { bytes: joined.subarray(0, length), isTruncated: false };
    at = Math.min(lineEnd + 1 + size, bytes.length);
    length += bytes.copy(joined, length, lineEnd + 1, at);
    if (bytes[at] === CR) at++;
    if (at < bytes.length && bytes[at++] !== LF) return undefined;
  }
  return { bytes: joined.subarray(0, length), isTruncated: true };
}

/** Stops as soon as it has more than a page may hold. */
async function unzstd(bytes: Buffer): Promise<Buffer> {
  const zstd = await import('../../io/zstd.js');
  const parts: Uint8Array[] = [];
  let length = 0;
  for await (const part of parseStream(Readable.from([bytes]), zstd.unzstd)) {
    parts.push(part);
    length += part.length;
    if (length > MOST_PAGE_BYTES) break;
  }
  return Buffer.concat(parts);
}

/** Of a body that is known to be truncated, it gives as much as can be unpacked. */
async function unpack({ bytes, isTruncated }: Body, coding: string): Promise<Buffer> {
  const optionsWith = (partialFlush: number): object => ({
    maxOutputLength: MOST_PAGE_BYTES,
    finishFlush: isTruncated ? partialFlush : undefined,
  });
  const magic = bytes.toString('hex', 0, 4);
  switch (coding) {
    case 'gzip':
    case 'x-gzip':
      return GZIP_MAGIC.test(magic) ? gunzipSync(bytes, optionsWith(constants.Z_SYNC_FLUSH)) : bytes;
    case 'zstd':
      return ZSTD_MAGIC.test(magic) ? unzstd(bytes) : bytes;
    case 'deflate':
      return (ZLIB_MAGIC.test(magic) ? inflateSync : inflateRawSync)(bytes, optionsWith(constants.Z_SYNC_FLUSH));
    case 'br':
      return brotliDecompressSync(bytes, optionsWith(constants.BROTLI_OPERATION_FLUSH));
    default:
      // Servers write "none", "identity" and even a charset here, over a plain body.
      return bytes;
  }
}

/** The body as the server's application wrote it, or the reason why there is none. */
export async function decodeBody(
  response: Response,
  isMarkedTruncated: boolean,
): Promise<Body | 'bad-body' | 'too-large'> {
  const { 'content-encoding': content = '', 'transfer-encoding': transfer = '' } = response.headers;
  const codings: string[] = `${content},${transfer}`.toLowerCase().match(/[\w-]+/g) ?? [];
  const isChunked = codings.includes('chunked');
  const joined = isChunked ? unchunk(response.body) : { bytes: response.body, isTruncated: false };
  if (!joined) return 'bad-body';
  const isShort = !isChunked && joined.bytes.length < Number(response.headers['content-length']);
  const isTruncated = isMarkedTruncated || joined.isTruncated || isShort;
  let { bytes } = joined;
  try {
    for (const coding of codings.slice(-MOST_CODINGS).reverse()) {
      if (bytes.length > 0 && !startsAsHtml(bytes)) bytes = await unpack({ bytes, isTruncated }, coding);
      if (bytes.length > MOST_PAGE_BYTES) break;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return 'too-large';
    // Brotli and raw deflate have no signature, so a body that was stored unpacked may be known only now.
    if (isBinary(bytes) || !bytes.includes('</')) return 'bad-body';
  }
  return bytes.length > MOST_PAGE_BYTES ? 'too-large' : { bytes, isTruncated };
}
