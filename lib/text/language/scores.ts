import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/**
 * A text's score in each language, by the method and the n-grams of the package eld. Words are put in lower case and
 * cut into n-grams of four bytes, one every three. A language's score is its mean over the distinct n-grams.
 * scripts/build-language-table.js writes the table: the n-grams, which characters are letters, then the scores.
 */

export const LANGUAGE_COUNT = 60;

/** Reading ends at the first space after the one, or in any case after the other. */
const ENOUGH_BYTES = 350;
const MOST_BYTES = 380;
const MOST_WORD_BYTES = 70;
const [STARTS_WORD, ENDS_WORD, EDGES] = [1, 2, 3];
const LANGUAGE_BITS = 6;
const TABLE_BITS = 18;
const SEEN_BITS = 10;
const CHARACTERS = 2 ** 16;

const SPACE = 0x20;
const APOSTROPHES = [0x27, 0x60, 0x2019];
/** Classes of characters that are no letters. */
const [SEPARATOR, APOSTROPHE] = [0, 1];
/** These two have no lower case of their own: one becomes two characters, and the other depends on its place in the word. */
const [DOTTED_I, SIGMA] = [0x130, 0x3a3];
const [DOT_ABOVE, FINAL_SIGMA] = [0x307, 0x3c2];

function hashOf(bytes: number, edges: number): number {
  const mixed = Math.imul(bytes + edges, 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
}

export class LanguageScores {
  /** By eld's numbers for its languages. */
  readonly means = new Float64Array(LANGUAGE_COUNT);
  readonly #sums = new Int32Array(LANGUAGE_COUNT);
  /** Pairs of an n-gram's bytes, and of where its scores lie and its edges. */
  readonly #slots = new Int32Array(2 << TABLE_BITS);
  /** For each n-gram, how many languages have it, then each with its score. */
  readonly #scores: Uint16Array;
  /** Each letter's lower case, or else a class. */
  readonly #lowerCase = new Uint16Array(CHARACTERS);
  readonly #words = Buffer.alloc(2 * MOST_BYTES);
  /** The n-grams of the text in hand, as pairs of their bytes and of the text's number and their edges. */
  readonly #seen = new Int32Array(2 << SEEN_BITS);
  #textNumber = 0;
  #ngrams = 0;

  constructor() {
    const { buffer } = new Uint8Array(readFileSync(createRequire(import.meta.url).resolve('#language-table')));
    const ngrams = new Int32Array(buffer, 4, new Int32Array(buffer, 0, 1)[0]);
    const isLetter = new Uint8Array(buffer, 4 + ngrams.byteLength, CHARACTERS);
    this.#scores = new Uint16Array(buffer, isLetter.byteOffset + CHARACTERS);
    for (let at = 0; at < ngrams.length; at += 2)
      this.#slots.set(ngrams.subarray(at, at + 2), this.#slotOf(ngrams[at], ngrams[at + 1] & EDGES));
    for (let code = 0; code < CHARACTERS; code++)
      if (isLetter[code]) this.#lowerCase[code] = String.fromCharCode(code).toLowerCase().charCodeAt(0);
    for (const code of APOSTROPHES) this.#lowerCase[code] = APOSTROPHE;
  }

  /** Fills `means`. Gives false if no language has any of the text's n-grams. */
  read(text: string): boolean {
    const words = this.#words;
    const length = this.#writeWords(text);
    this.#sums.fill(0);
    this.#ngrams = 0;
    this.#textNumber = (this.#textNumber + EDGES + 1) | 0;
    if (this.#textNumber === 0) this.#forgetSeen();
    for (let start = 0, end = 0; start < length; start = ++end) {
      while (end < length && words[end] !== SPACE) end++;
      this.#addWord(start, end - start);
    }
    for (let language = 0; language < LANGUAGE_COUNT; language++)
      this.means[language] = this.#sums[language] / this.#ngrams;
    return this.#sums.some((sum) => sum > 0);
  }

  #forgetSeen(): void {
    this.#seen.fill(0);
    this.#textNumber = EDGES + 1;
  }

  /** Writes the words in UTF-8, with a space between them. Apostrophes count as letters, unless a separator follows them. */
  #writeWords(text: string): number {
    const lowerCase = this.#lowerCase;
    let length = 0;
    for (let at = 0; at < text.length && length <= MOST_BYTES; at++) {
      const code = text.charCodeAt(at);
      const lower = lowerCase[code];
      if (lower > APOSTROPHE) {
        const endsInSigma = code === SIGMA && this.#endsWord(text, at);
        length = this.#write(endsInSigma ? FINAL_SIGMA : lower, length);
        if (code === DOTTED_I && length <= MOST_BYTES) length = this.#write(DOT_ABOVE, length);
        continue;
      }
      let lastSeparator = at - 1;
      let end = at;
      for (; end < text.length && lowerCase[text.charCodeAt(end)] <= APOSTROPHE; end++)
        if (lowerCase[text.charCodeAt(end)] === SEPARATOR) lastSeparator = end;
      if (lastSeparator >= at && length > ENOUGH_BYTES) break;
      if (lastSeparator >= at && length > 0) this.#words[length++] = SPACE;
      for (at = lastSeparator + 1; at < end && length <= MOST_BYTES; at++)
        length = this.#write(text.charCodeAt(at), length);
      at = end - 1;
    }
    return length;
  }

  #endsWord(text: string, at: number): boolean {
    const isLetter = (place: number): boolean => this.#lowerCase[text.charCodeAt(place)] > APOSTROPHE;
    return isLetter(at - 1) && !isLetter(at + 1);
  }

  #write(code: number, start: number): number {
    const words = this.#words;
    let at = start;
    if (code >= 0x800) {
      words[at++] = 0xe0 | (code >> 12);
      words[at++] = 0x80 | ((code >> 6) & 0x3f);
    } else if (code >= 0x80) {
      words[at++] = 0xc0 | (code >> 6);
    }
    words[at] = code < 0x80 ? code : 0x80 | (code & 0x3f);
    return at + 1;
  }

  #addWord(start: number, wholeLength: number): void {
    const words = this.#words;
    if (wholeLength <= 4) {
      this.#add(words.readInt32LE(start) & (-1 >>> (32 - 8 * wholeLength)), EDGES);
      return;
    }
    const length = Math.min(wholeLength, MOST_WORD_BYTES);
    for (let at = 0; at + 4 < length; at += 3) this.#add(words.readInt32LE(start + at), at === 0 ? STARTS_WORD : 0);
    let last = words.readInt32LE(start + length - 4);
    // The rest of an overlong word is one n-gram. It is hashed, and given a byte that no text has.
    for (let at = length; at < wholeLength; at++) last = hashOf(last, words[start + at]) | 0xff;
    this.#add(last, ENDS_WORD);
  }

  #add(bytes: number, edges: number): void {
    const seen = this.#seen;
    const stamp = this.#textNumber | edges;
    let at = 2 * (hashOf(bytes, edges) >>> (32 - SEEN_BITS));
    for (; (seen[at + 1] & ~EDGES) === this.#textNumber; at = (at + 2) & (seen.length - 1))
      if (seen[at] === bytes && seen[at + 1] === stamp) return;
    seen[at] = bytes;
    seen[at + 1] = stamp;
    this.#ngrams++;

    const slot = this.#slotOf(bytes, edges);
    if (this.#slots[slot] === 0) return;
    const scores = this.#scores;
    const sums = this.#sums;
    const first = (this.#slots[slot + 1] >> 2) + 1;
    for (let pair = first, end = first + scores[first - 1]; pair < end; pair++)
      sums[scores[pair] & ((1 << LANGUAGE_BITS) - 1)] += scores[pair] >> LANGUAGE_BITS;
  }

  /** The slot that holds an n-gram, or would. */
  #slotOf(bytes: number, edges: number): number {
    const slots = this.#slots;
    let slot = 2 * (hashOf(bytes, edges) >>> (32 - TABLE_BITS));
    while (slots[slot] !== 0 && (slots[slot] !== bytes || (slots[slot + 1] & EDGES) !== edges))
      slot = (slot + 2) & (slots.length - 1);
    return slot;
  }
}
