import { NumberBuilder } from '../arrow/builders.js';
import { memoised } from '../collections.js';
import { lineEnd } from './lines.js';
import { WordHashes } from './words.js';

/**
 * Finds where a text quotes some sentences: a run of `ngram` words in common, as in GPT-3's check, or the whole of a
 * shorter sentence that has at least `min-words`. Case, accents and punctuation are ignored.
 */

export interface OverlapSettings {
  readonly ngram: number;
  readonly 'min-words': number;
}

/** Treebanks spell these out, so both sides do. */
const CONTRACTIONS = {
  du: 'de le',
  des: 'de les',
  au: 'à le',
  aux: 'à les',
  duquel: 'de lequel',
  desquels: 'de lesquels',
  desquelles: 'de lesquelles',
  auquel: 'à lequel',
  auxquels: 'à lesquels',
  auxquelles: 'à lesquelles',
};
/** Keys stay small integers, which a Map holds without boxing. */
const KEY_BITS = 30;
const FILTER_BITS = 24;
const MULTIPLIER = 0x9e3779b1;

export class OverlapIndex {
  readonly #hashes = new WordHashes(false);
  readonly #spelledOut = new Map<number, Int32Array>();
  /** The runs of words to look for, by a hash of their first `#keyWords`. */
  readonly #runs = new Map<number, Int32Array[]>();
  /** A bit for each key in use, which spares most words a look-up. */
  readonly #filter = new Uint8Array(2 ** FILTER_BITS / 8);
  readonly #keyWords: number;

  constructor(private readonly settings: OverlapSettings) {
    this.#keyWords = Math.min(settings.ngram, settings['min-words']);
    for (const [contraction, parts] of Object.entries(CONTRACTIONS)) {
      this.#spelledOut.set(this.#wordsOf(contraction)[0], this.#wordsOf(parts));
    }
  }

  add(sentence: string): void {
    const words = this.#wordsOf(sentence);
    const length = Math.min(this.settings.ngram, words.length);
    for (let first = 0; length >= this.#keyWords && first + length <= words.length; first++) {
      const key = this.#keyAt(words, first);
      const bit = key >>> (KEY_BITS - FILTER_BITS);
      this.#filter[bit >>> 3] |= 1 << (bit & 7);
      memoised(this.#runs, key, () => []).push(words.subarray(first, first + length));
    }
  }

  /** The offsets of the lines that hold some of a quotation, which may run over several. */
  linesQuoting(bytes: Uint8Array, start: number, end: number): Set<number> {
    const builder = new NumberBuilder(Int32Array);
    const lineOfWord = new NumberBuilder(Int32Array);
    for (let line = start, stop = start; line <= end; line = stop + 1) {
      stop = lineEnd(bytes, line, end);
      this.#appendWords(bytes, line, stop, builder);
      while (lineOfWord.length < builder.length) lineOfWord.push(line);
    }
    const words = builder.toArray();
    const lines = new Set<number>();
    for (let first = 0; first + this.#keyWords <= words.length; first++) {
      const length = this.#matchAt(words, first);
      for (let word = first; word < first + length; word++) lines.add(lineOfWord.values[word]);
    }
    return lines;
  }

  /** The length of the longest run that starts here, or 0. */
  #matchAt(words: Int32Array, first: number): number {
    const key = this.#keyAt(words, first);
    const bit = key >>> (KEY_BITS - FILTER_BITS);
    if ((this.#filter[bit >>> 3] & (1 << (bit & 7))) === 0) return 0;
    let longest = 0;
    for (const run of this.#runs.get(key) ?? []) {
      let same = 0;
      while (same < run.length && run[same] === words[first + same]) same++;
      if (same === run.length) longest = Math.max(longest, same);
    }
    return longest;
  }

  #keyAt(words: Int32Array, first: number): number {
    let key = 0;
    for (let at = first; at < first + this.#keyWords; at++) key = Math.imul(key + words[at], MULTIPLIER);
    return key >>> (32 - KEY_BITS);
  }

  #wordsOf(text: string): Int32Array {
    const bytes = new TextEncoder().encode(text);
    const words = new NumberBuilder(Int32Array, 0);
    this.#appendWords(bytes, 0, bytes.length, words);
    return words.toArray();
  }

  #appendWords(bytes: Uint8Array, start: number, end: number, words: NumberBuilder<Int32Array>): void {
    this.#hashes.read(bytes, start, end);
    for (let at = 0; at < this.#hashes.length; at++) {
      const word = this.#hashes.high.values[at];
      const parts = this.#spelledOut.get(word);
      if (parts) words.append(parts);
      else words.push(word);
    }
  }
}
