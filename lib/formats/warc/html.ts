import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { ResultType, Sniffer } from 'encoding-sniffer/sniffer';
import { withoutByteOrderMark } from '../text-lines.js';

/** From a page's bytes to its text, by the WHATWG's order: byte order mark, HTTP header, the page's own tag, UTF-8. */

/** A browser that meets a `<meta charset>` after its first 1,024 bytes starts again, so the search goes well past them. */
const DECLARATION_BYTES = 2 ** 15;
const HEAD_BYTES = 1024;
/** Enough for a byte order mark, or for the start of an XML declaration in UTF-16. */
const MARK_BYTES = 6;
/** Every declaration has one of these words, and its tag ends within so many bytes of the last. */
const DECLARING_WORD = /charset|encoding|content-type/gi;
const LONGEST_DECLARATION = 256;
/** The openings by which the WHATWG's MIME Sniffing knows HTML, after any XML declaration. */
const HTML_START =
  /^(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!--|(!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[\s>])/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the bytes that text does not hold
const BINARY_BYTES = /[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]/g;
/** One byte in ten of compressed data is such a byte, while a page may have a stray one. */
const MOST_BINARY_SHARE = 0.03;
const REPLACEMENT = 0xfffd;
/** In the wrong charset, most characters beyond ASCII fail to decode. In the right one, only a stray byte does. */
const MOST_BAD_SHARE_BEYOND_ASCII = 0.1;
const MOST_BAD_SHARE = 0.0001;

export interface Html {
  /** Bytes are valid UTF-8. */
  readonly html: string | Buffer;
  /** Whether a few bytes were replaced by U+FFFD. */
  readonly hasBadBytes: boolean;
}

export function startsAsHtml(bytes: Buffer): boolean {
  return HTML_START.test(bytes.toString('latin1', 0, HEAD_BYTES));
}

export function isBinary(bytes: Buffer): boolean {
  const head = bytes.toString('latin1', 0, HEAD_BYTES);
  return head.startsWith('%PDF-') || (head.match(BINARY_BYTES)?.length ?? 0) > MOST_BINARY_SHARE * head.length;
}

/** The library reads all that it is given, and slowly, so it is given the page only as far as a declaration may go. */
function encodingOf(bytes: Buffer, charset: string | undefined): string {
  const sniffer = new Sniffer({
    transportLayerEncodingLabel: charset,
    defaultEncoding: 'UTF-8',
    maxBytes: DECLARATION_BYTES,
  });
  sniffer.write(bytes.subarray(0, MARK_BYTES));
  // A tag outranks only an XML declaration and the default.
  const isSettled = (): boolean => sniffer.resultType <= ResultType.META_TAG;
  if (isSettled()) return sniffer.encoding;
  const head = bytes.toString('latin1', 0, DECLARATION_BYTES);
  let at = MARK_BYTES;
  for (const { index } of head.matchAll(DECLARING_WORD)) {
    const end = Math.max(at, Math.min(index + LONGEST_DECLARATION, head.length));
    sniffer.write(bytes.subarray(at, end));
    at = end;
    if (isSettled()) break;
  }
  return sniffer.encoding;
}

function unlessGarbled(decoded: string): Html | 'undecodable' {
  // A page may be cut in the middle of its last character.
  const html = decoded.endsWith('\ufffd') ? decoded.slice(0, -1) : decoded;
  if (!html.includes('\ufffd')) return { html, hasBadBytes: false };
  let bad = 0;
  let beyondAscii = 0;
  for (let at = 0; at < html.length; at++) {
    const code = html.charCodeAt(at);
    if (code > 0x7f) beyondAscii++;
    if (code === REPLACEMENT) bad++;
  }
  const isGarbled = bad > MOST_BAD_SHARE_BEYOND_ASCII * beyondAscii && bad > MOST_BAD_SHARE * html.length;
  return isGarbled ? 'undecodable' : { html, hasBadBytes: true };
}

/** The page's text, or the reason why it has none. `charset` is that of the HTTP header. Nothing is guessed. */
export function decodeHtml(bytes: Buffer, charset: string | undefined): Html | 'binary' | 'undecodable' {
  const encoding = encodingOf(bytes, charset);
  if (!encoding.startsWith('UTF-16') && isBinary(bytes)) return 'binary';
  // The standard gives this name to the charsets that it forbids, such as ISO-2022-KR.
  if (encoding === 'replacement') return 'undecodable';
  // Most pages are already what a shard holds.
  if (encoding === 'UTF-8' && isUtf8(bytes)) return { html: withoutByteOrderMark(bytes), hasBadBytes: false };
  return unlessGarbled(decodeBuffer(bytes, { userEncoding: encoding }));
}
