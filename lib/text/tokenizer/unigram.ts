import { NumberBuilder } from '../../arrow/builders.js';
import type { CharacterMap } from './character-map.js';
import { buildTrie, endsKey, leadsTo, offsetOf, valueIn } from './trie.js';
import { ABSENT, SPACE, WordTable } from './word-table.js';

/**
 * Unigram tokenization (Kudo, 2018), as SentencePiece and Hugging Face tokenizers do it: normalise, put ▁ before each
 * word, and take its likeliest pieces. An unknown character costs 10 more than the rarest piece, and a run of them is
 * one <unk>. No piece spans two words, so each word is worked out once and then found in a cache.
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

const UNKNOWN_PENALTY = 10;
const MARK_BYTES = Buffer.from(WORD_MARK);
const LONGEST_CACHED_WORD = 128;
/** With its table, the cache takes about 50 MB. It starts afresh when full. */
const MOST_CACHED_NUMBERS = 4_000_000;

function characterLength(leadByte: number): number {
  return leadByte < 0xc0 ? 1 : Math.clz32(~leadByte << 24);
}

export class UnigramEncoder {
  readonly #units: Int32Array;
  readonly #scores: Float64Array;
  readonly #unknownScore: number;
  readonly #cache = new WordTable();
  readonly #normal = new NumberBuilder(Uint8Array);
  /** The word in hand with its ▁, then for each of its ends the best score, last piece and start of that piece. */
  #word = new Uint8Array(0);
  #bestScore = new Float64Array(0);
  #bestPiece = new Int32Array(0);
  #bestStart = new Int32Array(0);

  constructor(private readonly model: UnigramModel) {
    const entries = model.pieces.map(([piece], id) => [piece, id] as const);
    this.#units = buildTrie(entries.filter(([, id]) => !model.specialIds.has(id)));
    this.#scores = Float64Array.from(model.pieces, ([, score]) => score);
    this.#unknownScore = this.#scores.reduce((least, score) => Math.min(least, score), 0) - UNKNOWN_PENALTY;
  }

  encodeInto(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    const cache = this.#cache;
    let lastWord = start;
    for (let at = start; at <= end; at = cache.wordEnd + 1) {
      lastWord = at;
      const found = cache.find(bytes, at, end);
      if (found === ABSENT) {
        this.#encodeNewWord(bytes, at, cache.wordEnd, ids);
        continue;
      }
      const entries = cache.entries.values;
      const count = entries[found];
      ids.reserve(count);
      const { values, length } = ids;
      for (let index = 0; index < count; index++) values[length + index] = entries[found + 1 + index];
      ids.length = length + count;
    }
    if (this.model.keepsLastSpace) {
      const { values, length } = this.#normalise(bytes, lastWord, end);
      if (length === 0 ? lastWord > start : values[length - 1] === SPACE) this.#segment(values, 0, 0, ids);
    }
  }

  #normalise(bytes: Uint8Array, start: number, end: number): NumberBuilder<Uint8Array> {
    const normal = this.#normal;
    normal.length = 0;
    this.model.characterMap.apply(bytes, start, end, normal);
    if (this.model.splitsAtNextLine) {
      const { values, length } = normal;
      for (let at = 1; at < length; at++) {
        if (values[at] === 0x85 && values[at - 1] === 0xc2) values.fill(SPACE, at - 1, at + 1);
      }
    }
    return normal;
  }

  #encodeNewWord(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    const firstId = ids.length;
    const { values, length } = this.#normalise(bytes, start, end);
    // Normalising may bring out more spaces.
    for (let from = 0, at = 0; at <= length; at++) {
      if (at < length && values[at] !== SPACE) continue;
      if (at > from) this.#segment(values, from, at, ids);
      from = at + 1;
    }
    if (end - start > LONGEST_CACHED_WORD) return;
    if (this.#cache.entries.length < MOST_CACHED_NUMBERS) this.#cache.add(ids.values, firstId, ids.length);
    else this.#cache.clear();
  }

  /** Appends the likeliest pieces of ▁ and a normalised word, by Viterbi's algorithm. */
  #segment(bytes: Uint8Array, start: number, end: number, ids: NumberBuilder<Int32Array>): void {
    const length = MARK_BYTES.length + end - start;
    if (length >= this.#word.length) this.#makeRoom(2 * length);
    const word = this.#word;
    const units = this.#units;
    const scores = this.#scores;
    const bestScore = this.#bestScore;
    for (let at = start; at < end; at++) word[MARK_BYTES.length + at - start] = bytes[at];
    for (let at = 1; at <= length; at++) bestScore[at] = -Infinity;

    const root = offsetOf(units[0]);
    for (let from = 0; from < length; ) {
      const characterEnd = Math.min(length, from + characterLength(word[from]));
      let isKnown = false;
      for (let at = from, base = root; at < length; at++) {
        const unit = units[base ^ word[at]];
        if (!leadsTo(unit, word[at])) break;
        base ^= word[at] ^ offsetOf(unit);
        if (!endsKey(unit)) continue;
        const id = valueIn(units[base]);
        this.#offer(from, at + 1, id, bestScore[from] + scores[id]);
        isKnown ||= at + 1 === characterEnd;
      }
      if (!isKnown) this.#offer(from, characterEnd, this.model.unk, bestScore[from] + this.#unknownScore);
      from = characterEnd;
    }
    this.#appendBestPath(length, ids);
  }

  #offer(start: number, end: number, id: number, score: number): void {
    if (score <= this.#bestScore[end]) return;
    this.#bestScore[end] = score;
    this.#bestPiece[end] = id;
    this.#bestStart[end] = start;
  }

  #appendBestPath(length: number, ids: NumberBuilder<Int32Array>): void {
    const first = ids.length;
    for (let at = length, later = -1; at > 0; at = this.#bestStart[at]) {
      const id = this.#bestPiece[at];
      if (id !== later || id !== this.model.unk) ids.push(id);
      later = id;
    }
    const { values } = ids;
    for (let left = first, right = ids.length - 1; left < right; left++, right--) {
      const id = values[left];
      values[left] = values[right];
      values[right] = id;
    }
  }

  #makeRoom(bytes: number): void {
    this.#word = new Uint8Array(bytes);
    this.#word.set(MARK_BYTES);
    this.#bestScore = new Float64Array(bytes);
    this.#bestPiece = new Int32Array(bytes);
    this.#bestStart = new Int32Array(bytes);
  }
}
