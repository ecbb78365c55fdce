import { decodeReferences } from './references.js';
import { shifted } from './shifted.js';

/** Gathers a page's text as a browser shows it, with white space collapsed, and weighs it as it goes. */

const [TAB, LF, SPACE, AMPERSAND, DELETE] = [0x09, 0x0a, 0x20, 0x26, 0x7f];
/** The UTF-8 of a no-break space and of a soft hyphen is `LATIN_LEAD`, then one of the other two. */
const [LATIN_LEAD, NO_BREAK_SPACE, SOFT_HYPHEN] = [0xc2, 0xa0, 0xad];

/**
 * A character's weight, by its first byte, is about the number of Latin letters that say as much: 3 for a Chinese
 * character, 2 for kana and for a Korean syllable, and 1 for any other.
 */
const WEIGHTS = new Uint8Array(256).fill(1).fill(0, 0x80, 0xc0).fill(2, 0xe3, 0xee).fill(3, 0xe4, 0xea);

/** A gap that holds a line break of the source. It is a space, except within Chinese or Japanese text. */
const WRAP = 1;
const WIDE_BYTES = 3;
const USUAL_BYTES = 2 ** 15;
const LONGEST_SHIFTED = 24;

/** Whether a Chinese character, kana or their punctuation starts here: U+3000 to U+9FFF, or U+FF00 to U+FF7F. */
function isWide(bytes: Buffer, at: number): boolean {
  const lead = bytes[at];
  return (lead >= 0xe3 && lead <= 0xe9) || (lead === 0xef && (bytes[at + 1] === 0xbc || bytes[at + 1] === 0xbd));
}

export class TextBuffer {
  #bytes = Buffer.allocUnsafe(1 << 10);
  /** The last piece that had character references, decoded. */
  #decoded = Buffer.allocUnsafe(1 << 8);
  length = 0;
  /** Where the block that is being written starts. */
  blockStart = 0;
  /** The white space that is due before the next character, or 0. */
  #gap = 0;
  /** Where the text of the open `<sup>` or `<sub>` starts, or -1. */
  #shiftStart = -1;

  constructor(private readonly html: Buffer) {}

  get isAfterBreak(): boolean {
    return this.#gap === LF;
  }

  /** Adds a piece of the page, and returns its weight. */
  append(start: number, end: number, isPreformatted: boolean): number {
    const { html } = this;
    let at = start;
    // Most pieces are only the indentation between two tags.
    while (at < end && html[at] <= SPACE) at++;
    if (at === end && !isPreformatted) {
      // A line break with a tag on each side parts two labels, in any script.
      this.space();
      return 0;
    }
    while (at < end && html[at] !== AMPERSAND) at++;
    if (at === end) return this.#add(html, start, end, isPreformatted);
    if (this.#decoded.length < 2 * (end - start)) this.#decoded = Buffer.allocUnsafe(4 * (end - start));
    return this.#add(this.#decoded, 0, decodeReferences(html, start, end, this.#decoded), isPreformatted);
  }

  space(): void {
    if (this.#gap !== LF) this.#gap = SPACE;
  }

  breakLine(isPreformatted: boolean): void {
    if (!isPreformatted) this.#gap = LF;
    else {
      this.#reserve(1);
      this.#bytes[this.length++] = LF;
    }
  }

  startShift(): void {
    this.#shiftStart = this.length;
  }

  /** Raises or lowers the text that was added since `startShift`. */
  endShift(isRaised: boolean): void {
    const start = this.#shiftStart;
    this.#shiftStart = -1;
    if (start < this.blockStart || start >= this.length || this.length - start > LONGEST_SHIFTED) return;
    const before = start > this.blockStart ? String.fromCharCode(this.#bytes[start - 1]) : '';
    const text = shifted(this.#bytes.toString('utf8', start, this.length), before, isRaised);
    this.#reserve(Buffer.byteLength(text));
    this.length = start + this.#bytes.write(text, start);
  }

  startBlock(): void {
    this.blockStart = this.length;
    this.#gap = 0;
  }

  toBuffer(): Buffer {
    return this.#bytes.subarray(0, this.length);
  }

  #add(source: Buffer, start: number, end: number, isPreformatted: boolean): number {
    this.#reserve(end - start + 1);
    return isPreformatted ? this.#copy(source, start, end) : this.#collapse(source, start, end);
  }

  #collapse(source: Buffer, start: number, end: number): number {
    const bytes = this.#bytes;
    let length = this.length;
    let gap = this.#gap;
    let weight = 0;
    for (let at = start; at < end; at++) {
      const byte = source[at];
      if (byte <= SPACE || byte === DELETE) {
        gap = byte === LF && gap !== LF ? WRAP : gap || SPACE;
      } else if (byte === LATIN_LEAD && (source[at + 1] === NO_BREAK_SPACE || source[at + 1] === SOFT_HYPHEN)) {
        if (source[++at] === NO_BREAK_SPACE) gap ||= SPACE;
      } else {
        if (gap !== 0 && length > this.blockStart) {
          if (gap !== WRAP) bytes[length++] = gap;
          else if (!(isWide(source, at) && isWide(bytes, length - WIDE_BYTES))) bytes[length++] = SPACE;
        }
        gap = 0;
        bytes[length++] = byte;
        weight += WEIGHTS[byte];
      }
    }
    this.length = length;
    this.#gap = gap;
    return weight;
  }

  #copy(source: Buffer, start: number, end: number): number {
    let weight = 0;
    for (let at = start; at < end; at++) {
      const byte = source[at];
      if (byte === DELETE || (byte < SPACE && byte !== LF && byte !== TAB)) continue;
      this.#bytes[this.length++] = byte;
      if (byte > SPACE) weight += WEIGHTS[byte];
    }
    return weight;
  }

  #reserve(extra: number): void {
    if (this.length + extra <= this.#bytes.length) return;
    const grown = Buffer.allocUnsafeSlow(Math.max(2 * (this.length + extra), USUAL_BYTES));
    this.#bytes.copy(grown, 0, 0, this.length);
    this.#bytes = grown;
  }
}
