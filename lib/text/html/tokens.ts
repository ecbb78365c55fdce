import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { RAW, TRAITS } from './tags.js';

/**
 * A page's tags and text, from htmlparser2's tokenizer. Its parser is not used, since that takes quadratic time on deep
 * nesting. The UTF-8 is read as Latin-1: markup is ASCII, so nothing need be decoded and positions are those of bytes.
 */

const ATTRIBUTE_NAMES = [
  'class',
  'id',
  'role',
  'style',
  'href',
  'hidden',
  'aria-hidden',
  'itemprop',
  'itemtype',
  'name',
  'property',
  'content',
  'datetime',
  'type',
  'start',
] as const;

/** The attributes that matter here. Each character of a value is one byte, and character references are as written. */
export type Attributes = Record<(typeof ATTRIBUTE_NAMES)[number], string | undefined>;

export interface TokenHandler {
  /** `attributes` is reused for the next tag. */
  open(name: string, attributes: Attributes, isSelfClosing: boolean): void;
  close(name: string): void;
  text(start: number, end: number): void;
  /** A whole element whose content is not markup, such as a script. */
  raw(name: string, attributes: Attributes, start: number, end: number): void;
}

const LONGEST_VALUE = 1000;
const END_TAGS = new Map(
  [...TRAITS].filter(([, traits]) => traits & RAW).map(([name]) => [name, new RegExp(`</${name}[\\s/>]`, 'gi')]),
);
const NAMES_BY_LENGTH = Array.from({ length: 16 }, (_, length) =>
  ATTRIBUTE_NAMES.filter((name) => name.length === length),
);
const LOWER_CASE_BIT = 0x20;

class Tokens implements TokenizerCallbacks {
  readonly #tokenizer = new Tokenizer({ decodeEntities: false }, this);
  readonly #attributes = Object.fromEntries(ATTRIBUTE_NAMES.map((name) => [name, undefined])) as Attributes;
  readonly #given: (keyof Attributes)[] = [];
  readonly #source: string;
  /** Where in the page the tokenizer was last started. Its positions count from there. */
  #base = 0;
  #tag = '';
  #attribute: keyof Attributes | undefined;

  constructor(
    private readonly html: Buffer,
    private readonly handler: TokenHandler,
  ) {
    this.#source = html.toString('latin1');
  }

  run(): void {
    do {
      this.#tokenizer.reset();
      this.#tokenizer.write(this.#source.slice(this.#base));
    } while (!this.#tokenizer.running);
  }

  ontext(start: number, end: number): void {
    this.handler.text(this.#base + start, this.#base + end);
  }

  onopentagname(start: number, end: number): void {
    this.#tag = this.#slice(start, end).toLowerCase();
    while (this.#given.length > 0) this.#attributes[this.#given.pop() as keyof Attributes] = undefined;
  }

  onattribname(start: number, end: number): void {
    this.#attribute = undefined;
    if (end - start >= NAMES_BY_LENGTH.length) return;
    for (const name of NAMES_BY_LENGTH[end - start]) {
      if (!this.#spells(name, this.#base + start) || this.#attributes[name] !== undefined) continue;
      this.#attribute = name;
      this.#attributes[name] = '';
      this.#given.push(name);
    }
  }

  onattribdata(start: number, end: number): void {
    if (this.#attribute) this.#attributes[this.#attribute] = this.#slice(start, Math.min(end, start + LONGEST_VALUE));
  }

  onopentagend(end: number): void {
    this.#endStartTag(end, false);
  }

  onselfclosingtag(end: number): void {
    this.#endStartTag(end, true);
  }

  onclosetag(start: number, end: number): void {
    this.handler.close(this.#slice(start, end).toLowerCase());
  }

  /** Tells the tokenizer to leave raw text to this class. */
  isInForeignContext(): boolean {
    return true;
  }

  onattribend(): void {}
  onattribentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  #endStartTag(end: number, isSelfClosing: boolean): void {
    const endTag = END_TAGS.get(this.#tag);
    if (!endTag) this.handler.open(this.#tag, this.#attributes, isSelfClosing);
    else if (!isSelfClosing) this.#skipRawText(endTag, this.#base + end + 1);
  }

  /** Scripts and styles are half of most pages, and a search finds their end many times faster than the tokenizer. */
  #skipRawText(endTag: RegExp, start: number): void {
    endTag.lastIndex = start;
    const end = endTag.exec(this.#source)?.index ?? this.#source.length;
    this.handler.raw(this.#tag, this.#attributes, start, end);
    this.#base = end;
    this.#tokenizer.pause();
  }

  #slice(start: number, end: number): string {
    return this.#source.slice(this.#base + start, this.#base + end);
  }

  #spells(name: string, start: number): boolean {
    for (let at = 0; at < name.length; at++)
      if ((this.html[start + at] | LOWER_CASE_BIT) !== name.charCodeAt(at)) return false;
    return true;
  }
}

/** A tag that the end of the page cuts short is left out. */
export function tokenize(html: Buffer, handler: TokenHandler): void {
  new Tokens(html, handler).run();
}
