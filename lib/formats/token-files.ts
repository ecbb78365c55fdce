import { DataError } from '../messages/errors.js';
import { formatCount, inLargestUnit } from '../messages/units.js';

/** The files of tokens that Megatron and nanotron train on. Both are the ids end to end, little-endian, and an index. */

export type TokenFormat = 'megatron' | 'nanotron';

/** Each format's own reader or writer takes 16 bits for an id below this. */
const NARROW_BELOW = { megatron: 65_499, nanotron: 65_536 };
const MEGATRON_MAGIC = 'MMIDIDX\0\0';
const MEGATRON_VERSION = 1n;
/** Megatron's codes for uint16 and int32, by the bytes of an id. */
const MEGATRON_TYPES = { 2: 8, 4: 4 };

export function bytesPerId(format: TokenFormat, highestId: number): 2 | 4 {
  return highestId < NARROW_BELOW[format] ? 2 : 4;
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function encodeIds(ids: Int32Array, width: 2 | 4): Uint8Array {
  const limit = 2 ** Math.min(31, 8 * width);
  const unfit = ids.find((id) => id < 0 || id >= limit);
  if (unfit !== undefined)
    throw new DataError(
      `the id ${formatCount(unfit)} does not fit the ${8 * width} bits that the tokenizer's ids take`,
    );
  return bytesOf(width === 2 ? new Uint16Array(ids) : ids);
}

/** Where each document ends, in tokens. */
function endsOf(lengths: Int32Array): BigInt64Array {
  let end = 0n;
  return BigInt64Array.from(lengths, (length) => (end += BigInt(length)));
}

/** Each document is one sequence. */
export function megatronIndex(lengths: Int32Array, width: 2 | 4): Uint8Array[] {
  const documents = BigInt(lengths.length);
  const byteOffsets = endsOf(lengths).map((end, document) => (end - BigInt(lengths[document])) * BigInt(width));
  const boundaries = BigInt64Array.from({ length: lengths.length + 1 }, (_, document) => BigInt(document));
  return [
    Buffer.from(MEGATRON_MAGIC),
    BigInt64Array.of(MEGATRON_VERSION),
    Uint8Array.of(MEGATRON_TYPES[width]),
    BigInt64Array.of(documents, documents + 1n),
    lengths,
    byteOffsets,
    boundaries,
  ].map(bytesOf);
}

export function nanotronIndex(lengths: Int32Array): Uint8Array[] {
  return [bytesOf(endsOf(lengths))];
}

export function nanotronMetadata(lengths: Int32Array, width: 2 | 4, tokenizer: string): Uint8Array[] {
  const tokens = lengths.reduce((total, length) => total + length, 0);
  const { amount, unit } = inLargestUnit(tokens, ['', 'k', 'M', 'G', 'T']);
  return [Buffer.from(`${tokenizer}|${width}\n${tokens}\n${Number(amount.toPrecision(3))} ${unit}T`)];
}
