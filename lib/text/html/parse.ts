import { Attribute, type Attributes } from './attributes.js';
import { type ClassNames, RecentClassNames } from './class-names.js';
import { HIDING, type Hint, hintWithinCode, NO_HINT, withAttributes } from './hints.js';
import { isPermalinkSign, leadsAway } from './links.js';
import { BODY, HIDDEN, UNWANTED } from './marks.js';
import { proseIn, totalsOf } from './measures.js';
import { Metadata, MICRODATA } from './metadata.js';
import { assignNumber } from './numbering.js';
import { type Block, Element, type Page } from './page.js';
import {
  BLOCK,
  CELL,
  DECLARING,
  DRAWING,
  HEADING,
  NUMBERED,
  PREFORMATTED,
  ROOT,
  SELF_NAMED,
  SHIFTED,
  SILENT,
  type Tag,
  Tags,
  VOID,
} from './tags.js';
import { TextBuffer } from './text-buffer.js';
import { type TokenHandler, tokenize } from './tokens.js';
import { retain } from './warm-up.js';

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

function hasOpenWithin(tags: readonly Tag[], element: Element): boolean {
  return tags.some(({ innermost }) => innermost !== undefined && innermost.index > element.index);
}

class PageBuilder implements TokenHandler {
  readonly #metadata: Metadata;
  readonly #text: TextBuffer;
  readonly #blocks: Block[] = [];
  readonly #classNames: RecentClassNames;
  readonly tags = new Tags();
  /** The tags that are asked for at every step, since comparing objects is faster than comparing names. */
  readonly #a = this.tags.named('a');
  readonly #br = this.tags.named('br');
  readonly #button = this.tags.named('button');
  readonly #li = this.tags.named('li');
  readonly #p = this.tags.named('p');
  readonly #table = this.tags.named('table');
  readonly #elements: Element[];
  #current: Element;
  /** The outermost open drawing. */
  #drawing: Element | undefined;
  /** The innermost element that holds all the text of the unfinished block, if that has any. */
  #holder: Element | undefined;
  /** The innermost element that has stayed open since that block's first text. */
  #stillOpen: Element;
  #weight = 0;
  #linked = 0;

  constructor(private readonly html: Buffer) {
    this.#text = new TextBuffer(html);
    this.#metadata = new Metadata(html);
    this.#classNames = new RecentClassNames(html);
    this.#current = new Element(this.tags.named('main'), this.#classNames.none, 0, '', undefined, 0, 0);
    this.#stillOpen = this.#current;
    this.#elements = [this.#current];
  }

  open(tag: Tag, attributes: Attributes, isSelfClosing: boolean): void {
    const { traits } = tag;
    if (traits & DECLARING || attributes.hasAny(MICRODATA))
      this.#metadata.readTag(tag.name, attributes, this.#blocks.length);
    if (traits & ROOT) return;
    this.#endImplied(tag);
    if (traits & BLOCK) this.#endBlock();
    if (tag === this.#br) this.#breakLine();
    if (tag === this.#button && !this.#current.isInHeading && !this.#current.isPreformatted) this.#text.space();
    if (traits & VOID || (isSelfClosing && !(traits & BLOCK))) return;

    const parent = this.#current;
    const classes = attributes.has(Attribute.class)
      ? this.#classNames.at(attributes.starts[Attribute.class], attributes.ends[Attribute.class])
      : this.#classNames.none;
    const { marks, cause } = this.#hintOf(tag, classes, attributes);
    const element = new Element(tag, classes, marks, cause, parent, this.#elements.length, this.#blocks.length);
    element.box = traits & BLOCK ? element : parent.box;
    element.item = tag === this.#li ? element : parent.item;
    element.cell = traits & CELL ? element : parent.cell;
    element.isInLink = parent.isInLink || (tag === this.#a && leadsAway(attributes, parent));
    element.isHiddenInline = !(traits & BLOCK) && (parent.isHiddenInline || (marks & HIDDEN) !== 0);
    element.isInHeading = parent.isInHeading || (traits & HEADING) !== 0;
    element.isPreformatted = parent.isPreformatted || (traits & PREFORMATTED) !== 0;
    element.isSilent = parent.isSilent || (traits & SILENT) !== 0;
    if (traits & NUMBERED) assignNumber(element, attributes, this.#table.innermost?.table);
    if (traits & SHIFTED) this.#text.startShift();
    if (traits & DRAWING) this.#drawing ??= element;
    this.#push(element);
  }

  close(tag: Tag): void {
    const { name, traits, innermost: element } = tag;
    if (tag === this.#br) this.#breakLine();
    if (!element) {
      if (tag === this.#p) this.#endBlock();
      else if (traits & HEADING && this.#current.box.tag.traits & HEADING) this.#end(this.#current.box);
      return;
    }
    // A stray end tag ends neither the cell that it is in nor, if it is of an inline element, the paragraph.
    const { cell, box } = this.#current;
    if (cell && cell.index > element.index && !TABLE_PARTS.has(name)) return;
    if (
      box.index > element.index &&
      !(element.tag.traits & (BLOCK | SILENT)) &&
      tag !== this.#a &&
      !(element.marks & (UNWANTED | BODY))
    )
      return;
    this.#end(element);
  }

  text(start: number, end: number): void {
    const element = this.#current;
    if (element.isSilent || element.isHiddenInline) return;
    if (element.tag === this.#a && isPermalinkSign(element, this.html, start, end)) return;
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

  #hintOf(tag: Tag, classes: ClassNames, attributes: Attributes): Hint {
    const { isInHeading, isPreformatted } = this.#current;
    // A button that starts a heading holds its words, and unfolds it. One after the words is a tool, such as "Copy".
    if (tag === this.#button && isInHeading) return this.#weight > LONGEST_PREFIX ? HIDING : NO_HINT;
    return isPreformatted && tag !== this.#button
      ? hintWithinCode(classes.text)
      : withAttributes(tag.hint, classes.hint, attributes, !(tag.traits & SELF_NAMED));
  }

  #endImplied(tag: Tag): void {
    if (tag.traits & BLOCK) {
      if (this.#current.box.tag === this.#p) this.#end(this.#current.box);
      if (this.#drawing && !this.tags.named('foreignobject').innermost) this.#end(this.#drawing);
    } else if (tag === this.#a && this.#current.tag === tag) this.#end(this.#current);
    if (!tag.implies) return;
    const { ends, within } = tag.implies;
    for (let at = 0; at < ends.length; at++) {
      const element = ends[at].innermost;
      if (element && !hasOpenWithin(within, element)) this.#end(element);
    }
  }

  #push(element: Element): void {
    this.#current = element;
    this.#elements.push(element);
    this.#checkSize();
    element.outer = element.tag.innermost;
    element.tag.innermost = element;
  }

  /** Ends an open element and all that are open within it. */
  #end(outermost: Element): void {
    for (let element: Element | undefined; element !== outermost; ) {
      element = this.#current;
      if (element.tag.traits & BLOCK) this.#endBlock();
      else if (element.tag.traits & SHIFTED) this.#text.endShift(element.name === 'sup');
      element.list?.end();
      element.endBlock = this.#blocks.length;
      element.tag.innermost = element.outer;
      if (element === this.#drawing) this.#drawing = undefined;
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
    const weight = this.#weight;
    const linked = this.#linked;
    const prose = proseIn(weight, linked);
    this.#blocks.push({ element: this.#holder, start, end, weight, linked, prose, decoded: undefined });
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
    return retain(builder.finish());
  } catch (error) {
    if (error instanceof TooManyNodes) return undefined;
    throw error;
  }
}
