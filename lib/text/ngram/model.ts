import type { Ragged } from '../../arrow/columns.js';
import { extendCheck, extendHash } from './hashes.js';
import type { Normalisation } from './normalise.js';
import { NgramTable, type SharedPart } from './table.js';

/** A model's words, in the order of their ids, with a character for each byte. A word that it lacks is empty. */
export interface Lexicon {
  readonly words: string[];
  readonly start: number;
  readonly end: number;
  readonly unknown: number;
  /** The form of text that it was trained on. ARPA does not say. */
  readonly normalize?: Normalisation;
}

/** A word as a lexicon spells it. */
export function asBytes(word: string): string {
  return Buffer.from(word).toString('latin1');
}

/** What one thread posts to another. */
export interface SharedModel {
  readonly tables: readonly (readonly SharedPart[])[];
  readonly lexicon: Lexicon;
}

/** Adds the first `order` of `words`, unless the tables lack their context. */
export function addGram(
  tables: readonly NgramTable[],
  words: Int32Array,
  order: number,
  probability: number,
  backoff: number,
): boolean {
  let hash = 0;
  let check = 0;
  for (let place = 0; place < order - 1; place++) {
    hash = extendHash(hash, words[place]);
    check = extendCheck(check, words[place]);
  }
  if (order > 2 && !tables[order - 2].has(hash, check)) return false;
  const word = words[order - 1];
  tables[order - 1].add(extendHash(hash, word), extendCheck(check, word), probability, backoff);
  return true;
}

/** A backoff model in memory, scored as KenLM does. All values are base-10 logarithms. */
export class NgramModel {
  static empty(counts: readonly number[], lexicon: Lexicon): NgramModel {
    return new NgramModel(
      counts.map((ngrams) => NgramTable.empty(ngrams)),
      lexicon,
    );
  }

  static from({ tables, lexicon }: SharedModel): NgramModel {
    return new NgramModel(
      tables.map((parts) => new NgramTable(parts)),
      lexicon,
    );
  }

  constructor(
    /** One for each order, from 1 up. */
    readonly tables: readonly NgramTable[],
    readonly lexicon: Lexicon,
  ) {}

  share(): SharedModel {
    return { tables: this.tables.map(({ shared }) => shared), lexicon: this.lexicon };
  }

  /** The probability of each sentence, given its first word, which is <s>. */
  score(sentences: Ragged<Int32Array>): Float64Array {
    const { values: words, offsets } = sentences;
    let batch = this.tables[0].begin(sentences);
    for (const table of this.tables) batch = table.lookUp(batch, words.length);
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
