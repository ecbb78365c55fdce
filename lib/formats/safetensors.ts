import { closeSync, fstatSync, fsyncSync, openSync, readSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { DataError } from '../messages/errors.js';

/**
 * Hugging Face's format for tensors: the length of a JSON header, the header, then little-endian values.
 * Tensors are read and written one at a time, as float32. float16 and bfloat16 are widened.
 */

const LENGTH_BYTES = 8;
/** The format's own limit. */
const MOST_HEADER_BYTES = 100_000_000;
/** One call to the file system moves less than 2 GiB. */
const CHUNK_BYTES = 2 ** 30;
const FLOAT_BYTES: Readonly<Record<string, number>> = { F32: 4, F16: 2, BF16: 2 };

const natural = z.int().min(0);
const entrySchema = z.object({ dtype: z.string(), shape: z.array(natural), data_offsets: z.tuple([natural, natural]) });

export interface StoredTensor {
  readonly shape: readonly number[];
  read(): Float32Array;
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, dimension) => size * dimension, 1);
}

function withFile<Value>(path: string, flags: string, use: (descriptor: number) => Value): Value {
  const descriptor = openSync(path, flags);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function readBytes(descriptor: number, start: number, length: number): ArrayBuffer {
  const bytes = new Uint8Array(length);
  for (let filled = 0; filled < length; ) {
    const count = readSync(descriptor, bytes, filled, Math.min(CHUNK_BYTES, length - filled), start + filled);
    if (count === 0) throw new DataError('a file of weights became shorter while it was read');
    filled += count;
  }
  return bytes.buffer;
}

function fromHalf(bits: number): number {
  const sign = bits >> 15 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = bits & 0x3ff;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (fraction + 0x400) * 2 ** (exponent - 25);
}

function widen(buffer: ArrayBuffer, type: string): Float32Array {
  if (type === 'F32') return new Float32Array(buffer);
  const narrow = new Uint16Array(buffer);
  const wide = new Float32Array(narrow.length);
  const bits = new Uint32Array(wide.buffer);
  if (type === 'BF16') for (let at = 0; at < narrow.length; at++) bits[at] = narrow[at] << 16;
  else for (let at = 0; at < narrow.length; at++) wide[at] = fromHalf(narrow[at]);
  return wide;
}

function readHeader(descriptor: number, name: string): { header: object; start: number; size: number } {
  const { size } = fstatSync(descriptor);
  const length = size < LENGTH_BYTES ? 0 : Number(new BigUint64Array(readBytes(descriptor, 0, LENGTH_BYTES))[0]);
  if (length === 0 || length > MOST_HEADER_BYTES) {
    throw new DataError(`${name}: not a safetensors file (a Git LFS pointer or a PyTorch .bin, perhaps)`);
  }
  const start = LENGTH_BYTES + length;
  if (start > size) throw new DataError(`${name}: the file is cut short inside its header`);
  try {
    return {
      header: { ...JSON.parse(Buffer.from(readBytes(descriptor, LENGTH_BYTES, length)).toString()) },
      start,
      size,
    };
  } catch {
    throw new DataError(`${name}: not a safetensors file, since its header is not JSON`);
  }
}

/** Reads the header. A tensor that is not of floats is an error only once it is read. */
export function openSafetensors({ path, name }: { path: string; name: string }): Map<string, StoredTensor> {
  const { header, start, size } = withFile(path, 'r', (descriptor) => readHeader(descriptor, name));
  const tensors = new Map<string, StoredTensor>();
  for (const [key, described] of Object.entries(header)) {
    if (key === '__metadata__') continue;
    const fault = (cause: string): DataError => new DataError(`${name}: tensor "${key}" ${cause}`);
    const entry = entrySchema.safeParse(described).data;
    if (!entry) throw fault('needs a dtype, a shape and data_offsets');
    const { dtype, shape } = entry;
    const [from, to] = entry.data_offsets;
    if (start + to > size) throw fault(`ends at byte ${start + to}, but the file is cut short at ${size}`);
    const isFloat = Object.hasOwn(FLOAT_BYTES, dtype);
    if (isFloat && to - from !== sizeOf(shape) * FLOAT_BYTES[dtype]) {
      throw fault(`has ${to - from} bytes, which does not fit ${dtype} [${shape.join(', ')}]`);
    }
    const read = (): Float32Array => {
      if (!isFloat) throw fault(`is ${dtype}; expected ${Object.keys(FLOAT_BYTES).join(', ')}`);
      return withFile(path, 'r', (descriptor) => widen(readBytes(descriptor, start + from, to - from), dtype));
    };
    tensors.set(key, { shape, read });
  }
  return tensors;
}

export function writeSafetensors(path: string, tensors: ReadonlyMap<string, StoredTensor>): void {
  // transformers accepts a file only if it names a framework whose layout the tensors have.
  const header: Record<string, object> = { __metadata__: { format: 'pt' } };
  let end = 0;
  for (const [name, { shape }] of tensors) {
    const start = end;
    end += sizeOf(shape) * Float32Array.BYTES_PER_ELEMENT;
    header[name] = { dtype: 'F32', shape, data_offsets: [start, end] };
  }
  const json = JSON.stringify(header);
  // Spaces after the header align the values.
  const padded = Buffer.alloc(Math.ceil(Buffer.byteLength(json) / LENGTH_BYTES) * LENGTH_BYTES, ' ');
  padded.write(json);
  withFile(path, 'w', (descriptor) => {
    writeFileSync(descriptor, BigUint64Array.of(BigInt(padded.length)));
    writeFileSync(descriptor, padded);
    for (const [name, { shape, read }] of tensors) {
      const values = read();
      if (values.length !== sizeOf(shape)) throw new Error(`"${name}" has ${values.length} values for [${shape}]`);
      const chunk = CHUNK_BYTES / values.BYTES_PER_ELEMENT;
      for (let at = 0; at < values.length; at += chunk) writeFileSync(descriptor, values.subarray(at, at + chunk));
    }
    fsyncSync(descriptor);
  });
}
