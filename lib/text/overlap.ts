import { memoised } from '../algorithms/collections.js';
import { hashOf, Letters, RunHashes } from './letters.js';
import { lineEnd } from './lines.js';

/**
 * Finds where a text quotes some sentences: a run of `ngram` words in common, as in GPT-3's check, or the whole of a
 * shorter sentence or pair that has at least `min-words`. Only letters and digits are compared, so it makes no
 * difference where either side cuts its words.
 */

export interface OverlapSettings {
  readonly ngram: number;
  readonly 'min-words': number;
  /** Whether a line that is nothing but a sentence of fewer words quotes it too. */
  readonly 'short-lines'?: boolean;
}

interface Quotation {
  readonly letters: Int32Array;
  /** The other side of a pair, which must stand just before or after. */
  readonly partner?: Int32Array;
}

/** A quotation is filed under its first letters: the most of these numbers that it has, or else all. */
const KEY_LETTERS = [16, 8];
/** Keys stay small integers, which a Map holds without boxing. */
const KEY_BITS = 30;
const FILTER_BITS = 24;
/** Room between the sides of a pair for a label, or the name of a field. */
const MOST_WORDS_BETWEEN = 4;
/** These scripts have no spaces, and unlike Chinese they spell a word with several letters. */
const SPELLING_LETTER = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const LETTERS_IN_A_WORD = 3;

/** A sentence's letters, and where each word starts, followed by where the last one ends. */
function wordsOf(sentence: string): { letters: Int32Array; edges: number[] } {
  const text = new Letters();
  const bytes = Buffer.from(sentence);
  text.append(bytes, 0, bytes.length);
  const letters = text.letters.toArray().slice();
  const edges: number[] = [];
  for (const start of text.starts.toArray()) {
    const isNear = start - (edges.at(-1) ?? Number.NEGATIVE_INFINITY) < LETTERS_IN_A_WORD;
    if (!isNear || !SPELLING_LETTER.test(String.fromCodePoint(letters[start]))) edges.push(start);
  }
  return { letters, edges: [...edges, letters.length] };
}

export class OverlapIndex {
  readonly #text = new Letters();
  readonly #hashes = new RunHashes();
  readonly #quotations = new Map<number, Quotation[]>();
  /** A bit for each key in use, which spares most words a look-up. */
  readonly #filter = new Uint8Array(2 ** FILTER_BITS / 8);
  /** Each length of key in use, with its factor for `RunHashes`. */
  readonly #keyLengths = new Map<number, number>();
  readonly #leastWords: number;
  readonly #shortSentences = new Set<string>();

  constructor(private readonly settings: OverlapSettings) {
    this.#leastWords = Math.min(settings.ngram, settings['min-words']);
  }

  add(sentence: string): void {
    const { letters, edges } = wordsOf(sentence);
    const length = Math.min(this.settings.ngram, edges.length - 1);
    if (this.settings['short-lines'] && length < this.#leastWords) this.#shortSentences.add(letters.join());
    for (let first = 0; length >= this.#leastWords && first + length < edges.length; first++) {
      this.#file({ letters: letters.subarray(edges[first], edges[first + length]) });
    }
  }

  /** Looks for two sentences together, where one is too short to be looked for alone. */
  addPair(premise: string, hypothesis: string): void {
    const sides = [wordsOf(premise), wordsOf(hypothesis)].sort((a, b) => b.edges.length - a.edges.length);
    const [longer, shorter] = sides.map(({ edges }) => edges.length - 1);
    if (shorter === 0 || shorter >= this.#leastWords || longer + shorter < this.#leastWords) return;
    this.#file({ letters: sides[0].letters, partner: sides[1].letters });
  }

  /** The offsets of the lines that hold some of a quotation, which may run over several. */
  linesQuoting(bytes: Uint8Array, start: number, end: number): Set<number> {
    const text = this.#text;
    const lines: { offset: number; first: number; end: number }[] = [];
    text.clear();
    for (let offset = start, stop = start; offset <= end; offset = stop + 1) {
      const first = text.starts.length;
      stop = lineEnd(bytes, offset, end);
      text.append(bytes, offset, stop);
      if (text.starts.length > first) lines.push({ offset, first, end: text.starts.length });
    }
    const quoted = this.#quotedWords();
    const quoting = lines.filter(
      ({ first, end }) => quoted?.subarray(first, end).includes(1) || this.#isShortSentence(first, end),
    );
    return new Set(quoting.map(({ offset }) => offset));
  }

  #isShortSentence(firstWord: number, endWord: number): boolean {
    if (this.#shortSentences.size === 0 || endWord - firstWord >= LETTERS_IN_A_WORD * this.#leastWords) return false;
    const { letters, starts } = this.#text;
    return this.#shortSentences.has(letters.values.subarray(starts.values[firstWord], starts.values[endWord]).join());
  }

  #file(quotation: Quotation): void {
    const { letters } = quotation;
    const length = KEY_LETTERS.find((least) => letters.length >= least) ?? letters.length;
    memoised(this.#keyLengths, length, () => RunHashes.factorFor(length));
    const hash = hashOf(letters, 0, length);
    const bit = hash >>> (32 - FILTER_BITS);
    this.#filter[bit >>> 3] |= 1 << (bit & 7);
    memoised(this.#quotations, hash >>> (32 - KEY_BITS), () => []).push(quotation);
  }

  /** A 1 for each word of the text that is in a quotation, or nothing if none is. */
  #quotedWords(): Uint8Array | undefined {
    const { letters, starts } = this.#text;
    const words = starts.length;
    starts.push(letters.length);
    let quoted: Uint8Array | undefined;
    this.#hashes.read(letters.toArray());
    for (const [length, factor] of this.#keyLengths) {
      for (let word = 0; word < words && starts.values[word] + length <= letters.length; word++) {
        const hash = this.#hashes.at(starts.values[word], length, factor);
        const bit = hash >>> (32 - FILTER_BITS);
        if ((this.#filter[bit >>> 3] & (1 << (bit & 7))) === 0) continue;
        for (const quotation of this.#quotations.get(hash >>> (32 - KEY_BITS)) ?? []) {
          const found = this.#find(quotation, word);
          if (!found) continue;
          quoted ??= new Uint8Array(words);
          quoted.fill(1, ...found);
        }
      }
    }
    return quoted;
  }

  /** The words that a quotation covers, if it starts at this one. */
  #find({ letters, partner }: Quotation, word: number): [number, number] | undefined {
    const end = this.#endOf(letters, word);
    if (end < 0) return undefined;
    if (!partner) return [word, end];
    for (let next = end; next <= end + MOST_WORDS_BETWEEN; next++) {
      const last = this.#endOf(partner, next);
      if (last >= 0) return [word, last];
    }
    for (let first = Math.max(0, word - MOST_WORDS_BETWEEN - partner.length); first < word; first++) {
      const last = this.#endOf(partner, first);
      if (last >= 0 && last <= word && word - last <= MOST_WORDS_BETWEEN) return [first, end];
    }
    return undefined;
  }

  /** The word after these letters, if whole words spell them from this one on, or else -1. */
  #endOf(wanted: Int32Array, word: number): number {
    const { letters, starts } = this.#text;
    const start = starts.values[word];
    if (word >= starts.length || start + wanted.length > letters.length) return -1;
    for (let at = 0; at < wanted.length; at++) if (wanted[at] !== letters.values[start + at]) return -1;
    let next = word;
    while (starts.values[next] < start + wanted.length) next++;
    return starts.values[next] === start + wanted.length ? next : -1;
  }
}
