import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { RAW, type Tag, type Tags } from './tags.js';

/**
 * A page's tags and text, from htmlparser2's tokenizer. Its parser is not used, since that takes quadratic time on deep
 * nesting. The UTF-8 is read as Latin-1: markup is ASCII, so nothing need be decoded and positions are those of bytes.
 */

/** The attributes that matter here. Each character of a value is one byte, and character references are as written. */
export class Attributes {
  class?: string;
  id?: string;
  role?: string;
  style?: string;
  href?: string;
  hidden?: string;
  'aria-hidden'?: string;
  itemprop?: string;
  itemtype?: string;
  name?: string;
  property?: string;
  content?: string;
  datetime?: string;
  type?: string;
  start?: string;
  reversed?: string;
  value?: string;
  colspan?: string;
  rowspan?: string;
}

export interface TokenHandler {
  open(tag: Tag, attributes: Attributes, isSelfClosing: boolean): void;
  close(tag: Tag): void;
  text(start: number, end: number): void;
  /** A whole element whose content is not markup, such as a script. */
  raw(name: string, attributes: Attributes, start: number, end: number): void;
}

const LONGEST_VALUE = 1000;
const END_TAGS = new Map<string, RegExp>();
const SCRIPT_END_OR_COMMENT = /<(?:\/script[\s/>]|!--)/gi;
const SCRIPT_TAG_OR_COMMENT_END = /<\/?script[\s/>]|-->/gi;
const SVG_TAG = /<\/?svg[\s/>]/gi;
const NAMES_BY_LENGTH = Array.from({ length: 16 }, (_, length) =>
  (Object.keys(new Attributes()) as (keyof Attributes)[]).filter((name) => name.length === length),
);
const RECENT_TAGS = 256;
const LOWER_CASE_BIT = 0x20;

function endTagOf(name: string): RegExp {
  if (!END_TAGS.has(name)) END_TAGS.set(name, new RegExp(`</${name}[\\s/>]`, 'gi'));
  return END_TAGS.get(name) as RegExp;
}

class Tokens implements TokenizerCallbacks {
  readonly #tokenizer = new Tokenizer({ decodeEntities: false }, this);
  #attributes = new Attributes();
  readonly #source: string;
  /** Where in the page the tokenizer was last started. Its positions count from there. */
  #base = 0;
  #tag: Tag;
  readonly #recentTags: Tag[];
  #attribute: keyof Attributes | undefined;
  #value = '';

  constructor(
    private readonly html: Buffer,
    private readonly tags: Tags,
    private readonly handler: TokenHandler,
  ) {
    this.#tag = tags.named('html');
    this.#recentTags = new Array(RECENT_TAGS).fill(this.#tag);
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
    this.#tag = this.#tagAt(start, end);
    this.#attributes = new Attributes();
  }

  onattribname(start: number, end: number): void {
    this.#attribute = undefined;
    if (end - start >= NAMES_BY_LENGTH.length) return;
    for (const name of NAMES_BY_LENGTH[end - start]) {
      if (this.#spells(name, this.#base + start)) this.#attribute = name;
    }
  }

  onattribdata(start: number, end: number): void {
    if (this.#attribute) this.#value = this.#slice(start, Math.min(end, start + LONGEST_VALUE));
  }

  onattribend(): void {
    // Two attributes are most of those that matter, and V8 stores a named property faster than a computed one.
    if (this.#attribute === 'class') this.#attributes.class ??= this.#value;
    else if (this.#attribute === 'href') this.#attributes.href ??= this.#value;
    else if (this.#attribute) this.#attributes[this.#attribute] ??= this.#value;
    this.#value = '';
  }

  onopentagend(end: number): void {
    this.#endStartTag(end, false);
  }

  onselfclosingtag(end: number): void {
    this.#endStartTag(end, true);
  }

  onclosetag(start: number, end: number): void {
    this.handler.close(this.#tagAt(start, end));
  }

  /** Tells the tokenizer to leave raw text to this class. */
  isInForeignContext(): boolean {
    return true;
  }

  onattribentity(): void {}
  oncdata(): void {}
  oncomment(): void {}
  ondeclaration(): void {}
  onend(): void {}
  onprocessinginstruction(): void {}
  ontextentity(): void {}

  /** Scripts, styles and drawings are half of most pages, and a search finds their end faster than the tokenizer. */
  #endStartTag(end: number, isSelfClosing: boolean): void {
    const { name, traits } = this.#tag;
    const start = this.#base + end + 1;
    if (!(traits & RAW)) this.handler.open(this.#tag, this.#attributes, isSelfClosing);
    if (isSelfClosing) return;
    if (traits & RAW) {
      this.#skipTo(name === 'script' ? this.#endOfScript(start) : this.#find(endTagOf(name), start));
      this.handler.raw(name, this.#attributes, start, this.#base);
    } else if (name === 'svg') {
      const next = this.#find(SVG_TAG, start);
      if (this.#source[next + 1] === '/') this.#skipTo(next);
    }
  }

  /** Between `<!--` and `-->`, a script may write another script, whose end tag does not end the first. */
  #endOfScript(start: number): number {
    const source = this.#source;
    let state: 'plain' | 'comment' | 'nested' = 'plain';
    for (let at = start; ; at += 2) {
      at = this.#find(state === 'plain' ? SCRIPT_END_OR_COMMENT : SCRIPT_TAG_OR_COMMENT_END, at);
      const second = source[at + 1];
      if (at === source.length || (second === '/' && state !== 'nested')) return at;
      if (second === '-') state = 'plain';
      else state = second === '!' || second === '/' ? 'comment' : 'nested';
    }
  }

  #find(pattern: RegExp, start: number): number {
    pattern.lastIndex = start;
    return pattern.exec(this.#source)?.index ?? this.#source.length;
  }

  #skipTo(position: number): void {
    this.#base = position;
    this.#tokenizer.pause();
  }

  /** Comparing a name's bytes with the last name of its kind spares making a string and hashing it. */
  #tagAt(start: number, end: number): Tag {
    const first = this.#base + start;
    const length = end - start;
    const slot = (this.html[first] * 31 + this.html[first + length - 1] * 7 + length) % this.#recentTags.length;
    const recent = this.#recentTags[slot];
    if (recent.name.length === length && this.#spells(recent.name, first)) return recent;
    this.#recentTags[slot] = this.tags.named(this.#slice(start, end));
    return this.#recentTags[slot];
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
export function tokenize(html: Buffer, tags: Tags, handler: TokenHandler): void {
  new Tokens(html, tags, handler).run();
}
