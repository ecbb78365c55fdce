import type { Ragged } from '../../arrow/columns.js';
import { KernelMemory, Scratch, type SharedMemory } from '../../kernels/memory.js';

/**
 * The n-grams of one order. Like KenLM's probing tables, it knows each by a 64-bit hash, and takes 24 bytes for it.
 * lib/kernels/assembly/ngrams.ts does the work, and describes a batch.
 */

interface Kernel {
  add(hash: number, check: number, probability: number, backoff: number): void;
  append(first: number, end: number): number;
  find(hash: number, check: number): number;
  begin(batch: number, words: number): void;
  lookUp(batch: number, words: number, length: number): void;
  extend(batch: number, words: number, length: number): number;
}

/** Each part of a table holds an equal range of hashes. All threads can read it. */
export interface SharedPart {
  readonly memory: SharedMemory;
  readonly slots: number;
  readonly homes: number;
}

interface Part {
  readonly memory: KernelMemory;
  readonly kernel: Kernel;
  readonly scratch: Scratch;
}

const SLOTS_PER_NGRAM = 1.5;
/** A slot holds a check, a hash, a probability and a backoff. */
export const SLOT_NUMBERS = 4;
const NUMBER_BYTES = 4;
export const SLOT_BYTES = SLOT_NUMBERS * NUMBER_BYTES;
export const NGRAM_BYTES = SLOTS_PER_NGRAM * SLOT_BYTES;
/** Room for the last run of slots to spill into. A run this long has no chance of forming. */
const SPARE_SLOTS = 4096;
/** A kernel's memory ends at 4 GB, so a larger table is cut into parts. */
const PART_NGRAMS = 100_000_000;
const SLOTS_AT_ONCE = 2 ** 16;
const BATCH_BYTES_PER_WORD = 2 * NUMBER_BYTES + SLOT_BYTES;
const SENTENCE_START = -1;

export class NgramTable {
  readonly #parts: Part[];

  static empty(ngrams: number, partNgrams = PART_NGRAMS): NgramTable {
    const parts = Math.max(1, Math.ceil(ngrams / partNgrams));
    const homes = Math.ceil((SLOTS_PER_NGRAM * ngrams) / parts);
    return new NgramTable(
      Array.from({ length: parts }, () => {
        const memory = KernelMemory.shared();
        return { memory: memory.share(), slots: memory.allocate(SLOT_BYTES * (homes + SPARE_SLOTS)), homes };
      }),
    );
  }

  constructor(readonly shared: readonly SharedPart[]) {
    this.#parts = shared.map(({ memory: sharedMemory, slots, homes }, part) => {
      const memory = KernelMemory.shared(sharedMemory);
      const layout = { slots, homes, spareSlots: SPARE_SLOTS, part, parts: shared.length };
      return { memory, kernel: memory.start<Kernel>('ngrams', layout), scratch: new Scratch(memory) };
    });
  }

  #partFor(hash: number): Part {
    return this.#parts[Math.floor(((hash >>> 0) * this.#parts.length) / 2 ** 32)];
  }

  add(hash: number, check: number, probability: number, backoff: number): void {
    this.#partFor(hash).kernel.add(hash, check, probability, backoff);
  }

  /** Adds slots that come in order, after all that it has. Gives false if they are not in order, or do not fit. */
  append(slots: Uint8Array): boolean {
    return this.#parts.every(({ kernel, scratch }) => {
      const first = scratch.hold(slots);
      return kernel.append(first, first + slots.length) !== 0;
    });
  }

  has(hash: number, check: number): boolean {
    return this.#partFor(hash).kernel.find(hash, check) !== 0;
  }

  /** The probability and the backoff of an n-gram, if it has it. */
  valuesOf(hash: number, check: number): Float32Array | undefined {
    const { memory, kernel } = this.#partFor(hash);
    const slot = kernel.find(hash, check) >>> 0;
    return slot === 0 ? undefined : new Float32Array(memory.bytes.buffer, slot + 2 * NUMBER_BYTES, 2);
  }

  #slotsOfParts(): Int32Array[] {
    return this.shared.map(({ slots, homes }, part) =>
      this.#parts[part].memory.view(Int32Array, slots, SLOT_NUMBERS * (homes + SPARE_SLOTS)),
    );
  }

  /** What `append` takes, a stretch at a time. An empty slot begins with 0. */
  *filledSlots(): Generator<Uint8Array> {
    for (const all of this.#slotsOfParts()) {
      for (let start = 0; start < all.length; start += SLOT_NUMBERS * SLOTS_AT_ONCE) {
        const some = all.slice(start, start + SLOT_NUMBERS * SLOTS_AT_ONCE);
        let filled = 0;
        for (let slot = 0; slot < some.length; slot += SLOT_NUMBERS) {
          if (some[slot] === 0) continue;
          for (let at = slot; at < slot + SLOT_NUMBERS; at++) some[filled++] = some[at];
        }
        yield new Uint8Array(some.buffer, 0, NUMBER_BYTES * filled);
      }
    }
  }

  count(): number {
    let filled = 0;
    for (const all of this.#slotsOfParts())
      for (let slot = 0; slot < all.length; slot += SLOT_NUMBERS) if (all[slot] !== 0) filled++;
    return filled;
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
