import { pardonDates, settleMarks } from './kinds.js';
import { BODY, COMMENTS, FURNITURE, HIDDEN, NOTE, TEASER, UNWANTED } from './marks.js';
import { descendantsOf, discountOf, inheritedMarks, type Measure, proseOf, Total } from './measures.js';
import { type Block, type Element, holds, isSimpleCell, type Page } from './page.js';

/** Corrects the marks by the shape of the page. Names mislead: `sidebar-layout` may wrap the whole article. */

/** A marked element is a wrapper if it has the headline and this share of the prose, or nearly all of the text. */
const WRAPPER_SHARE = 0.25;
const NEARLY_ALL = 0.9;
/** A word that marks the headline and this share of the prose is the site's name for any box. */
const COMMON_SHARE = 0.5;
const LONGEST_NOTE = 600;
const LONGEST_NOTICE = 400;
/** The marks within the container are doubted if they leave less than this share of it. */
const LEAST_UNMARKED = 0.2;
const MOST_PARDONS = 3;

const FEWEST_TEASERS = 3;
const MOST_TEASER_BLOCKS = 12;
const MOST_TEASER_TITLES = 3;
const LONGEST_TEASER = 500;
const SHORTEST_TITLE = 25;
const MOSTLY = 0.8;

interface Group {
  readonly elements: Element[];
  total: number;
  endBlock: number;
}

/** A page may well have nothing but a menu and a notice, when a script writes the rest. */
export function isSurelyFurniture(marks: number, prose: number): boolean {
  return (marks & FURNITURE) !== 0 && prose < LONGEST_NOTICE;
}

function pardon(elements: readonly Element[]): void {
  for (const element of elements) element.marks &= ~UNWANTED;
}

/** The unwanted elements, grouped by the word that marked them. */
function groupByCause(elements: readonly Element[], total: (element: Element) => number): Group[] {
  const groups = new Map<string, Group>();
  for (const element of elements) {
    if (!(element.marks & UNWANTED)) continue;
    const group = groups.get(element.cause) ?? { elements: [], total: 0, endBlock: 0 };
    groups.set(element.cause, group);
    group.elements.push(element);
    if (element.firstBlock < group.endBlock) continue;
    group.endBlock = element.endBlock;
    group.total += total(element);
  }
  return [...groups.values()];
}

function isLinkedTitle({ weight, linked, element }: Block): boolean {
  return linked > MOSTLY * weight && (element.isInHeading || weight >= SHORTEST_TITLE);
}

/** Teasers are small siblings, each with a linked title, that make up most of their parent. */
function markTeasers(page: Page, headline: number): void {
  const { prose } = page.totals;
  const titles = new Total(page.blocks, (block) => Number(isLinkedTitle(block)));
  const byParent = new Map<Element, Element[]>();
  for (const element of page.elements) {
    const { parent, name, firstBlock, endBlock } = element;
    if (!parent || endBlock - firstBlock < 2 || endBlock - firstBlock > MOST_TEASER_BLOCKS) continue;
    if (name === 'tr' || name === 'p' || name === 'section' || holds(element, headline)) continue;
    if (titles.of(element) === 0 || titles.of(element) > MOST_TEASER_TITLES || prose.of(element) > LONGEST_TEASER)
      continue;
    if (byParent.has(parent)) byParent.get(parent)?.push(element);
    else byParent.set(parent, [element]);
  }
  for (const [parent, teasers] of byParent) {
    if (teasers.length < FEWEST_TEASERS || 2 * prose.ofAll(teasers) < prose.of(parent)) continue;
    for (const teaser of teasers) {
      if (!(teaser.marks & UNWANTED)) teaser.cause = 'teaser';
      teaser.marks |= TEASER;
    }
  }
}

export function removeMarks(page: Page, marks: number): void {
  for (const element of page.elements) element.marks &= ~marks;
}

function pardonWrappers({ elements, totals: { weight } }: Page, prose: Total, headline: number): void {
  const [root] = elements;
  const leastProse = WRAPPER_SHARE * prose.of(root);
  const leastWeight = NEARLY_ALL * weight.of(root);
  for (const element of elements) {
    if (!(element.marks & UNWANTED)) continue;
    const itsProse = prose.of(element);
    const hasAll = weight.of(element) > leastWeight && !isSurelyFurniture(element.marks, itsProse);
    if (hasAll || (holds(element, headline) && itsProse >= leastProse)) element.marks &= ~UNWANTED;
    if (element.marks & BODY || itsProse > LONGEST_NOTE) element.marks &= ~NOTE;
  }
}

/** Code often lies in a box called `source` or `toolbar`, and a table may have a column called `date`. */
function pardonCodeAndCells({ elements, blocks, totals: { weight } }: Page): void {
  const code = new Total(blocks, (block) => (block.element.isPreformatted ? block.weight : 0));
  for (const element of elements) {
    if (!(element.marks & UNWANTED)) continue;
    if (code.of(element) > MOSTLY * weight.of(element)) element.marks &= COMMENTS | HIDDEN | BODY;
    if (isSimpleCell(element.cell)) element.marks &= ~NOTE;
  }
}

export function reviewMarks(page: Page, headline: number): void {
  const [root] = page.elements;
  settleMarks(page);
  const marks = inheritedMarks(page, root);
  // Comments may be many times longer than what they comment on.
  const prose = new Total(page.blocks, (block) => (marks[block.element.index] & COMMENTS ? 0 : proseOf(block)));
  pardonWrappers(page, prose, headline);
  pardonCodeAndCells(page);
  for (const { elements, total } of groupByCause(page.elements, (one) => prose.of(one)))
    if (total > COMMON_SHARE * prose.of(root) && elements.some((element) => holds(element, headline))) pardon(elements);
  markTeasers(page, headline);
}

/** Where nearly all of the container is marked, as in a forum whose posts are called comments, the marks are wrong. */
export function reviewContainer(page: Page, container: Element, measure: Measure): void {
  const total = new Total(page.blocks, measure);
  const { prose } = page.totals;
  pardonDates(page, container);
  for (let round = 0; round < MOST_PARDONS; round++) {
    const marks = inheritedMarks(page, container);
    const unmarked = new Total(page.blocks, (block) => (marks[block.element.index] & UNWANTED ? 0 : measure(block)));
    if (unmarked.of(container) > LEAST_UNMARKED * total.of(container)) return;
    const groups = groupByCause(descendantsOf(page, container), (one) => total.of(one) * discountOf(one.marks));
    const [largest] = groups
      .filter(({ elements }) => !isSurelyFurniture(elements[0].marks, prose.ofAll(elements)))
      .sort((first, second) => second.total - first.total);
    if (!largest || 2 * largest.total < unmarked.of(container)) return;
    pardon(largest.elements);
  }
}
