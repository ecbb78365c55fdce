import { type Hint, hintOfNames } from './hints.js';

/** A page repeats most of its `class` attributes many times. Comparing bytes with a recent one spares reading each again. */

const SLOT_BITS = 10;
const GOLDEN_RATIO = 0x9e3779b1 | 0;
const WORD_BYTES = 4;

export class ClassNames {
  readonly hint: Hint;
  #text: string | undefined = undefined;

  constructor(
    private readonly html: Buffer,
    readonly start: number,
    readonly end: number,
  ) {
    this.hint = hintOfNames(html, start, end);
  }

  get text(): string {
    this.#text ??= this.html.toString('latin1', this.start, this.end);
    return this.#text;
  }
}

export class RecentClassNames {
  readonly none: ClassNames;
  readonly #recent: ClassNames[];
  readonly #view: DataView;

  constructor(private readonly html: Buffer) {
    this.#view = new DataView(html.buffer, html.byteOffset, html.length);
    this.none = new ClassNames(html, 0, 0);
    this.#recent = new Array(2 ** SLOT_BITS).fill(this.none);
  }

  at(start: number, end: number): ClassNames {
    const length = end - start;
    if (length === 0) return this.none;
    // The attribute's name lies before the value, so a word can be read even from a shorter one.
    const view = this.#view;
    const mixed =
      view.getInt32(end - WORD_BYTES, true) ^ (view.getInt32(start + (length >> 1) - WORD_BYTES, true) >> 1);
    const slot = Math.imul(mixed + length, GOLDEN_RATIO) >>> (32 - SLOT_BITS);
    if (!this.#repeats(this.#recent[slot], end, length)) this.#recent[slot] = new ClassNames(this.html, start, end);
    return this.#recent[slot];
  }

  #repeats(recent: ClassNames, end: number, length: number): boolean {
    if (recent.end - recent.start !== length) return false;
    const view = this.#view;
    for (let back = WORD_BYTES; back < length + WORD_BYTES; back += WORD_BYTES)
      if (view.getInt32(end - back, true) !== view.getInt32(recent.end - back, true)) return false;
    return true;
  }
}
