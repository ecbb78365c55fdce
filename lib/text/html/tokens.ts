import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2';
import { Attributes, attributeAt } from './attributes.js';
import { RawText } from './raw-text.js';
import { DRAWING, RAW, type Tag, type Tags } from './tags.js';
import { retain } from './warm-up.js';

/**
 * A page's tags and text, from htmlparser2's tokenizer. Its parser is not used, since that takes quadratic time on deep
 * nesting. The UTF-8 is read as Latin-1: markup is ASCII, so nothing need be decoded and positions are those of bytes.
 *
 * The tokenizer is given the page in pieces, and a piece's tokens are queued before they are handled. If it called the
 * handler itself, V8 would compile the handler again into each of its states.
 */

export interface TokenHandler {
  open(tag: Tag, attributes: Attributes, isSelfClosing: boolean): void;
  close(tag: Tag): void;
  text(start: number, end: number): void;
  /** A whole element whose content is not markup, such as a script. */
  raw(name: string, attributes: Attributes, start: number, end: number): void;
}

/** A token is its kind and two numbers: a range of bytes, or a tag's id and 0. An `Attribute` is a kind too. */
const [TEXT, START_TAG, SELF_CLOSING_TAG, END_TAG] = [-1, -2, -3, -4];
const TOKEN_LENGTH = 3;
/** A piece runs on from its size to the next `<`, so that no text is cut in two. */
const PIECE_BYTES = 4096;
/** The rest of a piece is wasted when a script is skipped, and one script is often followed by another. */
const FIRST_PIECE_BYTES = 256;
const LESS = 0x3c;
/** A token takes a byte at least, and what follows `PIECE_BYTES` is no more than one tag and one text. */
const queue = new Int32Array(2 * PIECE_BYTES * TOKEN_LENGTH);

class Tokens implements TokenizerCallbacks {
  readonly #tokenizer = new Tokenizer({ decodeEntities: false }, this);
  readonly #attributes: Attributes;
  readonly #rawText: RawText;
  #queued = 0;
  /** Where in the page the tokenizer was last started. Its positions count from there. */
  #base = 0;
  /** The last start tag, where it ends, and the set of its attributes so far. */
  #tag: Tag;
  #tagEnd = 0;
  #seen = 0;
  /** The attribute that is being read, or -1, and the range of its value. */
  #attribute = -1;
  #valueStart = 0;
  #valueEnd = 0;

  constructor(
    private readonly html: Buffer,
    private readonly tags: Tags,
    private readonly handler: TokenHandler,
  ) {
    this.#tag = tags.named('html');
    this.#attributes = new Attributes(html);
    this.#rawText = new RawText(html);
  }

  run(): void {
    const { html } = this;
    for (let at = 0; at < html.length; ) {
      const size = Math.min(FIRST_PIECE_BYTES + 2 * (at - this.#base), PIECE_BYTES);
      const end = html.indexOf(LESS, at + size) + 1 || html.length;
      this.#tokenizer.write(html.toString('latin1', at, end));
      this.#handleQueue();
      at = this.#tokenizer.running ? end : this.#skipContent();
    }
  }

  ontext(start: number, end: number): void {
    this.#enqueue(TEXT, this.#base + start, this.#base + end);
  }

  onopentagname(start: number, end: number): void {
    this.#tag = this.tags.writtenAt(this.html, this.#base + start, this.#base + end);
    this.#seen = 0;
  }

  onattribname(start: number, end: number): void {
    this.#attribute = attributeAt(this.html, this.#base + start, this.#base + end);
    this.#valueStart = 0;
    this.#valueEnd = 0;
  }

  onattribdata(start: number, end: number): void {
    this.#valueStart ||= this.#base + start;
    this.#valueEnd = this.#base + end;
  }

  onattribend(): void {
    const attribute = this.#attribute;
    if (attribute < 0 || this.#seen & (1 << attribute)) return;
    this.#seen |= 1 << attribute;
    this.#enqueue(attribute, this.#valueStart, this.#valueEnd);
  }

  onopentagend(end: number): void {
    this.#tagEnd = this.#base + end + 1;
    this.#enqueue(START_TAG, this.#tag.id, 0);
    if (this.#tag.traits & (RAW | DRAWING)) this.#tokenizer.pause();
  }

  onselfclosingtag(): void {
    this.#enqueue(SELF_CLOSING_TAG, this.#tag.id, 0);
  }

  onclosetag(start: number, end: number): void {
    this.#enqueue(END_TAG, this.tags.writtenAt(this.html, this.#base + start, this.#base + end).id, 0);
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

  #enqueue(kind: number, first: number, second: number): void {
    const at = this.#queued;
    queue[at] = kind;
    queue[at + 1] = first;
    queue[at + 2] = second;
    this.#queued = at + TOKEN_LENGTH;
  }

  #handleQueue(): void {
    const { handler, tags } = this;
    const attributes = this.#attributes;
    for (let at = 0; at < this.#queued; at += TOKEN_LENGTH) {
      const kind = queue[at];
      const first = queue[at + 1];
      if (kind >= 0) attributes.set(kind, first, queue[at + 2]);
      else if (kind === TEXT) handler.text(first, queue[at + 2]);
      else if (kind === END_TAG) handler.close(tags.byId[first]);
      else {
        const tag = tags.byId[first];
        if (!(tag.traits & RAW)) handler.open(tag, attributes, kind === SELF_CLOSING_TAG);
        // The attributes of raw text are still needed, once its end has been found.
        if (!(tag.traits & RAW) || kind === SELF_CLOSING_TAG) attributes.clear();
      }
    }
    this.#queued = 0;
  }

  /** Starts the tokenizer again after the content of the last tag, and gives that place. */
  #skipContent(): number {
    const { name, traits } = this.#tag;
    const start = this.#tagEnd;
    if (traits & RAW) {
      this.#base = this.#rawText.endOf(name, start);
      this.handler.raw(name, this.#attributes, start, this.#base);
      this.#attributes.clear();
    } else this.#base = Math.max(start, this.#rawText.endOfDrawing(start));
    this.#tokenizer.reset();
    return this.#base;
  }
}

/** A tag that the end of the page cuts short is left out. */
export function tokenize(html: Buffer, tags: Tags, handler: TokenHandler): void {
  retain(new Tokens(html, tags, handler)).run();
}
