import { ASIDE, COMMENTS, FURNITURE, HIDDEN, NOTE, TEASER, VAGUE } from './marks.js';
import { type Block, type Element, isSimpleCell, type Page } from './page.js';

/** How much a block or an element looks like main text. No measure knows any language. */

export type Measure = (block: Block) => number;

/** A block of about this weight counts in full, and a single word counts for `SHORT_SHARE` of its weight. */
const FULL_WEIGHT = 100;
const SHORT_SHARE = 0.2;
const STRONG_DISCOUNT = 0.1;
const WEAK_DISCOUNT = 0.2;

/** Long text outside links. */
export function proseIn(weight: number, linked: number): number {
  const plain = weight - linked;
  return plain * (plain / weight) * Math.min(1, SHORT_SHARE + plain / FULL_WEIGHT);
}

export function proseOf({ prose }: Block): number {
  return prose;
}

/** The same for a listing, whose links are its text. */
export function listedOf({ weight }: Block): number {
  return weight * Math.min(1, SHORT_SHARE + weight / FULL_WEIGHT);
}

/** What is left of a measure under these marks. It is never nothing, since a mark may be wrong. */
export function discountOf(marks: number): number {
  if (marks & (FURNITURE | COMMENTS)) return STRONG_DISCOUNT;
  return marks & (ASIDE | NOTE | HIDDEN | TEASER | VAGUE) ? WEAK_DISCOUNT : 1;
}

/** A measure's sum over the blocks of any element, in constant time. */
export class Total {
  readonly #before: Float64Array;

  constructor(blocks: readonly Block[], measure: Measure) {
    this.#before = new Float64Array(blocks.length + 1);
    for (let at = 0; at < blocks.length; at++) this.#before[at + 1] = this.#before[at] + measure(blocks[at]);
  }

  of(element: Element): number {
    return this.#before[element.endBlock] - this.#before[element.firstBlock];
  }

  ofAll(elements: readonly Element[]): number {
    return elements.reduce((total, element) => total + this.of(element), 0);
  }
}

export function totalsOf(blocks: readonly Block[]): Page['totals'] {
  return {
    weight: new Total(blocks, (block) => block.weight),
    linked: new Total(blocks, (block) => block.linked),
    tabulated: new Total(blocks, ({ element: { cell }, linked }) =>
      isSimpleCell(cell) && cell.table?.hasHeader ? linked : 0,
    ),
    prose: new Total(blocks, proseOf),
  };
}

/** The elements within this one, in order. */
export function descendantsOf({ elements }: Page, ancestor: Element): Element[] {
  let end = ancestor.index + 1;
  while (end < elements.length && (elements[end].parent as Element).index >= ancestor.index) end++;
  return elements.slice(ancestor.index + 1, end);
}

/** For each element within `ancestor`, by its index, its marks with those of the elements between the two. */
export function inheritedMarks({ elements }: Page, ancestor: Element): Int32Array {
  const marks = new Int32Array(elements.length);
  for (let at = ancestor.index + 1; at < elements.length; at++) {
    const up = (elements[at].parent as Element).index;
    if (up < ancestor.index) break;
    marks[at] = elements[at].marks | marks[up];
  }
  return marks;
}
