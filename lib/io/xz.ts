import { ReadableStream } from 'node:stream/web';
import { crc32 } from 'node:zlib';
import xz from 'xz-decompress';
import { messageOf } from '../messages/errors.js';
import type { ByteReader } from './byte-reader.js';
import { corrupt, truncated, unsupported } from './damage.js';

/** The decoder stops after one stream and does not say where, so streams are cut apart at their footers. */

const INPUT_BYTES = 2 ** 16;
/** A CRC32 of the next six bytes, the index's size, two bytes of flags, then "YZ". */
const FOOTER_BYTES = 12;
const FOOTER_MAGIC = 'YZ';
/** The features that the decoder lacks, by its error code. */
const UNSUPPORTED: Record<number, string> = {
  4: 'has a dictionary that passes the limit of 64 MiB',
  6: 'has a SHA-256 check or a filter, and only plain LZMA2 with a CRC can be read',
};

/** The offset past the first footer, or -1. */
function findFooterEnd(bytes: Buffer): number {
  const magicAt = FOOTER_BYTES - FOOTER_MAGIC.length;
  for (let at = bytes.indexOf(FOOTER_MAGIC, magicAt); at >= 0; at = bytes.indexOf(FOOTER_MAGIC, at + 1)) {
    const footer = bytes.subarray(at - magicAt, at);
    if (footer.readUInt32LE(0) === crc32(footer.subarray(4))) return at + FOOTER_MAGIC.length;
  }
  return -1;
}

async function* streamBytes(reader: ByteReader): AsyncGenerator<Uint8Array> {
  for (;;) {
    await reader.fill(INPUT_BYTES + FOOTER_BYTES);
    if (reader.bytes.length === 0) throw truncated('xz', reader.position);
    const end = findFooterEnd(reader.bytes.subarray(0, INPUT_BYTES + FOOTER_BYTES));
    yield reader.take(end < 0 ? INPUT_BYTES : end);
    if (end >= 0) return;
  }
}

async function* unpackStream(reader: ByteReader): AsyncGenerator<Uint8Array> {
  const input = streamBytes(reader);
  let inputFailure: unknown;
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const { done, value } = await input.next().catch((error) => {
      inputFailure = error;
      throw error;
    });
    if (done) controller.close();
    else controller.enqueue(value);
  };
  try {
    yield* new xz.XzReadableStream(new ReadableStream({ pull }, { highWaterMark: 0 }));
  } catch (error) {
    if (inputFailure) throw inputFailure;
    const cause = UNSUPPORTED[Number(/error code (\d+)/.exec(messageOf(error))?.[1])];
    if (cause) throw unsupported('xz', reader.position, cause, 'xz -dc FILE | zstd -o FILE.zst');
    throw corrupt('xz', reader.position, 'a block cannot be unpacked, or fails its checksum');
  }
}

/** Skips the zeros that may follow a stream. False at the end of the file. */
async function skipPadding(reader: ByteReader): Promise<boolean> {
  while (await reader.fill(1)) {
    const next = reader.bytes.findIndex((byte) => byte !== 0);
    reader.take(next < 0 ? reader.bytes.length : next);
    if (next >= 0) return true;
  }
  return false;
}

export async function* unxz(reader: ByteReader): AsyncGenerator<Uint8Array> {
  do yield* unpackStream(reader);
  while (await skipPadding(reader));
}
