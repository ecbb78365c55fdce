import type { ClassNames } from './class-names.js';
import type { Total } from './measures.js';
import type { Metadata } from './metadata.js';
import type { OrderedList, Table } from './numbering.js';
import type { Tag } from './tags.js';

/** A page as the extractor sees it: a tree of elements, and its text cut into blocks. */

export class Element {
  /** Its blocks are those from `firstBlock` up to `endBlock`, which is -1 while it is open. */
  endBlock = -1;
  /** The nearest element that starts a new line, which may be this one. */
  box: Element = this;
  /** The nearest list item and the nearest table cell, which may be this element. */
  item: Element | undefined = undefined;
  cell: Element | undefined = undefined;
  /** The number of an item in an ordered list, the column of a cell, or the column of a row's last cell. */
  ordinal = 0;
  /** The numbering of an `<ol>`, and the table that a `<table>` starts or a cell is in. */
  list: OrderedList | undefined = undefined;
  table: Table | undefined = undefined;
  /** The open element of the same name around it. */
  outer: Element | undefined = undefined;
  isInLink = false;
  isInHeading = false;
  isPreformatted = false;
  isSilent = false;
  /** Whether it is a hidden part of a line, such as a label for screen readers. */
  isHiddenInline = false;

  constructor(
    readonly tag: Tag,
    readonly classes: ClassNames,
    public marks: number,
    /** The word that gave it an unwanted mark. */
    public cause: string,
    readonly parent: Element | undefined,
    /** Its place in the page's `elements`. */
    readonly index: number,
    readonly firstBlock: number,
  ) {}

  get name(): string {
    return this.tag.name;
  }
}

/** A paragraph, a heading, a list item, a cell or a piece of code. */
export interface Block {
  /** The innermost element that holds all of it. */
  readonly element: Element;
  /** Where it lies in the page's `text`. */
  readonly start: number;
  readonly end: number;
  /** Its length in Latin letters, without spaces. */
  readonly weight: number;
  /** How much of that is in links. */
  readonly linked: number;
  /** Its length outside links, reduced if it is short. */
  readonly prose: number;
  /** Its text, once `textOf` has decoded it. */
  decoded: string | undefined;
}

export interface Page {
  /** In the order of their start tags, so a parent comes before its children. The first is the root. */
  readonly elements: readonly Element[];
  readonly blocks: readonly Block[];
  /** `tabulated` is the linked text in the cells of tables of data. */
  readonly totals: Readonly<Record<'weight' | 'linked' | 'tabulated' | 'prose', Total>>;
  readonly text: Buffer;
  readonly metadata: Metadata;
}

export function textOf(page: Page, block: Block): string {
  block.decoded ??= page.text.toString('utf8', block.start, block.end);
  return block.decoded;
}

export function holds(element: Element, block: number): boolean {
  return element.firstBlock <= block && block < element.endBlock;
}

/** `kept` is in order, and so is the result. */
export function withBlock(kept: number[], block: number): number[] {
  return kept.includes(block) ? kept : [...kept, block].sort((first, second) => first - second);
}

/** A cell of one block, as in a table of data. A table that lays out the page has several in a cell. */
export function isSimpleCell(cell: Element | undefined): cell is Element {
  return cell !== undefined && cell.endBlock - cell.firstBlock === 1;
}
