import { SaxesParser } from 'saxes';
import type { Chunks } from '../../io/byte-reader.js';
import { Damage } from '../../io/damage.js';
import { messageOf } from '../../messages/errors.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT } from '../documents.js';
import { unescapedText } from './page-text.js';

/** MediaWiki's XML dumps, from version 0.3 of the export format on, read as a stream of pages. */

const ROOT = 'mediawiki';
const PAGE_END = '</page>';
/** A dump nests five deep. */
const DEEPEST_ELEMENT = 50;
const TEXT_TAG = '<text';
/** Dumps older than 2012 hold only wikitext, and name no model. */
const NO_REVISION = { text: '', timestamp: '', model: 'wikitext' };

export type Site = {
  /** The URL of the main page. */
  base: string;
  /** A tag such as `fr`, or empty if the dump does not say. */
  language: string;
  namespaces: [name: string, number: number][];
};

export interface Page {
  id: string;
  title: string;
  /** Old dumps leave it to the title. */
  namespace?: number;
  isRedirect: boolean;
  /** The wikitext of the page's latest revision. */
  text: string;
  timestamp: string;
  /** What the text is written in: `wikitext`, or else JSON, CSS and the like. */
  model: string;
}

/** Some of a multistream dump's streams, which hold whole pages. */
export interface Excerpt {
  /** Where they begin in the compressed file. */
  readonly start: number;
  readonly isLast: boolean;
}

export class DumpReader {
  /** Complete by the time of the first page. */
  readonly site: Site = { base: '', language: '', namespaces: [] };
  readonly #parser = new SaxesParser();
  readonly #decoder = new TextDecoder('utf-8', { fatal: true });
  readonly #path: string[] = [];
  readonly #finished: Page[] = [];
  #page?: Page;
  #revision = { ...NO_REVISION };
  #text = '';
  #hasBegun = false;
  /** Whether the last thing that the parser read is the tag that opens a page's text. */
  #isAtText = false;
  #parsedLength = 0;
  #bytes = 0;
  #bytesAtTag = 0;

