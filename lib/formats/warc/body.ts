import { LF } from '../../text/lines.js';
import { CR } from '../text-lines.js';
import { type Body, isTooLarge, MOST_PAGE_BYTES, unpack } from './codings.js';
import { startsAsHtml } from './html.js';
import type { Response } from './response.js';

/**
 * Undoes the chunking and the compression of an HTTP body. Some crawlers store the bytes from the wire, and others
 * store the decoded body under the original headers, so a header is believed only if the body agrees with it.
 */

const CHUNK_SIZE_LINE = /^([\da-f]{1,16})[ \t]*(;[^\n]*)?\r?\n/i;
const MOST_SIZE_LINE_BYTES = 256;
/** Each coding may take the time of a whole page, and no server has a use for more. */
const MOST_CODINGS = 4;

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
  let isTruncated = isMarkedTruncated || joined.isTruncated || isShort;
  let { bytes } = joined;
  try {
    for (const coding of codings.slice(-MOST_CODINGS).reverse()) {
      if (bytes.length === 0 || bytes.length > MOST_PAGE_BYTES || startsAsHtml(bytes)) break;
      const unpacked = await unpack(bytes, coding);
      bytes = unpacked.bytes;
      isTruncated ||= unpacked.isTruncated;
    }
  } catch (error) {
    return isTooLarge(error) ? 'too-large' : 'bad-body';
  }
  return bytes.length > MOST_PAGE_BYTES ? 'too-large' : { bytes, isTruncated };
}
