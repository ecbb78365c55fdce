import { isUtf8 } from 'node:buffer';
import { type ByteReader, type Chunks, parseStream } from '../io/byte-reader.js';
import { Damage } from '../io/damage.js';
import { LF } from '../text/lines.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type Tally } from './documents.js';

export const CR = 0x0d;
const SPACE = 0x20;
const TAB = 0x09;
export const NOT_UTF8 = 'it is not UTF-8. Save the file as UTF-8, or convert it with iconv';
const ONLY_CR = 'the lines of this file end in CR alone. Save it with LF or CRLF line ends';

export interface Line {
  /** Counted from 1. */
  readonly number: number;
  /** The offset of its first byte in the unpacked file. */
  readonly offset: number;
  /** Valid UTF-8, with no line end. */
  readonly bytes: Buffer;
}

export function placeOf({ number, offset }: Omit<Line, 'bytes'>): string {
  return `line ${number}, at byte ${offset} of the text`;
}

export function damageAt(line: Omit<Line, 'bytes'>, cause: string): Damage {
  return new Damage(`${placeOf(line)}: ${cause}`);
}

export function isBlank(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte === SPACE || byte === TAB || byte === CR);
}

export function withoutByteOrderMark(bytes: Buffer): Buffer {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;
}

export async function skipByteOrderMark(reader: ByteReader): Promise<void> {
  await reader.fill(3);
  reader.take(reader.bytes.length - withoutByteOrderMark(reader.bytes).length);
}

/** Widens the window until it holds a whole line, or too much of one, and gives the length up to the last LF. */
async function fillLines(reader: ByteReader): Promise<number> {
  for (let searched = 0; reader.bytes.indexOf(LF, searched) < 0; ) {
    searched = reader.bytes.length;
    if (searched > MOST_RECORD_BYTES || !(await reader.more())) return searched;
  }
  return reader.bytes.lastIndexOf(LF) + 1;
}

export async function* linesFrom(reader: ByteReader, tally: Pick<Tally, 'skip'>): AsyncGenerator<Iterable<Line>> {
  let number = 0;

  function* linesOf(block: Buffer, blockOffset: number): Generator<Line> {
    const isValid = isUtf8(block);
    for (let start = 0; start < block.length; ) {
      const found = block.indexOf(LF, start);
      const end = found < 0 ? block.length : found;
      // Files that were joined end to end have a mark at the start of each.
      const bytes = withoutByteOrderMark(block.subarray(start, block[end - 1] === CR ? end - 1 : end));
      const line = { number: ++number, offset: blockOffset + start, bytes };
      if (number === 1 && found < 0 && bytes.includes(CR)) tally.skip(damageAt(line, ONLY_CR));
      else if (end - start > MOST_RECORD_BYTES) tally.skip(damageAt(line, `it passes ${RECORD_LIMIT}`));
      else if (isValid || isUtf8(bytes)) yield line;
      else tally.skip(damageAt(line, NOT_UTF8));
      start = end + 1;
    }
  }

  for (let length = await fillLines(reader); length > 0; length = await fillLines(reader)) {
    const offset = reader.position;
    const block = reader.take(length);
    yield linesOf(block, offset);
    if (block[length - 1] !== LF && (await reader.skipTo('\n'))) reader.take(1);
  }
}

/** A file's lines, which end in LF or CRLF. They come in runs, to spare an `await` for each. */
export function readLines(content: Chunks, tally: Pick<Tally, 'skip'>): AsyncIterable<Iterable<Line>> {
  return parseStream(content, (reader) => linesFrom(reader, tally));
}
