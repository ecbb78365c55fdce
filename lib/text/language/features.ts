import { type FastTextModel, LABEL_PREFIX } from '../../formats/fasttext.js';

/** Which rows of a fastText model's input matrix stand for a word or a run of words, after its `dictionary.cc`. */

export const FNV_START = 2166136261 | 0;
const FNV_PRIME = 16777619;
const WORD_NGRAM_MULTIPLIER = 116049371n;
const OPENING = '<'.charCodeAt(0);
const CLOSING = '>'.charCodeAt(0);
export const END_OF_LINE = Buffer.from('</s>');
const LABEL_START = Buffer.from(LABEL_PREFIX);

/** One step of FNV-1a as fastText has it, with the byte sign-extended. */
export function hashByte(hash: number, byte: number): number {
  return Math.imul(hash ^ ((byte << 24) >> 24), FNV_PRIME);
}

export function hashBytes(bytes: Uint8Array): number {
  return bytes.reduce(hashByte, FNV_START);
}

function startsWith(bytes: Uint8Array, start: number, end: number, prefix: Uint8Array): boolean {
  if (end - start < prefix.length) return false;
  for (let at = 0; at < prefix.length; at++) if (bytes[start + at] !== prefix[at]) return false;
  return true;
}

export function isEndOfLine(bytes: Uint8Array, start: number, end: number): boolean {
  return end - start === END_OF_LINE.length && startsWith(bytes, start, end, END_OF_LINE);
}

export function isLabel(bytes: Uint8Array, start: number, end: number): boolean {
  return startsWith(bytes, start, end, LABEL_START);
}

/** Sums input rows. Each method adds to `sum` from `offset` on, and gives the number of rows it added. */
export class Features {
  readonly #model: FastTextModel;
  readonly #wordsByHash = new Map<number, number[]>();
  /** By bucket, in a pruned model. */
  readonly #keptRows?: Int32Array;
  /** A bit for each bucket that has a row. Pruning leaves few, and the bits stay in the processor's cache. */
  readonly #isKept: Uint8Array;
  #wrapped = new Uint8Array(256);

  constructor(model: FastTextModel) {
    this.#model = model;
    for (const [row, word] of model.words.entries()) {
      const hash = hashBytes(Buffer.from(word, 'latin1'));
      this.#wordsByHash.set(hash, [...(this.#wordsByHash.get(hash) ?? []), row]);
    }
    const kept = model.keptBuckets;
    this.#isKept = new Uint8Array(Math.ceil(model.buckets / 8)).fill(kept ? 0 : 0xff);
    if (!kept) return;
    this.#keptRows = new Int32Array(model.buckets);
    for (let at = 0; at < kept.length; at += 2) {
      this.#keptRows[kept[at]] = kept[at + 1];
      this.#isKept[kept[at] >>> 3] |= 1 << (kept[at] & 7);
    }
  }

  /** The word's own row if the model knows it, and its character n-grams. */
  addWord(bytes: Uint8Array, start: number, end: number, hash: number, sum: Float32Array, offset: number): number {
    const row = this.#wordsByHash.get(hash)?.find((candidate) => this.#spells(candidate, bytes, start, end));
    const known = row === undefined ? 0 : this.#addRow(row, sum, offset);
    return isEndOfLine(bytes, start, end) ? known : known + this.#addCharacterNgrams(bytes, start, end, sum, offset);
  }

  /** The runs of two or more words, from the words' hashes. */
  addWordNgrams(hashes: Int32Array, sum: Float32Array): number {
    const buckets = BigInt(this.#model.buckets);
    let rows = 0;
    for (let first = 0; first < hashes.length && buckets > 0; first++) {
      let hash = BigInt(hashes[first]);
      for (let next = first + 1; next < Math.min(hashes.length, first + this.#model.wordNgrams); next++) {
        hash = BigInt.asUintN(64, hash * WORD_NGRAM_MULTIPLIER + BigInt(hashes[next]));
        rows += this.#addBucket(Number(hash % buckets), sum, 0);
      }
    }
    return rows;
  }

  #spells(row: number, bytes: Uint8Array, start: number, end: number): boolean {
    const word = this.#model.words[row];
    if (word.length !== end - start) return false;
    for (let at = 0; at < word.length; at++) if (word.charCodeAt(at) !== bytes[start + at]) return false;
    return true;
  }

  #addCharacterNgrams(bytes: Uint8Array, start: number, end: number, sum: Float32Array, offset: number): number {
    const { shortestNgram, longestNgram } = this.#model;
    const buckets = this.#model.buckets >>> 0;
    const length = end - start + 2;
    if (length > this.#wrapped.length) this.#wrapped = new Uint8Array(2 * length);
    const word = this.#wrapped;
    word[0] = OPENING;
    for (let at = start; at < end; at++) word[at - start + 1] = bytes[at];
    word[length - 1] = CLOSING;

    let rows = 0;
    for (let first = 0; first < length; first++) {
      if ((word[first] & 0xc0) === 0x80) continue;
      let hash = FNV_START;
      for (let at = first, characters = 1; at < length && characters <= longestNgram; characters++) {
        do hash = hashByte(hash, word[at++]);
        while (at < length && (word[at] & 0xc0) === 0x80);
        const isBracket = characters === 1 && (first === 0 || at === length);
        if (characters >= shortestNgram && !isBracket) rows += this.#addBucket((hash >>> 0) % buckets, sum, offset);
      }
    }
    return rows;
  }

  #addBucket(bucket: number, sum: Float32Array, offset: number): number {
    if ((this.#isKept[bucket >>> 3] & (1 << (bucket & 7))) === 0) return 0;
    return this.#addRow(this.#model.words.length + (this.#keptRows?.[bucket] ?? bucket), sum, offset);
  }

  #addRow(row: number, sum: Float32Array, offset: number): number {
    const { input, dimensions } = this.#model;
    const first = row * dimensions;
    for (let at = 0; at < dimensions; at++) sum[offset + at] += input[first + at];
    return 1;
  }
}
