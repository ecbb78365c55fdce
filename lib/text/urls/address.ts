import { unescape as percentDecoded } from 'node:querystring';
import { domainToASCII, domainToUnicode } from 'node:url';

/** A URL in the one spelling in which both the lists and the rows are compared. */

export interface Address {
  /** In lower case and punycode, with no port and no final dot. */
  readonly host: string;
  /** The path and the query, decoded and in lower case, with no final slash. */
  readonly path: string;
}

export const PLAIN_HOST = /^[a-z\d_-]+(\.[a-z\d_-]+)*$/;
/** The scheme may be missing, as it is in most lists. */
const PARTS =
  /^(?:(?:[a-z][a-z\d+.-]*:)?\/\/)?(?:[^/?#\\]*@)?(\[[\da-f:.]+\]|[^/?#\\:@]*)(?::\d*)?([/?\\][^#]*)?(?:#|$)/i;
const WORD = /[\p{L}\p{M}\p{N}]+/gu;
/** The DNS allows 253 characters. */
const LONGEST_HOST = 1000;

function hostOf(written: string): string | undefined {
  if (written.length > LONGEST_HOST) return undefined;
  if (PLAIN_HOST.test(written)) return written;
  const host = domainToASCII(written).replace(/\.$/, '');
  return PLAIN_HOST.test(host) || host.startsWith('[') ? host : undefined;
}

export function addressOf(url: string): Address | undefined {
  const [, written = '', path = ''] = PARTS.exec(url.trim()) ?? [];
  const host = hostOf(written);
  if (host === undefined) return undefined;
  return { host, path: percentDecoded(path).normalize().toLowerCase().replace(/\/$/, '') };
}

/** Lists of URLs leave out `www.`, since a site serves the same pages with it and without. */
export function spellingOf({ host, path }: Address): string {
  return host.replace(/^www\./, '') + path;
}

/** The runs of letters and digits, in lower case. */
export function wordsOf(text: string): string[] {
  return text.normalize().toLowerCase().match(WORD) ?? [];
}

export function wordsOfAddress({ host, path }: Address): string[] {
  return wordsOf((host.includes('xn--') ? domainToUnicode(host) : host) + path);
}
