import type { NumberBuilder } from '../../../arrow/builders.js';
import { KernelMemory, Scratch } from '../../../kernels/memory.js';
import { dictionary, wordCache } from '../../../kernels/tables.js';
import type { Description } from '../description.js';
import { checkStretch, checkText, type Encoder } from '../encoder.js';
import type { BpeModel } from './model.js';
import { ALREADY_CUT, characterClasses, type Scanner, scannerOf, WORD_END } from './patterns.js';

/**
 * Byte-level BPE (Radford et al., 2019), as Hugging Face tokenizers does it: cut the text into words, and merge each
 * word's bytes into pieces, in the order in which the merges were learnt. No piece spans two words, so each word is
 * worked out once and then found in a cache. lib/kernels/assembly/bpe.ts does the work.
 */

interface Kernel {
  indexMerges(count: number): void;
  indexWords(): void;
  encode(start: number, end: number, work: number, room: number): number;
  stoppedAt(): number;
  pastWord(start: number, end: number): number;
}

const CACHE_BYTES = 16 << 20;
const CACHED_ID_BYTES = 32;
const PAIR_SLOT_BYTES = 12;
/** An id, a node of the list of pieces and two items of the heap. */
const WORK_BYTES_PER_PLACE = 36;
/** Ids are fetched this many at a time, so that the work area does not grow with the text. */
const USUAL_ROOM = 1 << 15;

class WordEncoder implements Encoder {
  readonly #memory = new KernelMemory();
  readonly #text = new Scratch(this.#memory);
  readonly #work = new Scratch(this.#memory);
  readonly #kernel: Kernel;

  constructor({ byteIds, fusedId, merges, whole }: BpeModel, scanner: Scanner) {
    const memory = this.#memory;
    const mergeCount = merges.length / 3;
    const slots = 2 ** Math.ceil(Math.log2(2 * mergeCount + 1));
    const classes = characterClasses();
    this.#kernel = memory.start<Kernel>('bpe', {
      ...scanner,
      ...wordCache(memory, CACHE_BYTES, CACHED_ID_BYTES),
      ...dictionary(memory, whole.words),
      wholeIds: memory.place(whole.ids),
      classes: memory.place(classes),
      classCount: classes.length,
      byteIds: memory.place(byteIds),
      fusedId,
      merges: memory.place(merges),
      pairSlots: memory.allocate(PAIR_SLOT_BYTES * slots),
      pairSlotMask: slots - 1,
    });
    this.#kernel.indexMerges(mergeCount);
    this.#kernel.indexWords();
  }

  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    const text = this.#text.hold(bytes.subarray(start, end));
    const textEnd = text + end - start;
    for (let at = text, room = USUAL_ROOM; at < textEnd; at = this.#kernel.stoppedAt()) {
      const work = this.#work.reserve(WORK_BYTES_PER_PLACE * room + CACHED_ID_BYTES);
      const count = this.#kernel.encode(at, textEnd, work, room);
      ids.append(this.#memory.view(Int32Array, work, count));
      if (this.#kernel.stoppedAt() > at) continue;
      // The kernel took nothing, since the next word alone is longer than its room.
      room = this.#kernel.pastWord(at, textEnd) - at;
      checkStretch(room, 'a word');
    }
  }
}

function withWordEnds(words: readonly string[]): Buffer {
  const bytes = Buffer.from(`${words.join(' ')} `);
  let at = 0;
  for (const word of words) {
    at += Buffer.byteLength(word);
    bytes[at++] = WORD_END;
  }
  return bytes;
}

export async function bpeEncoder(described: Description, model: BpeModel): Promise<Encoder> {
  const scanner = scannerOf(model.steps);
  const words = new WordEncoder(model, scanner ?? ALREADY_CUT);
  const addsSpace = Boolean(model.steps[model.steps.length - 1].add_prefix_space);
  const changesText = described.normalizer || addsSpace || described.added_tokens.some(({ special }) => !special);
  if (scanner && !changesText) return words;

  // Only these other tokenizers need their text as a string, and the steps that work on one.
  const [{ sectionEncoder }, { unspeltWordsOf }] = await Promise.all([import('../sections.js'), import('../steps.js')]);
  const cut = unspeltWordsOf(model.steps);
  return sectionEncoder(described, (text, isFirst, ids) => {
    if (!scanner) checkText(text);
    const bytes = scanner
      ? Buffer.from(addsSpace && !text.startsWith(' ') ? ` ${text}` : text)
      : withWordEnds(cut(text, isFirst));
    words.encodeInto(bytes, 0, bytes.length, ids);
  });
}
