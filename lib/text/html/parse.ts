import { ClassHints, HIDING, type Hint, hintWithinCode, NO_HINT, withAttributes } from './hints.js';
import { isPermalinkSign, leadsAway } from './links.js';
import { HIDDEN } from './marks.js';
import { totalsOf } from './measures.js';
import { Metadata } from './metadata.js';
import { assignNumber } from './numbering.js';
import { type Block, Element, type Page } from './page.js';
import { BLOCK, CELL, HEADING, NUMBERED, PREFORMATTED, SHIFTED, SILENT, type Tag, Tags, VOID } from './tags.js';
import { TextBuffer } from './text-buffer.js';
import { type Attributes, type TokenHandler, tokenize } from './tokens.js';

/**
 * Builds a page's tree, with those of a browser's repairs that move text. No tag searches the stack of open elements,
 * so the time is linear however deep the nesting.
 */

/** The most elements and blocks of one page, together. It bounds the memory. */
export const MOST_NODES = 500_000;

class TooManyNodes extends Error {}

/** A heading may have a number or a sign before the button that holds its words. */
const LONGEST_PREFIX = 6;

const TABLE_PARTS = new Set(['table', 'tbody', 'thead', 'tfoot', 'tr', 'td', 'th']);

class PageBuilder implements TokenHandler {
  readonly #metadata: Metadata;
  readonly #text: TextBuffer;
  readonly #blocks: Block[] = [];
  readonly #classHints = new ClassHints();
  readonly tags = new Tags();
  readonly #tableTag = this.tags.named('table');
  #current = new Element(this.tags.named('main'), 0, '', undefined, 0, 0);
  readonly #elements = [this.#current];
  /** The innermost element that holds all the text of the unfinished block, if that has any. */
  #holder: Element | undefined;
  /** The innermost element that has stayed open since that block's first text. */
  #stillOpen = this.#current;
  #weight = 0;
  #linked = 0;

  constructor(private readonly html: Buffer) {
    this.#text = new TextBuffer(html);
    this.#metadata = new Metadata(html);
  }

  open(tag: Tag, attributes: Attributes, isSelfClosing: boolean): void {
    const { name, traits } = tag;
    this.#metadata.readTag(name, attributes, this.#blocks.length);
    if (name === 'html' || name === 'head' || name === 'body') return;
    this.#endImplied(tag);
    if (traits & BLOCK) this.#endBlock();
    if (name === 'br') this.#breakLine();
    if (traits & VOID || (isSelfClosing && !(traits & BLOCK))) return;

    const parent = this.#current;
    // The id of a heading, a section or a defined term is made of its words, and says nothing of its role.
    if (traits & HEADING || name === 'section' || name === 'dt') attributes.id = undefined;
    const { marks, cause } = this.#hintOf(tag, attributes);
    const element = new Element(tag, marks, cause, parent, this.#elements.length, this.#blocks.length);
    element.classes = attributes.class ?? '';
    element.box = traits & BLOCK ? element : parent.box;
    element.item = name === 'li' ? element : parent.item;
    element.cell = traits & CELL ? element : parent.cell;
    element.isInLink = parent.isInLink || (name === 'a' && leadsAway(attributes.href, parent));
    element.isHiddenInline = !(traits & BLOCK) && (parent.isHiddenInline || (marks & HIDDEN) !== 0);
    element.isInHeading = parent.isInHeading || (traits & HEADING) !== 0;
    element.isPreformatted = parent.isPreformatted || (traits & PREFORMATTED) !== 0;
    element.isSilent = parent.isSilent || (traits & SILENT) !== 0;
    if (traits & NUMBERED) assignNumber(element, attributes, this.#tableTag.innermost?.table);
    if (traits & SHIFTED) this.#text.startShift();
    this.#push(element);
  }

  close(tag: Tag): void {
    const { name, traits, innermost: element } = tag;
    if (name === 'br') this.#breakLine();
    if (!element) {
      if (name === 'p') this.#endBlock();
      else if (traits & HEADING && this.#current.box.tag.traits & HEADING) this.#end(this.#current.box);
      return;
    }
    // A stray end tag ends neither the cell that it is in nor, if it is of an inline element, the paragraph.
    const { cell, box } = this.#current;
    if (cell && cell.index > element.index && !TABLE_PARTS.has(name)) return;
    if (box.index > element.index && !(element.tag.traits & (BLOCK | SILENT)) && name !== 'a' && !element.marks) return;
    this.#end(element);
  }

  text(start: number, end: number): void {
    const element = this.#current;
    if (element.isSilent || element.isHiddenInline) return;
    if (isPermalinkSign(element, this.html, start, end)) return;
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
    return {
      elements: this.#elements,
      blocks: this.#blocks,
      totals: totalsOf(this.#blocks),
      text: this.#text.toBuffer(),
      metadata: this.#metadata,
    };
  }

  #hintOf(tag: Tag, attributes: Attributes): Hint {
    const { isInHeading, isPreformatted } = this.#current;
    // A button that starts a heading holds its words, and unfolds it. One after the words is a tool, such as "Copy".
    if (tag.name === 'button' && isInHeading) return this.#weight > LONGEST_PREFIX ? HIDING : NO_HINT;
    return isPreformatted && tag.name !== 'button'
      ? hintWithinCode(attributes)
      : withAttributes(tag.hint, attributes, this.#classHints);
  }

  #endImplied({ name, traits, implies }: Tag): void {
    if (traits & BLOCK) {
      if (this.#current.box.name === 'p') this.#end(this.#current.box);
      const drawing =
        this.#current.isSilent && !this.tags.named('foreignobject').innermost && this.tags.named('svg').open[0];
      if (drawing) this.#end(drawing);
    } else if (name === 'a' && this.#current.name === 'a') this.#end(this.#current);
    if (!implies) return;
    for (const { innermost: element } of implies.ends) {
      if (element && !implies.within.some((scope) => (scope.innermost?.index ?? 0) > element.index)) this.#end(element);
    }
  }

  #push(element: Element): void {
    this.#current = element;
    this.#elements.push(element);
    this.#checkSize();
    element.tag.open.push(element);
  }

  /** Ends an open element and all that are open within it. */
  #end(outermost: Element): void {
    for (let element: Element | undefined; element !== outermost; ) {
      element = this.#current;
      if (element.tag.traits & BLOCK) this.#endBlock();
      else if (element.tag.traits & SHIFTED) this.#text.endShift(element.name === 'sup');
      element.list?.end();
      element.endBlock = this.#blocks.length;
      element.tag.open.pop();
      this.#current = element.parent ?? element;
      if (element === this.#stillOpen) this.#stillOpen = this.#current;
      // An element that holds no whole block is of no further use. Half of them are such.
      const isEmpty = element.endBlock === element.firstBlock && element !== this.#holder;
      if (isEmpty && element.index > 0 && element.index === this.#elements.length - 1) this.#elements.pop();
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
    tokenize(html, builder.tags, builder);
    return builder.finish();
  } catch (error) {
    if (error instanceof TooManyNodes) return undefined;
    throw error;
  }
}
