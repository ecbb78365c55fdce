import { type NumberBuilder, TextBuilder } from '../../arrow/builders.js';
import { KernelMemory, Scratch } from '../../kernels/memory.js';
import { dictionary, wordCache } from '../../kernels/tables.js';
import type { Lexicon } from './model.js';

interface Kernel {
  indexWords(): void;
  encode(text: number, length: number, ids: number): number;
}

const CACHE_BYTES = 2 << 20;

/** A model's ids for the words of a text, which lie between spaces, tabs and other ASCII controls. */
export class Vocabulary {
  readonly #memory = new KernelMemory();
  readonly #text = new Scratch(this.#memory);
  readonly #ids = new Scratch(this.#memory);
  readonly #kernel: Kernel;

  constructor({ words, unknown }: Lexicon) {
    const spellings = new TextBuilder();
    // No text has a word with a space, so that stands for one which the model lacks.
    for (const [id, word] of words.entries()) spellings.addRow(Buffer.from(word || ` ${id}`, 'latin1'));
    this.#kernel = this.#memory.start<Kernel>('vocabulary', {
      ...dictionary(this.#memory, spellings.toColumn()),
      ...wordCache(this.#memory, CACHE_BYTES, 0),
      unknown,
    });
    this.#kernel.indexWords();
  }

  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    // A word takes two bytes or more with its space, and its id four.
    const output = this.#ids.reserve(2 * (end - start + 1));
    const count = this.#kernel.encode(this.#text.hold(bytes.subarray(start, end)), end - start, output);
    ids.append(this.#memory.view(Int32Array, output, count));
  }
}
