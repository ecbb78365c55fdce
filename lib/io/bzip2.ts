import Bzip2 from '@foxglove/wasm-bz2';
import { ByteReader, type Chunks } from './byte-reader.js';
import type { ByteRange } from './bytes.js';
import { corrupt, truncated } from './damage.js';

/**
 * The decoder takes one whole stream in memory, and a Wikipedia dump can be a single stream of several GB. So, as
 * bzip2recover does, we find the blocks by their 48-bit markers, which lie at any bit, and wrap each as a stream.
 */

const BLOCK_MARKER = 0x314159265359;
const END_MARKER = 0x177245385090;
const MARKER_BITS = 48;
const CRC_BITS = 32;
const HEADER_BYTES = 4;
/** A marker and its CRC, at any bit. */
const MARKED_BYTES = 11;
/** 900,000 symbols of up to 20 bits, and their tables. */
const MOST_BLOCK_BYTES = 2_400_000;
/** Five of a block's 900,000 bytes can stand for a run of 259. */
const MOST_UNPACKED_BYTES = 46_620_000;
/** Compressed data holds a marker by chance once in 18 TB, so a block that fails is tried once more, extended. */
const TRIES_PER_BLOCK = 2;

/** For each value of two bytes, whether they could be the second and third bytes that a marker touches. */
const MARKER_PAIRS = new Uint8Array(2 ** 16);
for (const marker of [BLOCK_MARKER, END_MARKER]) {
  for (let shift = 0; shift < 8; shift++) MARKER_PAIRS[Math.floor(marker / 2 ** (24 + shift)) % 2 ** 16] = 1;
}

let decoder: Promise<Bzip2> | undefined;

function readBits(bytes: Uint8Array, start: number, count: number): number {
  let value = 0;
  for (let bit = start; bit < start + count; bit++) value = 2 * value + ((bytes[bit >> 3] >> (7 - (bit & 7))) & 1);
  return value;
}

function writeBits(bytes: Uint8Array, start: number, count: number, value: number): void {
  for (let index = 0; index < count; index++) {
    const bit = start + index;
    const mask = 0x80 >> (bit & 7);
    const isSet = Math.floor(value / 2 ** (count - 1 - index)) % 2 === 1;
    bytes[bit >> 3] = isSet ? bytes[bit >> 3] | mask : bytes[bit >> 3] & ~mask;
  }
}

/** The first bit from `start` at which a whole marker lies, or -1. */
function findMarker(bytes: Uint8Array, start: number): number {
  const lastStart = 8 * bytes.length - MARKER_BITS;
  for (let at = start >> 3; 8 * at <= lastStart; at++) {
    if (MARKER_PAIRS[(bytes[at + 1] << 8) | bytes[at + 2]] === 0) continue;
    for (let bit = Math.max(start, 8 * at); bit < 8 * at + 8 && bit <= lastStart; bit++) {
      const value = readBits(bytes, bit, MARKER_BITS);
      if (value === BLOCK_MARKER || value === END_MARKER) return bit;
    }
  }
  return -1;
}

async function nextMarker(reader: ByteReader, start: number): Promise<number> {
  for (let from = start; ; ) {
    const found = findMarker(reader.bytes, from);
    if (found >= 0) return found;
    if (reader.bytes.length > MOST_BLOCK_BYTES) throw corrupt('bzip2', reader.position, 'a block with no end');
    from = Math.max(start, 8 * reader.bytes.length - MARKER_BITS);
    if (!(await reader.more())) throw truncated('bzip2', reader.position + reader.bytes.length);
  }
}

/** A stream of the one block between these bits. Its CRC is then the block's own. */
function wrapBlock(header: Uint8Array, bytes: Uint8Array, start: number, end: number): Uint8Array {
  const blockEnd = 8 * HEADER_BYTES + end - start;
  const stream = new Uint8Array(Math.ceil((blockEnd + MARKER_BITS + CRC_BITS) / 8));
  stream.set(header);
  const length = Math.ceil((end - start) / 8);
  for (let at = 0; at < length; at++) stream[HEADER_BYTES + at] = (bytes[at] << start) | (bytes[at + 1] >> (8 - start));
  writeBits(stream, blockEnd, MARKER_BITS, END_MARKER);
  writeBits(stream, blockEnd + MARKER_BITS, CRC_BITS, readBits(bytes, start + MARKER_BITS, CRC_BITS));
  return stream;
}

/** Unpacks the block that starts at this bit of the window's first byte, and gives the bit at which it ends. */
async function unpackBlock(reader: ByteReader, header: Uint8Array, start: number): Promise<[Uint8Array, number]> {
  decoder ??= Bzip2.init();
  const bzip2 = await decoder;
  let end = await nextMarker(reader, start + MARKER_BITS);
  for (let tries = 1; ; tries++) {
    try {
      return [bzip2.decompress(wrapBlock(header, reader.bytes, start, end), MOST_UNPACKED_BYTES), end];
    } catch {
      await reader.fill(2 * MOST_BLOCK_BYTES);
      end = findMarker(reader.bytes, end + 1);
      if (end < 0 || tries === TRIES_PER_BLOCK) throw corrupt('bzip2', reader.position, 'a block fails its checks');
    }
  }
}

function isHeader(bytes: Buffer): boolean {
  return /^BZh[1-9]/.test(bytes.toString('latin1', 0, HEADER_BYTES));
}

async function* unpackStream(reader: ByteReader): AsyncGenerator<Uint8Array> {
  if (!(await reader.fill(HEADER_BYTES))) throw truncated('bzip2', reader.position + reader.bytes.length);
  if (!isHeader(reader.bytes)) throw corrupt('bzip2', reader.position, 'no stream starts here');
  const header = reader.take(HEADER_BYTES);
  let streamCrc = 0;
  for (let bit = 0; ; ) {
    const markedBytes = Math.ceil((bit + MARKER_BITS + CRC_BITS) / 8);
    if (!(await reader.fill(markedBytes))) throw truncated('bzip2', reader.position + reader.bytes.length);
    const crc = readBits(reader.bytes, bit + MARKER_BITS, CRC_BITS);
    if (readBits(reader.bytes, bit, MARKER_BITS) === END_MARKER) {
      if (crc !== streamCrc) throw corrupt('bzip2', reader.position, 'a stream fails its checksum');
      reader.take(markedBytes);
      return;
    }
    const [unpacked, end] = await unpackBlock(reader, header, bit);
    yield unpacked;
    streamCrc = (((streamCrc << 1) | (streamCrc >>> 31)) ^ crc) >>> 0;
    reader.take(end >> 3);
    bit = end & 7;
  }
}

export async function* bunzip2(reader: ByteReader): AsyncGenerator<Uint8Array> {
  while (await reader.fill(1)) yield* unpackStream(reader);
}

/** The offset of the first stream of a file that starts in this range, for cutting a multistream file. */
export async function findStreamStart(
  read: (range: ByteRange) => Chunks,
  start: number,
  end = Infinity,
): Promise<number | undefined> {
  const reader = new ByteReader(read({ start, end: end + HEADER_BYTES + MARKED_BYTES }), start);
  try {
    while ((await reader.skipTo('BZh')) && reader.position < end) {
      await reader.fill(HEADER_BYTES + MARKED_BYTES);
      const marker = readBits(reader.bytes, 8 * HEADER_BYTES, MARKER_BITS);
      if (isHeader(reader.bytes) && marker === BLOCK_MARKER) return reader.position;
      reader.take(1);
    }
    return undefined;
  } finally {
    await reader.close();
  }
}
