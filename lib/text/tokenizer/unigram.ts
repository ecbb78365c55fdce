import type { NumberBuilder } from '../../arrow/builders.js';
import { KernelMemory, Scratch } from '../../kernels/memory.js';
import { wordCache } from '../../kernels/tables.js';
import type { CharacterMap } from './character-map.js';
import { checkStretch } from './encoder.js';
import { buildTrie } from './trie.js';

/**
 * Unigram tokenization (Kudo, 2018), as SentencePiece and Hugging Face tokenizers do it: normalise, put ▁ before each
 * word, and take its likeliest pieces. An unknown character costs 10 more than the rarest piece, and a run of them is
 * one <unk>. No piece spans two words, so each word is worked out once and then found in a cache.
 * lib/kernels/assembly/unigram.ts does the work.
 */

export const WORD_MARK = '▁';
export type ScoredPiece = readonly [piece: string, score: number];

export interface UnigramModel {
  readonly pieces: readonly ScoredPiece[];
  readonly unk: number;
  /** No text gives these ids. */
  readonly specialIds: ReadonlySet<number>;
  readonly characterMap: CharacterMap;
  /** Whether spaces at the end of a text give a last ▁, as in CamemBERT's tokenizer.json. */
  readonly keepsLastSpace: boolean;
  /** Whether U+0085 parts words. It is the one kind of space that SentencePiece's maps leave alone. */
  readonly splitsAtNextLine: boolean;
}

interface Kernel {
  encode(text: number, length: number, work: number, room: number): number;
}

const UNKNOWN_PENALTY = 10;
const CACHE_BYTES = 16 << 20;
const CACHED_ID_BYTES = 32;
/** An id, a node of the lattice and a byte of normal text. */
const WORK_BYTES_PER_PLACE = 21;
const SPARE_PLACES = 64;

/** A longer line is encoded in stretches, so that the kernel's memory does not follow it. */
const STRETCH_BYTES = 1 << 18;
const SPACE = 0x20;

/** The next space that follows a letter, a digit or a sign. Cutting there changes no piece. */
function nextCut(bytes: Uint8Array, from: number, end: number): number {
  for (let at = bytes.indexOf(SPACE, from); at >= 0 && at < end; at = bytes.indexOf(SPACE, at + 1))
    if (
      /[\p{L}\p{N}\p{P}]$/u.test(
        Buffer.from(bytes.subarray(at - 4, at))
          .toString()
          .normalize('NFKC'),
      )
    )
      return at;
  return end;
}

export class UnigramEncoder {
  readonly #memory = new KernelMemory();
  readonly #text = new Scratch(this.#memory);
  readonly #work = new Scratch(this.#memory);
  readonly #kernel: Kernel;

  constructor(model: UnigramModel) {
    const memory = this.#memory;
    const entries = model.pieces.map(([piece], id) => [piece, id] as const);
    const scores = Float64Array.from(model.pieces, ([, score]) => score);
    this.#kernel = memory.start<Kernel>('unigram', {
      ...model.characterMap.placeIn(memory),
      ...wordCache(memory, CACHE_BYTES, CACHED_ID_BYTES),
      pieces: memory.place(buildTrie(entries.filter(([, id]) => !model.specialIds.has(id)))),
      scores: memory.place(scores),
      unknown: model.unk,
      unknownScore: scores.reduce((least, score) => Math.min(least, score), 0) - UNKNOWN_PENALTY,
      keepsLastSpace: Number(model.keepsLastSpace),
      splitsAtNextLine: Number(model.splitsAtNextLine),
    });
  }

  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    for (let from = start; from < end; ) {
      const to = end - from > STRETCH_BYTES ? nextCut(bytes, from + STRETCH_BYTES, end) : end;
      checkStretch(to - from, 'text with no space');
      this.#encodeStretch(bytes, from, to, ids);
      from = to;
    }
  }

  #encodeStretch(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    const text = this.#text.hold(bytes.subarray(start, end));
    // Normalising may lengthen the text, and the kernel then asks for more room.
    for (let room = end - start + SPARE_PLACES; ; room *= 2) {
      const work = this.#work.reserve(WORK_BYTES_PER_PLACE * room);
      const count = this.#kernel.encode(text, end - start, work, room);
      if (count < 0) continue;
      ids.append(this.#memory.view(Int32Array, work, count));
      return;
    }
  }
}
