import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { KernelMemory } from '../kernels/memory.js';
import { DataError } from '../messages/errors.js';

/**
 * fastText's classifiers, plain (`.bin`) or quantised (`.ftz`), in versions 11 and 12 of its format.
 * Quantised matrices are decoded once, so that prediction sees only floats.
 */

const MAGIC = 793712314;
const VERSIONS = [11, 12];
const SUPERVISED = 3;
const LOSSES = [undefined, 'hierarchical', 'logistic', 'softmax', 'logistic'] as const;
const CENTROIDS = 256;
const WINDOW_BYTES = 1 << 16;
const LARGEST_READ = 1 << 30;
const MOST_MATRIX_BYTES = 3_500_000_000;
/** Where a file's header has the numbers that size its matrices, and where it ends. */
const HEADER = { dimensions: 8, buckets: 40, entries: 64, keptBuckets: 84, end: 92 };
const LABEL_PREFIX = '__label__';

export interface FastTextDictionary {
  readonly dimensions: number;
  readonly loss: NonNullable<(typeof LOSSES)[number]>;
  readonly buckets: number;
  /** The bounds of a character n-gram's length, and the longest word n-gram. */
  readonly shortestNgram: number;
  readonly longestNgram: number;
  readonly wordNgrams: number;
  /** Each word's bytes as a Latin-1 string, in the order of the input rows. */
  readonly words: string[];
  /** Without their prefix, most frequent first. */
  readonly labels: string[];
  readonly labelCounts: number[];
  /** In a pruned model, pairs of a bucket and its row after the words'. Other buckets have no row. */
  readonly keptBuckets?: Int32Array;
}

export interface FastTextModel extends FastTextDictionary {
  /** The input matrix is read straight into the memory that all threads predict on. This is its address. */
  readonly input: number;
  readonly memory: KernelMemory;
  readonly output: Float32Array;
}

/** Reads a file front to back, so that the labels cost only its head and a matrix is never held twice. */
class Cursor {
  readonly #descriptor: number;
  readonly #size: number;
  readonly #window = Buffer.alloc(WINDOW_BYTES);
  #windowStart = 0;
  #windowEnd = 0;
  #position = 0;

  constructor(
    path: string,
    private readonly name: string,
  ) {
    this.#descriptor = openSync(path, 'r');
    this.#size = fstatSync(this.#descriptor).size;
  }

  get remaining(): number {
    return this.#size - this.#position;
  }

  fail(cause: string): never {
    throw new DataError(`${this.name}: ${cause}`);
  }

  expect(holds: boolean, what: string): void {
    if (!holds) this.fail(`the fastText model is corrupt before byte ${this.#position}: ${what}`);
  }

