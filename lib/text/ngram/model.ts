import type { Ragged } from '../../arrow/columns.js';
import { NgramTable } from './table.js';

/** A backoff model in memory, scored as KenLM does. Words are numbered from 0. All values are base-10 logarithms. */
export class NgramModel {
  /** A table of n-grams for each order, from 1 up. */
  readonly #tables: NgramTable[];
  #words = 0;

  constructor(counts: readonly number[], partNgrams?: number) {
    this.#tables = counts.map((ngrams) => new NgramTable(ngrams, partNgrams));
  }

  addWord(probability: number, backoff: number): number {
    this.addGram(Int32Array.of(this.#words), 1, probability, backoff);
    return this.#words++;
  }

  /** Adds the first `order` of `words`, unless the model lacks their context. */
  addGram(words: Int32Array, order: number, probability: number, backoff: number): boolean {
    const { extendHash, extendCheck } = this.#tables[0].hashing;
    let hash = 0;
    let check = 0;
    for (let place = 0; place < order - 1; place++) {
      hash = extendHash(hash, words[place]);
      check = extendCheck(check, words[place]);
    }
    if (order > 2 && !this.#tables[order - 2].has(hash, check)) return false;
    const word = words[order - 1];
    this.#tables[order - 1].add(extendHash(hash, word), extendCheck(check, word), probability, backoff);
    return true;
  }

  /** The probability of each sentence, given its first word, which is <s>. */
  score(sentences: Ragged<Int32Array>): Float64Array {
    const { values: words, offsets } = sentences;
    let batch = this.#tables[0].begin(sentences);
    for (const table of this.#tables) batch = table.lookUp(batch, words.length);
    const scores = new Float32Array(batch.buffer, batch.byteOffset, words.length);
    const totals = new Float64Array(offsets.length - 1);
    for (let sentence = 0; sentence < totals.length; sentence++) {
      let total = 0;
      for (let at = offsets[sentence] + 1, end = offsets[sentence + 1]; at < end; at++) total += scores[at];
      totals[sentence] = total;
    }
    return totals;
  }
}
