import { type ByteReader, type Chunks, parseStream } from '../../io/byte-reader.js';
import { Damage } from '../../io/damage.js';
import type { SourcePage, Tally } from '../documents.js';
import { decodeBody } from './body.js';
import { MOST_PAGE_BYTES } from './codings.js';
import { decodeHtml, startsAsHtml } from './html.js';
import { readRecords, urlOf, type WarcRecord } from './records.js';
import { charsetOf, mediaTypeOf, parseResponse, type Response } from './response.js';

/** The HTML pages of a WARC file. Every response or revisit gives a page, or is counted under a reason. */

const HTML_TYPES = new Set(['text/html', 'application/xhtml+xml']);
const WHOLE_PAGE_STATUSES = new Set([200, 203]);
const NOT_MODIFIED = 304;
const ARC_START = 'filedesc://';

export const DROP_REASONS = {
  redirect: 'The response points to another address.',
  revisit: 'The page had not changed since the crawler last stored it.',
  'bad-status': 'The response has a status that brings no whole page, such as 404.',
  'not-html': 'The response has another media type, such as an image.',
  binary: 'The response is labelled as HTML, but its bytes are not text.',
  empty: 'The response has no body.',
  'too-large': `The page passes ${MOST_PAGE_BYTES / 1e6} MB, as it is stored or once it is unpacked.`,
  'bad-response': 'The record does not start with an HTTP status line.',
  'bad-body': 'The chunks or the compressed data of the body are corrupt.',
  undecodable: 'The bytes do not fit the charset that the page declares, or UTF-8 if it declares none.',
} as const;

type Reason = keyof typeof DROP_REASONS;

/** A `resource` record, or a response by another protocol such as DNS, holds its content with no HTTP around it. */
function responseOf({ type, fields, body }: WarcRecord): Response | undefined {
  const contentType = fields['content-type'];
  const response = type === 'response' ? parseResponse(body) : undefined;
  if (response || (mediaTypeOf(contentType) ?? 'application/http') === 'application/http') return response;
  return { status: 200, headers: { 'content-type': contentType }, body };
}

function reasonOfStatus(status: number): Reason {
  if (status === NOT_MODIFIED) return 'revisit';
  return status >= 300 && status < 400 ? 'redirect' : 'bad-status';
}

async function pageOf(record: WarcRecord, tally: Tally): Promise<SourcePage | Reason> {
  const { type, fields } = record;
  if (type === 'revisit') return 'revisit';
  const response = responseOf(record);
  if (!response) return 'bad-response';
  if (!WHOLE_PAGE_STATUSES.has(response.status)) return reasonOfStatus(response.status);
  const contentType = response.headers['content-type'];
  // Common Crawl notes the type that it found in the bytes, since servers call anything HTML.
  const mediaType = mediaTypeOf(fields['warc-identified-payload-type']) ?? mediaTypeOf(contentType);
  if (mediaType !== undefined && !HTML_TYPES.has(mediaType)) return 'not-html';
  if (record.isOversized) return 'too-large';

  const body = await decodeBody(response, 'warc-truncated' in fields || 'warc-segment-number' in fields);
  if (typeof body === 'string') return body;
  if (body.bytes.length === 0) return 'empty';
  if (mediaType === undefined && !startsAsHtml(body.bytes)) return 'not-html';
  const decoded = decodeHtml(body.bytes, charsetOf(contentType));
  if (typeof decoded === 'string') return decoded;
  if (body.isTruncated) tally.count('pages kept with a fault', 'truncated');
  if (decoded.hasBadBytes) tally.count('pages kept with a fault', 'bad-bytes');
  return { id: fields['warc-record-id'], url: urlOf(record), date: fields['warc-date'], html: decoded.html };
}

/** Crawlers also keep their logs and screenshots as `resource` records. */
function mayHoldPage({ type, fields }: WarcRecord): boolean {
  if (type === 'resource') return HTML_TYPES.has(mediaTypeOf(fields['content-type']) ?? '');
  return type === 'response' || type === 'revisit';
}

async function* parse(reader: ByteReader, tally: Tally): AsyncGenerator<SourcePage> {
  await reader.fill(ARC_START.length);
  if (reader.bytes.toString('latin1', 0, ARC_START.length) === ARC_START)
    throw new Damage('byte 0: this is an ARC file, the format before WARC. Convert it, as with "warcio recompress"');
  let hasResponse = false;
  for await (const record of readRecords(reader, tally, { format: 'WARC', mostBodyBytes: MOST_PAGE_BYTES })) {
    if (mayHoldPage(record)) {
      hasResponse = true;
      const page = await pageOf(record, tally);
      if (typeof page === 'string') tally.drop(page, { id: record.fields['warc-record-id'], url: urlOf(record) });
      else yield page;
    } else if (record.type === 'conversion' && !hasResponse) {
      throw new Damage(
        `${record.place}: this is a WET file of text (it has "conversion" records), not a WARC file of HTML. ` +
          'Read it with the stage crawl-sample, which needs no extract',
      );
    } else {
      tally.count('other records', record.type);
    }
  }
}

export function readPages(content: Chunks, tally: Tally): AsyncIterable<SourcePage> {
  return parseStream(content, (reader) => parse(reader, tally));
}
