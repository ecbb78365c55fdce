import type { ByteReader } from '../../io/byte-reader.js';
import { Damage } from '../../io/damage.js';
import { LF } from '../../text/lines.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type Tally } from '../documents.js';
import { CR, skipByteOrderMark } from '../text-lines.js';

/**
 * The records of WARC 1.0 and 1.1, of which WET files are made too. Headers are found by name and bodies by length,
 * so a page may itself quote a record.
 */

const RECORD_START = 'WARC/';
const MOST_HEADER_BYTES = 1_000_000;
const FIELDS =
  /\n(content-(?:length|type)|warc-(?:type|target-uri|record-id|date|truncated|segment-number|identified-payload-type))[ \t]*:([^\n]*)/gi;
const TRUNCATED = 'the file is truncated';
/** Enough of an oversized body to tell what it is. */
const PREVIEW_BYTES = 2 ** 16;

export interface WarcRecord {
  readonly type: string;
  /** By their names in lower case. */
  readonly fields: Partial<Record<string, string>>;
  readonly body: Buffer;
  /** Whether `body` is only the start of one that passes `mostBodyBytes`. */
  readonly isOversized: boolean;
  readonly place: string;
}

export interface RecordOptions {
  readonly format: 'WARC' | 'WET';
  /** A longer body, such as a film, is passed over without being held. With no such limit, it is a fault. */
  readonly mostBodyBytes?: number;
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
export function findHeaderEnd(bytes: Buffer): number {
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

/** Consumes the stream up to an offset, holding one chunk at a time. */
async function discardTo(reader: ByteReader, position: number): Promise<void> {
  do reader.take(position - reader.position);
  while (reader.position < position && (await reader.more()));
}

/**
 * Consumes the record at the start of the window. Of a malformed one it gives the cause, and consumes nothing unless
 * the record is oversized.
 */
async function takeRecord(reader: ByteReader, place: string, options: RecordOptions): Promise<WarcRecord | string> {
  if (!(await startsRecord(reader, 0))) {
    const found = JSON.stringify(reader.bytes.toString('utf8', 0, 20));
    return `not a ${options.format} record: expected "WARC/1.0", found ${found}`;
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
  const isOversized = length > (options.mostBodyBytes ?? Infinity);
  if (!isOversized && length > MOST_RECORD_BYTES) return `its Content-Length of ${declared} passes ${RECORD_LIMIT}`;

  const end = reader.position + bodyStart + length;
  const heldEnd = bodyStart + (isOversized ? Math.min(length, PREVIEW_BYTES) : length);
  await reader.fill(heldEnd);
  const body = reader.bytes.subarray(bodyStart, heldEnd);
  if (isOversized) await discardTo(reader, end);
  const missing = end - reader.position - reader.bytes.length;
  if (missing > 0) return `${TRUNCATED} after ${length - missing} of the ${length} bytes in its Content-Length`;
  const next = await pastLineEnds(reader, end - reader.position);
  if (!(await startsRecord(reader, next))) return wrongLength(length, header);
  reader.take(next);
  return { type: type.toLowerCase(), fields, body, isOversized, place };
}

/** WARC 1.0's grammar puts the URL in angle brackets, and a few writers follow it. */
export function urlOf({ fields }: WarcRecord): string | undefined {
  return fields['warc-target-uri']?.replace(/^<(.*)>$/, '$1');
}

/** Reports each malformed record, and goes on from the next line that starts one. */
export async function* readRecords(
  reader: ByteReader,
  tally: Pick<Tally, 'skip'>,
  options: RecordOptions,
): AsyncGenerator<WarcRecord> {
  await skipByteOrderMark(reader);
  reader.take(await pastLineEnds(reader, 0));
  if (reader.bytes.length === 0) throw new Damage('byte 0: the file is empty');
  for (let number = 1; await reader.fill(1); number++) {
    const place = `record ${number}, at byte ${reader.position} of the text`;
    const record = await takeRecord(reader, place, options);
    if (typeof record !== 'string') {
      yield record;
      continue;
    }
    tally.skip(new Damage(`${place}: ${record}`));
    if (await reader.skipTo(`\n${RECORD_START}`)) reader.take(1);
  }
}
