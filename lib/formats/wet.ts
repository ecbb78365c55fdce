import { isUtf8 } from 'node:buffer';
import { type ByteReader, type Chunks, parseStream } from '../io/byte-reader.js';
import { Damage } from '../io/damage.js';
import { LF } from '../text/lines.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type SourceDocument, type Tally } from './documents.js';
import { CR, skipByteOrderMark } from './text-lines.js';

/**
 * WET files: WARC 1.0 or 1.1 whose `conversion` records hold each page's text. Headers are found by name and bodies
 * by length, so a page may itself quote a record. Where OSCAR's goclassy drops a line that is not UTF-8, and leaves
 * a file at its first bad record, we replace the bad bytes by U+FFFD, and report the record.
 */

const RECORD_START = 'WARC/';
const MOST_HEADER_BYTES = 1_000_000;
const FIELDS = /\n(warc-type|warc-target-uri|warc-record-id|content-length)[ \t]*:([^\n]*)/gi;
const TRAFFIC_TYPES = new Set(['request', 'response', 'revisit']);
const TRUNCATED = 'the file is truncated';

interface WarcRecord {
  readonly type: string;
  readonly fields: Partial<Record<string, string>>;
  readonly body: Buffer;
}

/** The first offset from `start` that holds no line end. */
async function pastLineEnds(reader: ByteReader, start: number): Promise<number> {
  let at = start;
  do while (reader.bytes[at] === CR || reader.bytes[at] === LF) at++;
  while (at === reader.bytes.length && at - start < MOST_HEADER_BYTES && (await reader.more()));
  return at;
}

/** Whether a record starts at this offset, as far as the file goes. */
async function startsRecord(reader: ByteReader, at: number): Promise<boolean> {
  await reader.fill(at + RECORD_START.length);
  return RECORD_START.startsWith(reader.bytes.toString('latin1', at, at + RECORD_START.length));
}

/** The offset past the first empty line, or -1. */
function findHeaderEnd(bytes: Buffer): number {
  for (let at = bytes.indexOf(LF); at >= 0 && at < MOST_HEADER_BYTES; at = bytes.indexOf(LF, at + 1)) {
    if (bytes[at + 1] === LF) return at + 2;
    if (bytes[at + 1] === CR && bytes[at + 2] === LF) return at + 3;
  }
  return -1;
}

function wrongLength(length: number, header: string): string {
  const hint = header.includes('\r\n') ? '' : '. Its lines end in LF, not CRLF: converting them breaks the lengths';
  return `its Content-Length of ${length} is wrong, as no record starts after that many bytes${hint}`;
}

/** Consumes the record at the start of the window. Of a malformed one it consumes nothing, and gives the cause. */
async function takeRecord(reader: ByteReader): Promise<WarcRecord | string> {
  if (!(await startsRecord(reader, 0))) {
    return `not a WET record: expected "WARC/1.0", found ${JSON.stringify(reader.bytes.toString('utf8', 0, 20))}`;
  }
  let bodyStart = findHeaderEnd(reader.bytes);
  while (bodyStart < 0) {
    if (reader.bytes.length > MOST_HEADER_BYTES) return `its header passes the limit of ${MOST_HEADER_BYTES / 1e6} MB`;
    if (!(await reader.more())) return `${TRUNCATED} in this record's header`;
    bodyStart = findHeaderEnd(reader.bytes);
  }
  const header = reader.bytes.toString('utf8', 0, bodyStart);
  const fields: WarcRecord['fields'] = {};
  for (const [, name, value] of header.matchAll(FIELDS)) fields[name.toLowerCase()] = value.trim();

  const { 'content-length': declared, 'warc-type': type } = fields;
  if (declared === undefined) return 'it has no Content-Length';
  if (!/^\d+$/.test(declared)) return `its Content-Length is "${declared.slice(0, 20)}", not a number of bytes`;
  if (type === undefined) return 'it has no WARC-Type';
  const length = Number(declared);
  if (length > MOST_RECORD_BYTES) return `its Content-Length of ${declared} passes ${RECORD_LIMIT}`;

  if (!(await reader.fill(bodyStart + length))) {
    return `${TRUNCATED} after ${reader.bytes.length - bodyStart} of the ${length} bytes in its Content-Length`;
  }
  const next = await pastLineEnds(reader, bodyStart + length);
  if (!(await startsRecord(reader, next))) return wrongLength(length, header);
  return { type: type.toLowerCase(), fields, body: reader.take(next).subarray(bodyStart, bodyStart + length) };
}

function documentOf({ fields, body }: WarcRecord, tally: Tally): SourceDocument {
  let end = body.length;
  while (body[end - 1] === LF || body[end - 1] === CR) end--;
  const text = body.subarray(0, end);
  const isValid = isUtf8(text);
  if (!isValid) tally.count('documents repaired', 'invalid-utf8');
  // WARC 1.0's grammar puts the URL in angle brackets, and a few writers follow it.
  const url = fields['warc-target-uri']?.replace(/^<(.*)>$/, '$1');
  return { id: fields['warc-record-id'], url, text: isValid ? text : text.toString() };
}

async function* parse(reader: ByteReader, tally: Tally): AsyncGenerator<SourceDocument> {
  await skipByteOrderMark(reader);
  reader.take(await pastLineEnds(reader, 0));
  if (reader.bytes.length === 0) throw new Damage('byte 0: the file is empty');
  for (let number = 1; await reader.fill(1); number++) {
    const place = `record ${number}, at byte ${reader.position} of the text`;
    const record = await takeRecord(reader);
    if (typeof record === 'string') {
      tally.skip(new Damage(`${place}: ${record}`));
      if (await reader.skipTo(`\n${RECORD_START}`)) reader.take(1);
    } else if (record.type === 'conversion') {
      yield documentOf(record, tally);
    } else if (TRAFFIC_TYPES.has(record.type)) {
      throw new Damage(
        `${place}: this is a WARC file of HTML (it has "${record.type}" records), not a WET file of text`,
      );
    } else {
      tally.count('other records', record.type);
    }
  }
}

export function readWet(content: Chunks, tally: Tally): AsyncIterable<SourceDocument> {
  return parseStream(content, (reader) => parse(reader, tally));
}