  constructor(private readonly excerpt: Excerpt = { start: 0, isLast: true }) {
    const append = (text: string): void => {
      this.#text += text;
    };
    this.#parser.on('text', append);
    this.#parser.on('cdata', append);
    this.#parser.on('opentag', ({ name, attributes }) => this.#open(name, attributes));
    this.#parser.on('closetag', ({ attributes }) => this.#close(attributes));
    this.#parser.on('error', (error) => {
      throw this.#damage(`malformed XML: ${messageOf(error).replace(/^\d+:\d+: |\.$/g, '')}`);
    });
    if (excerpt.start > 0) this.#parse(`<${ROOT}>`);
  }

  async *pages(chunks: Chunks): AsyncGenerator<Page> {
    for await (const chunk of chunks) {
      // Going page by page keeps the pages that come before a fault.
      for (let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length); rest.length > 0; ) {
        const found = rest.indexOf(PAGE_END);
        const length = found < 0 ? rest.length : found + PAGE_END.length;
        try {
          this.#feed(rest.subarray(0, length));
        } finally {
          yield* this.#finished.splice(0);
        }
        rest = rest.subarray(length);
      }
    }
    if (!this.#hasBegun) throw new Damage('the file is empty; expected a MediaWiki XML dump');
    if (!this.excerpt.isLast && this.#path.length === 1) return;
    if (this.#path.length > 0) throw this.#damage(`the dump is truncated: it ends before </${this.#path.at(-1)}>`);
    this.#parser.close();
  }

  #feed(bytes: Buffer): void {
    const decode = (part: Uint8Array): string => {
      try {
        return this.#decoder.decode(part, { stream: true });
      } catch {
        throw this.#damage(`the next ${bytes.length} bytes are not valid UTF-8`);
      }
    };
    for (let rest = this.#pastPageText(bytes, decode); rest.length > 0; ) {
      const tag = rest.indexOf(TEXT_TAG);
      const length = (tag >= 0 && rest.indexOf('>', tag) + 1) || rest.length;
      const xml = decode(rest.subarray(0, length));
      this.#parse(this.#hasBegun ? xml : xml.trimStart());
      rest = this.#pastPageText(rest.subarray(length), decode);
    }
    this.#bytes += bytes.length;
    if (this.#bytes - this.#bytesAtTag > MOST_RECORD_BYTES) throw this.#damage(`an element is over ${RECORD_LIMIT}`);
  }

  #parse(text: string): void {
    this.#isAtText = false;
    if (text === '') return;
    if (!this.#hasBegun && text[0] !== '<') {
      const advice =
        text[0] === '{' ? 'it looks like JSON, which the stage `read` takes' : 'it does not begin with a tag';
      throw new Damage(`this is not a MediaWiki XML dump: ${advice}`);
    }
    this.#hasBegun = true;
    this.#parsedLength += text.length;
    this.#parser.write(text);
  }

  /** Takes a page's text without the parser, where it can, and gives what is left. */
  #pastPageText(xml: Buffer, decode: (bytes: Uint8Array) => string): Buffer {
    if (!this.#isAtText) return xml;
    const tag = xml.indexOf('<');
    const length = tag < 0 ? xml.length : tag;
    const text = unescapedText(xml.subarray(0, length));
    if (!text) return xml;
    this.#text += decode(text.bytes);
    this.#parser.line += text.lineFeeds;
    return xml.subarray(length);
  }

  #damage(cause: string): Damage {
    const { start } = this.excerpt;
    const origin = start > 0 ? ` of what unpacks from byte ${start}` : '';
    const page = this.#page?.title ? `, in page "${this.#page.title}"` : '';
    return new Damage(`line ${this.#parser.line}, from byte ${this.#bytes}${origin}${page}: ${cause}`);
  }

  #open(name: string, attributes: Record<string, string>): void {
    if (this.#path.length === 0 && name !== ROOT) {
      throw new Damage(`this is not a MediaWiki XML dump: it begins with <${name}>, not <${ROOT}>`);
    }
    if (this.#path.push(name) > DEEPEST_ELEMENT) throw this.#damage(`elements are nested over ${DEEPEST_ELEMENT} deep`);
    if (name === ROOT) this.site.language = attributes['xml:lang'] ?? '';
    if (name === 'page') this.#page = { id: '', title: '', isRedirect: false, ...NO_REVISION };
    if (name === 'revision') this.#revision = { ...NO_REVISION };
    this.#text = '';
    this.#isAtText = name === 'text' && this.#parser.position === this.#parsedLength;
    this.#bytesAtTag = this.#bytes;
  }

  #close(attributes: Record<string, string>): void {
    const name = this.#path.pop();
    this.#isAtText = false;
    const parent = this.#path.at(-1);
    const text = this.#text;
    const page = this.#page;
    if (!page) {
      if (name === 'base') this.site.base = text.trim();
      if (name === 'dbname') this.site.language ||= /^([a-z]{2,3})(?:_\w+)?wik/.exec(text.trim())?.[1] ?? '';
      if (name === 'namespace') this.site.namespaces.push([text, Number(attributes.key)]);
    } else if (parent === 'revision') {
      if (name === 'text' || name === 'timestamp') this.#revision[name] = text;
      if (name === 'model') this.#revision.model = text.trim() || NO_REVISION.model;
    } else if (parent === 'page') {
      if (name === 'id' || name === 'title') page[name] = text.trim();
      if (name === 'ns') page.namespace = Number(text);
      if (name === 'redirect') page.isRedirect = true;
      if (name === 'revision' && this.#revision.timestamp >= page.timestamp) Object.assign(page, this.#revision);
    } else if (name === 'page') {
      this.#finished.push(page);
      this.#page = undefined;
    }
  }
}