  #need(bytes: number): void {
    this.expect(bytes >= 0, 'a size is negative');
    if (bytes > this.remaining) this.fail(`the fastText model is cut short at byte ${this.#size}`);
  }

  /** Steps over a few bytes, and gives their place in the window. */
  #take(bytes: number): number {
    this.#need(bytes);
    if (this.#position + bytes > this.#windowEnd) {
      this.#windowStart = this.#position;
      this.#windowEnd = this.#position + readSync(this.#descriptor, this.#window, 0, WINDOW_BYTES, this.#position);
    }
    this.#position += bytes;
    return this.#position - bytes - this.#windowStart;
  }

  byte(): number {
    return this.#window[this.#take(1)];
  }

  int32(): number {
    return this.#window.readInt32LE(this.#take(4));
  }

  int32s(count: number): number[] {
    return Array.from({ length: count }, () => this.int32());
  }

  int64(): number {
    return Number(this.#window.readBigInt64LE(this.#take(8)));
  }

  word(): string {
    let word = '';
    for (let byte = this.byte(); byte !== 0; byte = this.byte()) word += String.fromCharCode(byte);
    return word;
  }

  fill({ buffer, byteOffset, byteLength: bytes }: ArrayBufferView): void {
    this.#need(bytes);
    for (let filled = 0; filled < bytes; ) {
      const part = new Uint8Array(buffer, byteOffset + filled, Math.min(LARGEST_READ, bytes - filled));
      const read = readSync(this.#descriptor, part, 0, part.length, this.#position + filled);
      this.expect(read > 0, 'it shrank while being read');
      filled += read;
    }
    this.#position += bytes;
  }

  buffer(bytes: number): ArrayBuffer {
    this.#need(bytes);
    const filled = new Uint8Array(bytes);
    this.fill(filled);
    return filled.buffer;
  }

  floats(count: number): Float32Array {
    return new Float32Array(this.buffer(count * Float32Array.BYTES_PER_ELEMENT));
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

function readDictionary(cursor: Cursor): FastTextDictionary {
  if (cursor.remaining < 8 || cursor.int32() !== MAGIC) cursor.fail('this is not a fastText model (.bin or .ftz)');
  const version = cursor.int32();
  if (!VERSIONS.includes(version)) cursor.fail(`version ${version} of fastText's format is not supported`);
  const [dimensions, , , , , wordNgrams, lossCode, purpose, buckets, shortestNgram, longest] = cursor.int32s(14);
  if (purpose !== SUPERVISED) cursor.fail('this fastText model holds word vectors; expected a classifier');
  const loss = LOSSES[lossCode] ?? cursor.fail(`fastText's loss number ${lossCode} is not supported`);
  const [entries, wordCount, labelCount] = cursor.int32s(3);
  cursor.expect(dimensions > 0 && buckets >= 0 && labelCount > 0, 'a size is too small');
  cursor.expect(entries === wordCount + labelCount, 'its sizes disagree');
  cursor.int64();
  const keptCount = cursor.int64();

  const words: string[] = [];
  const labels: string[] = [];
  const labelCounts: number[] = [];
  for (let entry = 0; entry < entries; entry++) {
    const text = cursor.word();
    const count = cursor.int64();
    const isLabel = cursor.byte() === 1;
    cursor.expect(isLabel === entry >= wordCount, 'words and labels are mixed');
    if (isLabel) {
      labels.push(Buffer.from(text, 'latin1').toString().replace(LABEL_PREFIX, ''));
      labelCounts.push(count);
    } else {
      words.push(text);
    }
  }
  const keptBuckets = keptCount < 0 ? undefined : new Int32Array(cursor.buffer(keptCount * 8));
  const isInRange = (value: number, at: number): boolean => value >= 0 && value < (at % 2 ? keptCount : buckets);
  cursor.expect(keptBuckets?.every(isInRange) ?? true, 'a pruned bucket is out of range');
  // Classifiers of version 11 were trained without character n-grams, whatever their header says.
  const longestNgram = version === 11 ? 0 : longest;
  return {
    dimensions,
    loss,
    buckets,
    shortestNgram,
    longestNgram,
    wordNgrams,
    words,
    labels,
    labelCounts,
    keptBuckets,
  };
}

/** Reads a product quantiser, and fills `matrix` with the rows that `codes` stand for. */
function decode(cursor: Cursor, codes: Uint8Array, matrix: Float32Array, columns: number): Float32Array {
  const rows = matrix.length / columns;
  const [dimensions, parts, partSize, lastSize] = cursor.int32s(4);
  const fits = dimensions === columns && (parts - 1) * partSize + lastSize === columns;
  cursor.expect(fits && codes.length === rows * parts, 'a quantiser does not fit its matrix');
  const centroids = cursor.floats(dimensions * CENTROIDS);
  let filled = 0;
  for (let at = 0; at < codes.length; at++) {
    const part = at % parts;
    const size = part === parts - 1 ? lastSize : partSize;
    const centroid = part * CENTROIDS * partSize + codes[at] * size;
    for (let index = 0; index < size; index++) matrix[filled++] = centroids[centroid + index];
  }
  return matrix;
}

function readMatrix(
  cursor: Cursor,
  isQuantised: boolean,
  rows: number,
  columns: number,
  allocate: (length: number) => Float32Array,
): Float32Array {
  const hasNorms = isQuantised && cursor.byte() === 1;
  cursor.expect(cursor.int64() === rows && cursor.int64() === columns, 'a matrix does not fit the dictionary');
  if (rows * columns * Float32Array.BYTES_PER_ELEMENT > MOST_MATRIX_BYTES) {
    cursor.fail(`a matrix of this fastText model passes the limit of ${MOST_MATRIX_BYTES / 1e9} GB`);
  }
  const matrix = allocate(rows * columns);
  if (isQuantised) decode(cursor, new Uint8Array(cursor.buffer(cursor.int32())), matrix, columns);
  else cursor.fill(matrix);
  if (hasNorms) {
    const norms = decode(cursor, new Uint8Array(cursor.buffer(rows)), new Float32Array(rows), 1);
    for (let row = 0; row < rows; row++) {
      for (let at = row * columns; at < (row + 1) * columns; at++) matrix[at] *= norms[row];
    }
  }
  return matrix;
}

function reading<Value>(path: string, name: string, read: (cursor: Cursor) => Value): Value {
  const cursor = new Cursor(path, name);
  try {
    return read(cursor);
  } finally {
    cursor.close();
  }
}

/** The size of the decoded matrices of the file that begins so. It is 0 if that is no fastText model. */
export function fastTextBytes(head: Buffer): number {
  if (head.length < HEADER.end || head.readInt32LE(0) !== MAGIC) return 0;
  const kept = Number(head.readBigInt64LE(HEADER.keptBuckets));
  const rows = head.readInt32LE(HEADER.entries) + (kept < 0 ? head.readInt32LE(HEADER.buckets) : kept);
  return rows * head.readInt32LE(HEADER.dimensions) * Float32Array.BYTES_PER_ELEMENT;
}

export function readFastTextLabels(path: string, name: string): string[] {
  return reading(path, name, readDictionary).labels;
}

export function readFastText(path: string, name: string): FastTextModel {
  return reading(path, name, (cursor) => {
    const dictionary = readDictionary(cursor);
    const { words, labels, buckets, keptBuckets, dimensions } = dictionary;
    const isQuantised = cursor.byte() === 1;
    const ngramRows = keptBuckets ? keptBuckets.length / 2 : buckets;
    const memory = KernelMemory.shared();
    const input = readMatrix(cursor, isQuantised, words.length + ngramRows, dimensions, (length) =>
      memory.view(Float32Array, memory.allocate(length * Float32Array.BYTES_PER_ELEMENT), length),
    );
    const isOutputQuantised = cursor.byte() === 1 && isQuantised;
    const output = readMatrix(
      cursor,
      isOutputQuantised,
      labels.length,
      dimensions,
      (length) => new Float32Array(length),
    );
    return { ...dictionary, memory, input: input.byteOffset, output };
  });
}
