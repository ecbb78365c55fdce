import { findHeaderEnd } from './records.js';

/** An HTTP response as a crawler stored it: a status line, headers, an empty line and the body. */

const STATUS_LINE = /^HTTP\/[\d.]+[ \t]+(\d{3})\b/i;
const HEADERS = /\n(content-(?:type|encoding|length)|transfer-encoding)[ \t]*:([^\n]*)/gi;
const FOLDED_LINE = /\r?\n[ \t]+/g;
const FIRST_FINAL_STATUS = 200;

export interface Response {
  readonly status: number;
  /** By their names in lower case. The values of a repeated header are joined by commas. */
  readonly headers: Partial<Record<string, string>>;
  readonly body: Buffer;
}

/** Gives nothing if the block does not start with a status line. */
export function parseResponse(block: Buffer): Response | undefined {
  let status = 0;
  let head = '';
  let body = block;
  // Interim responses, such as "103 Early Hints", are stored before the final one.
  while (status < FIRST_FINAL_STATUS) {
    const found = findHeaderEnd(body);
    const headEnd = found < 0 ? body.length : found;
    head = body.toString('latin1', 0, headEnd);
    const statusLine = STATUS_LINE.exec(head);
    if (!statusLine) return undefined;
    status = Number(statusLine[1]);
    body = body.subarray(headEnd);
  }
  const headers: Response['headers'] = {};
  for (const [, writtenName, value] of head.replace(FOLDED_LINE, ' ').matchAll(HEADERS)) {
    const name = writtenName.toLowerCase();
    headers[name] = name in headers ? `${headers[name]}, ${value.trim()}` : value.trim();
  }
  return { status, headers, body };
}

/** The last media type in a Content-Type, in lower case. A browser too takes the last of several. */
export function mediaTypeOf(contentType = ''): string | undefined {
  return [...contentType.matchAll(/(?:^|,)\s*([\w.+-]+\/[\w.+-]+)/g)].at(-1)?.[1].toLowerCase();
}

export function charsetOf(contentType = ''): string | undefined {
  return [...contentType.matchAll(/charset\s*=\s*["']?([^\s"';,]+)/gi)].at(-1)?.[1];
}
