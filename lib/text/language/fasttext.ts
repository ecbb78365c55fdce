import { NumberBuilder } from '../../arrow/builders.js';
import type { FastTextModel } from '../../formats/fasttext.js';
import { type Detection, type Detector, UNDETECTED } from './detector.js';
import { END_OF_LINE, Features, FNV_START, hashByte, hashBytes } from './features.js';
import { type OutputLayer, outputLayer } from './output-layer.js';
import { LABEL, LINE_ENDS, WordVectors } from './word-vectors.js';

/**
 * fastText's prediction (Joulin et al. 2016), on UTF-8 bytes. A text is one line: it always ends with the end token,
 * and an LF inside it is a space. Rows are summed word by word, so probabilities differ in their last bits.
 */

const SPACE = 0x20;
/** Bits for NUL, tab, LF, VT, FF and CR. */
const CONTROL_SEPARATORS = 0b11_1110_0000_0001;
const WORDS_AT_ONCE = 256;
const END_HASH = hashBytes(END_OF_LINE);

function isSeparator(byte: number): boolean {
  return byte <= SPACE && (byte === SPACE || ((CONTROL_SEPARATORS >> byte) & 1) === 1);
}

export class FastTextDetector implements Detector {
  readonly labels: readonly string[];
  readonly #features: Features;
  readonly #cache: WordVectors;
  readonly #predict: OutputLayer;
  readonly #hidden: Float32Array;
  readonly #vectors = new Int32Array(WORDS_AT_ONCE);
  /** The line's words, if the model has word n-grams. */
  readonly #hashes?: NumberBuilder<Int32Array>;
  #rows = 0;

  constructor(model: FastTextModel) {
    this.labels = model.labels;
    this.#features = new Features(model);
    this.#cache = new WordVectors(model, this.#features);
    this.#predict = outputLayer(model);
    this.#hidden = new Float32Array(this.#cache.width);
    if (model.wordNgrams > 1) this.#hashes = new NumberBuilder(Int32Array);
  }

  detect(bytes: Uint8Array, start: number, end: number): Detection {
    const hidden = this.#hidden.fill(0);
    this.#rows = 0;
    for (let at = start; at < end; ) at = this.#addWords(bytes, at, end);
    this.#rows += this.#features.addWord(END_OF_LINE, 0, END_OF_LINE.length, END_HASH, hidden, 0);
    if (this.#hashes) {
      this.#hashes.push(END_HASH);
      this.#rows += this.#features.addWordNgrams(this.#hashes.toArray(), hidden);
      this.#hashes.length = 0;
    }
    if (this.#rows === 0) return UNDETECTED;
    for (let at = 0; at < hidden.length; at++) hidden[at] /= this.#rows;
    return this.#predict(hidden);
  }

  /** Adds the next few words to the hidden vector, and gives where it stopped. */
  #addWords(bytes: Uint8Array, start: number, end: number): number {
    const cache = this.#cache;
    const vectors = this.#vectors;
    cache.reserve(WORDS_AT_ONCE);
    let words = 0;
    let at = start;
    for (let tokens = 0; tokens < WORDS_AT_ONCE && at < end; at++) {
      const first = at;
      let hash = FNV_START;
      for (; at < end && !isSeparator(bytes[at]); at++) hash = hashByte(hash, bytes[at]);
      if (at === first) continue;
      tokens++;
      const entry = cache.entryOf(bytes, first, at, hash);
      const rows = cache.rowsAt(entry);
      if (rows === LINE_ENDS) {
        at = end;
      } else if (rows !== LABEL) {
        this.#rows += rows;
        vectors[words++] = cache.vectorAt(entry);
        this.#hashes?.push(hash);
      }
    }
    cache.addAll(vectors, words, this.#hidden);
    return at;
  }
}
