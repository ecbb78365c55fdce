import type { Ragged } from '../../arrow/columns.js';
import { KernelMemory, Scratch } from '../../kernels/memory.js';

/**
 * The n-grams of one order. Like KenLM's probing tables, it knows each by a 64-bit hash, and takes 24 bytes for it.
 * lib/kernels/assembly/ngrams.ts does the work, and describes a batch.
 */

export interface Hashing {
  extendHash(hash: number, word: number): number;
  extendCheck(check: number, word: number): number;
}

interface Kernel extends Hashing {
  add(hash: number, check: number, probability: number, backoff: number): void;
  has(hash: number, check: number): number;
  begin(batch: number, words: number): void;
  lookUp(batch: number, words: number, length: number): void;
  extend(batch: number, words: number, length: number): number;
}

interface Part {
  readonly memory: KernelMemory;
  readonly kernel: Kernel;
  readonly scratch: Scratch;
}

const SLOTS_PER_NGRAM = 1.5;
const SLOT_BYTES = 16;
export const NGRAM_BYTES = SLOTS_PER_NGRAM * SLOT_BYTES;
/** Room for the last run of slots to spill into. A run this long has no chance of forming. */
const SPARE_SLOTS = 4096;
/** A kernel's memory ends at 4 GB, so a larger table is cut into parts. */
const PART_NGRAMS = 100_000_000;
const NUMBER_BYTES = 4;
const BATCH_BYTES_PER_WORD = 2 * NUMBER_BYTES + SLOT_BYTES;
const SENTENCE_START = -1;

export class NgramTable {
  readonly hashing: Hashing;
  readonly #parts: Part[];

  constructor(ngrams: number, partNgrams = PART_NGRAMS) {
    const parts = Math.max(1, Math.ceil(ngrams / partNgrams));
    const homes = Math.ceil((SLOTS_PER_NGRAM * ngrams) / parts);
    this.#parts = Array.from({ length: parts }, (_, part) => {
      const memory = new KernelMemory();
      const slots = memory.allocate(SLOT_BYTES * (homes + SPARE_SLOTS));
      const kernel = memory.start<Kernel>('ngrams', { slots, homes, part, parts });
      return { memory, kernel, scratch: new Scratch(memory) };
    });
    this.hashing = this.#parts[0].kernel;
  }

  #kernelFor(check: number): Kernel {
    return this.#parts[(check >>> 1) % this.#parts.length].kernel;
  }

  add(hash: number, check: number, probability: number, backoff: number): void {
    this.#kernelFor(check).add(hash, check, probability, backoff);
  }

  has(hash: number, check: number): boolean {
    return this.#kernelFor(check).has(hash, check) !== 0;
  }

  /** A batch of the sentences' 1-grams. Like those of `lookUp`, it is valid until this table is given other sentences. */
  begin({ values: words, offsets }: Ragged<Int32Array>): Uint8Array {
    const [{ memory, kernel, scratch }] = this.#parts;
    const length = BATCH_BYTES_PER_WORD * words.length;
    const batch = scratch.reserve(length);
    const ownWords = memory.view(Int32Array, batch + NUMBER_BYTES * words.length, words.length);
    ownWords.set(words);
    kernel.begin(batch, words.length);
    for (const start of offsets.subarray(0, -1)) ownWords[start] = SENTENCE_START;
    return memory.view(Uint8Array, batch, length);
  }

  /** Scores a batch's n-grams of this order, and gives the batch for the next. */
  lookUp(given: Uint8Array, words: number): Uint8Array {
    return this.#parts.reduce((bytes, part) => {
      const { memory, kernel, scratch } = part;
      const batch = scratch.hold(bytes);
      kernel.lookUp(batch, words, bytes.length);
      const length = part === this.#parts.at(-1) ? kernel.extend(batch, words, bytes.length) : bytes.length;
      return memory.view(Uint8Array, batch, length);
    }, given);
  }
}
