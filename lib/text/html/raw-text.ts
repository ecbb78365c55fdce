import { spells } from './spelling.js';

/** Finds the end of an element whose content is not read as markup. Such elements are half of most pages. */

const [SPACE, EXCLAMATION, SLASH, LESS, GREATER] = [0x20, 0x21, 0x2f, 0x3c, 0x3e];
/** How far past its first `<` the end tag of a title may lie. One that is further belongs to a drawing. */
const LONGEST_TITLE_MARKUP = 200;

export class RawText {
  /** The names that have no end tag in the rest of the page, which need not be searched again. */
  readonly #unclosed = new Set<string>();

  constructor(private readonly html: Buffer) {}

  /**
   * Where the content that begins at `start` ends. A browser lets an element with no end tag take the rest of the page.
   * Here only a script or a style does, and any other ends at the next tag.
   */
  endOf(name: string, start: number): number {
    if (name === 'script') return this.#endOfScript(start);
    const first = this.#nextTag(start);
    if (name === 'title') return this.#endOfTitle(first);
    if (this.#unclosed.has(name)) return first;
    let at = first;
    while (at < this.html.length && !this.#isTag(at + 1, `/${name}`)) at = this.#nextTag(at + 1);
    if (at < this.html.length || name === 'style') return at;
    this.#unclosed.add(name);
    return first;
  }

  /** Where a drawing's end tag starts, or -1 if it has none, or holds another drawing. */
  endOfDrawing(start: number): number {
    for (let at = this.#nextTag(start); at < this.html.length; at = this.#nextTag(at + 1)) {
      if (this.#isTag(at + 1, '/svg')) return at;
      if (this.#isTag(at + 1, 'svg')) break;
    }
    return -1;
  }

  #endOfTitle(first: number): number {
    const limit = Math.min(first + LONGEST_TITLE_MARKUP, this.html.length);
    for (let at = first; at < limit && !this.#isTag(at + 1, 'title'); at = this.#nextTag(at + 1))
      if (this.#isTag(at + 1, '/title')) return at;
    return first;
  }

  /** Between `<!--` and `-->`, a script may write another script, whose end tag does not end the first. */
  #endOfScript(start: number): number {
    const { html } = this;
    let state: 'plain' | 'comment' | 'nested' = 'plain';
    for (let last = start, at = this.#nextTag(start); at < html.length; last = at, at = this.#nextTag(at + 1)) {
      if (state !== 'plain' && html.subarray(last, at).includes('-->')) state = 'plain';
      if (this.#isTag(at + 1, '/script')) {
        if (state !== 'nested') return at;
        state = 'comment';
      } else if (state !== 'plain') {
        if (this.#isTag(at + 1, 'script')) state = 'nested';
      } else if (html[at + 1] === EXCLAMATION && spells(html, at + 2, at + 4, '--')) state = 'comment';
    }
    return html.length;
  }

  #nextTag(start: number): number {
    const at = this.html.indexOf(LESS, start);
    return at < 0 ? this.html.length : at;
  }

  #isTag(start: number, name: string): boolean {
    const end = start + name.length;
    if (end >= this.html.length || !spells(this.html, start, end, name)) return false;
    const next = this.html[end];
    return next <= SPACE || next === SLASH || next === GREATER;
  }
}
