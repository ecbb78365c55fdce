import { HIDDEN, hintOf, NO_HINT } from './marks.js';
import { Metadata } from './metadata.js';
import { type Block, Element, type Page } from './page.js';
import { BLOCK, CELL, HEADING, IMPLIED_ENDS, PREFORMATTED, SILENT, TRAITS, VOID } from './tags.js';
import { TextBuffer } from './text-buffer.js';
import { type Attributes, type TokenHandler, tokenize } from './tokens.js';

/**
 * Builds a page's tree, with those of a browser's repairs that move text. No tag searches the stack of open elements,
 * so the time is linear however deep the nesting.
 */

/** The most elements and blocks of one page, together. It bounds the memory. */
export const MOST_NODES = 500_000;

class TooManyNodes extends Error {}

const TABLE_PARTS = new Set(['table', 'tbody', 'thead', 'tfoot', 'tr', 'td', 'th']);

/** A heading that links to a place within a page is its own permanent link. */
function leadsAway(href: string | undefined, parent: Element): boolean {
  return href !== undefined && !(parent.isInHeading && /#./.test(href));
}

class PageBuilder implements TokenHandler {
  readonly #metadata: Metadata;
  readonly #text: TextBuffer;
  readonly #blocks: Block[] = [];
  #current = new Element('body', BLOCK, 0, '', undefined, 0, 0);
  readonly #elements = [this.#current];
  /** The open elements of each name, the innermost last. */
  readonly #open = new Map<string, Element[]>();
  /** The innermost element that holds all the text of the unfinished block, if that has any. */
  #holder: Element | undefined;
  /** The innermost element that has stayed open since that block's first text. */
  #stillOpen = this.#current;
  #weight = 0;
  #linked = 0;

  constructor(html: Buffer) {
    this.#text = new TextBuffer(html);
    this.#metadata = new Metadata(html);
  }

  open(name: string, attributes: Attributes, isSelfClosing: boolean): void {
    this.#metadata.readTag(name, attributes, this.#blocks.length);
    if (name === 'html' || name === 'head' || name === 'body') return;
    const traits = TRAITS.get(name) ?? 0;
    this.#endImplied(name, traits);
    if (traits & BLOCK) this.#endBlock();
    if (name === 'br') this.#breakLine();
    if (traits & VOID || (isSelfClosing && !(traits & BLOCK))) return;

    const parent = this.#current;
    // The id of a heading is made of its words, and says nothing of its role.
    if (traits & HEADING || name === 'section') attributes.id = undefined;
    // The class names within code are those of its colours, such as `comment`. A button in a heading unfolds it.
    const isPlain = name === 'button' ? parent.isInHeading : parent.isPreformatted;
    const { marks, cause } = isPlain ? NO_HINT : hintOf(name, attributes);
    const element = new Element(name, traits, marks, cause, parent, this.#elements.length, this.#blocks.length);
    element.box = traits & BLOCK ? element : parent.box;
    element.item = name === 'li' ? element : parent.item;
    element.cell = traits & CELL ? element : parent.cell;
    element.isInLink = parent.isInLink || (name === 'a' && leadsAway(attributes.href, parent));
    element.isHiddenInline = !(traits & BLOCK) && (parent.isHiddenInline || (marks & HIDDEN) !== 0);
    element.isInHeading = parent.isInHeading || (traits & HEADING) !== 0;
    element.isPreformatted = parent.isPreformatted || (traits & PREFORMATTED) !== 0;
    element.isSilent = parent.isSilent || (traits & SILENT) !== 0;
    if (name === 'li' || traits & CELL) element.ordinal = ++parent.ordinal;
    if (name === 'ol' && /^\d{1,6}$/.test(attributes.start ?? '')) element.ordinal = Number(attributes.start) - 1;
    this.#push(element);
  }

  close(name: string): void {
    if (name === 'br') this.#breakLine();
    const element = this.#innermost(name);
    if (!element) {
      if (name === 'p') this.#endBlock();
      else if ((TRAITS.get(name) ?? 0) & HEADING && this.#current.box.traits & HEADING) this.#end(this.#current.box);
      return;
    }
    // A stray end tag ends neither the cell that it is in nor, if it is of an inline element, the paragraph.
    const { cell, box } = this.#current;
    if (cell && cell.index > element.index && !TABLE_PARTS.has(name)) return;
    if (box.index > element.index && !(element.traits & (BLOCK | SILENT)) && name !== 'a' && !element.marks) return;
    this.#end(element);
  }

  text(start: number, end: number): void {
    const element = this.#current;
    if (element.isSilent || element.isHiddenInline) return;
    const weight = this.#text.append(start, end, element.isPreformatted);
    if (weight === 0) return;
    if (!this.#holder) this.#stillOpen = element;
    this.#holder = this.#stillOpen;
    this.#weight += weight;
    if (element.isInLink && !element.isPreformatted) this.#linked += weight;
  }

  raw(name: string, attributes: Attributes, start: number, end: number): void {
    if (!this.#current.isSilent) this.#metadata.readRawText(name, attributes, start, end);
  }

  finish(): Page {
    this.#end(this.#elements[0]);
    return { elements: this.#elements, blocks: this.#blocks, text: this.#text.toBuffer(), metadata: this.#metadata };
  }

  #innermost(name: string): Element | undefined {
    return this.#open.get(name)?.at(-1);
  }

  #endImplied(name: string, traits: number): void {
    if (traits & BLOCK) {
      if (this.#current.box.name === 'p') this.#end(this.#current.box);
      const drawing = this.#current.isSilent && !this.#innermost('foreignobject') && this.#innermost('svg');
      if (drawing) this.#end(drawing);
    } else if (name === 'a' && this.#current.name === 'a') this.#end(this.#current);
    const rule = IMPLIED_ENDS.get(name);
    if (!rule) return;
    for (const ended of rule.ends) {
      const element = this.#innermost(ended);
      if (element && !rule.within.some((scope) => (this.#innermost(scope)?.index ?? 0) > element.index))
        this.#end(element);
    }
  }

  #push(element: Element): void {
    this.#current = element;
    this.#elements.push(element);
    this.#checkSize();
    const open = this.#open.get(element.name);
    if (open) open.push(element);
    else this.#open.set(element.name, [element]);
  }

  /** Ends an open element and all that are open within it. */
  #end(outermost: Element): void {
    for (let element: Element | undefined; element !== outermost; ) {
      element = this.#current;
      if (element.traits & BLOCK) this.#endBlock();
      element.endBlock = this.#blocks.length;
      this.#open.get(element.name)?.pop();
      this.#current = element.parent ?? element;
      if (element === this.#stillOpen) this.#stillOpen = this.#current;
    }
  }

  /** Two breaks in a row part paragraphs. */
  #breakLine(): void {
    if (this.#text.isAfterBreak) this.#endBlock();
    else this.#text.breakLine(this.#current.isPreformatted);
  }

  #endBlock(): void {
    const { blockStart: start, length: end } = this.#text;
    this.#text.startBlock();
    if (!this.#holder) return;
    this.#blocks.push({ element: this.#holder, start, end, weight: this.#weight, linked: this.#linked });
    this.#checkSize();
    // The inline elements that hold the block may have ended before it did.
    for (let held: Element | undefined = this.#holder; held && held.endBlock >= 0; held = held.parent)
      held.endBlock = this.#blocks.length;
    this.#holder = undefined;
    this.#weight = 0;
    this.#linked = 0;
  }

  #checkSize(): void {
    if (this.#elements.length + this.#blocks.length > MOST_NODES) throw new TooManyNodes();
  }
}

/** Nothing, if the page has more than `MOST_NODES`. */
export function parsePage(html: Buffer): Page | undefined {
  const builder = new PageBuilder(html);
  try {
    tokenize(html, builder);
    return builder.finish();
  } catch (error) {
    if (error instanceof TooManyNodes) return undefined;
    throw error;
  }
}
