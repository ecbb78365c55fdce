import { mix32 } from '../algorithms/random.js';
import { NumberBuilder } from '../arrow/builders.js';

/**
 * Words for comparing texts, as 64-bit hashes made straight from UTF-8 bytes. A word is a run of letters and digits,
 * whatever its case and accents. In scripts written without spaces, each character is a word.
 */

/** The scripts that are written without spaces between words. */
export const UNSPACED_LETTER = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

const SEPARATOR = -1;
export const ACCENT = -2;
export const UNSPACED = -3;
const CODE_POINTS = 0x110000;
const LOW_PRIME = 0x01000193;
const HIGH_PRIME = 0x5bd1e995;

/** Each code point's plain form or class, found on first use. */
const folded = new Int32Array(CODE_POINTS);

export function plainForm(codePoint: number): number {
  folded[codePoint] ||= fold(codePoint);
  return folded[codePoint];
}

function fold(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  if (/[\p{Mn}\u00ad]/u.test(character)) return ACCENT;
  if (!/[\p{L}\p{M}\p{N}]/u.test(character)) return SEPARATOR;
  if (UNSPACED_LETTER.test(character)) return UNSPACED;
  // The way through upper case joins the letters that share a capital, such as the Turkish ı and i.
  const plain = [
    ...character
      .toUpperCase()
      .toLowerCase()
      .normalize('NFD')
      .replace(/\p{Mn}/gu, ''),
  ];
  return plain.length === 1 ? (plain[0].codePointAt(0) as number) : codePoint;
}

export class WordHashes {
  readonly low = new NumberBuilder(Int32Array);
  readonly high = new NumberBuilder(Int32Array);

  get length(): number {
    return this.low.length;
  }

  set length(length: number) {
    this.low.length = length;
    this.high.length = length;
  }

  /** Replaces the words held by those of a text. */
  read(bytes: Uint8Array, start: number, end: number): void {
    this.length = 0;
    let low = 0;
    let high = 0;
    let previous = SEPARATOR;
    for (let at = start; at < end; ) {
      let codePoint = bytes[at++];
      if (codePoint >= 0xc0) {
        const following = codePoint < 0xe0 ? 1 : codePoint < 0xf0 ? 2 : 3;
        codePoint &= 0x3f >> following;
        for (const last = at + following; at < last; at++) codePoint = (codePoint << 6) | (bytes[at] & 0x3f);
      }
      const plain = plainForm(codePoint);
      if (plain === ACCENT) continue;
      if (plain < 0) {
        if (previous >= 0) this.push(low, high);
        if (plain === UNSPACED) this.push(codePoint, codePoint);
        low = 0;
        high = 0;
      } else {
        low = Math.imul(low ^ plain, LOW_PRIME);
        high = Math.imul((high ^ (high >>> 15)) + plain, HIGH_PRIME);
      }
      previous = plain;
    }
    if (previous >= 0) this.push(low, high);
  }

  push(low: number, high: number): void {
    this.low.push(low);
    this.high.push(high);
  }

  /** Replaces the words by their runs of `size`, of which there may be none. */
  toNgrams(size: number): void {
    const count = Math.max(0, this.length - size + 1);
    const lows = this.low.values;
    const highs = this.high.values;
    for (let first = 0; first < count; first++) {
      let low = size;
      let high = size;
      for (let word = first; word < first + size; word++) {
        low = Math.imul((low ^ (low >>> 15)) + lows[word], HIGH_PRIME);
        high = Math.imul((high ^ (high >>> 13)) + highs[word], HIGH_PRIME);
      }
      lows[first] = mix32(low);
      highs[first] = mix32(high);
    }
    this.length = count;
  }
}
