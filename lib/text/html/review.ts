import { sum } from '../../algorithms/collections.js';
import { BODY, COMMENTS, NOTE, TEASER, UNWANTED } from './marks.js';
import { descendantsOf, discountOf, inheritedMarks, type Measure, proseOf, type Total, totalOf } from './measures.js';
import { type Block, type Element, holds, type Page } from './page.js';

/** Corrects the marks by the shape of the page. Names mislead: `sidebar-layout` may wrap the whole article. */

/** A marked element is a wrapper if it has the headline and this share of the prose, or nearly all of the text. */
const WRAPPER_SHARE = 0.25;
const NEARLY_ALL = 0.9;
/** A word that marks the headline and this share of the prose is the site's name for any box. */
const COMMON_SHARE = 0.5;
const LONGEST_NOTE = 600;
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

function pardon(elements: readonly Element[]): void {
  for (const element of elements) element.marks &= ~UNWANTED;
}

/** The unwanted elements, grouped by the word that marked them. */
function groupByCause(elements: readonly Element[], total: Total): Group[] {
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
function markTeasers(page: Page, prose: Total, headline: number): void {
  const titles = totalOf(page, (block) => Number(isLinkedTitle(block)));
  const byParent = new Map<Element, Element[]>();
  for (const element of page.elements) {
    const { parent, name, firstBlock, endBlock } = element;
    if (!parent || endBlock - firstBlock < 2 || endBlock - firstBlock > MOST_TEASER_BLOCKS) continue;
    if (name === 'tr' || name === 'p' || name === 'section' || holds(element, headline)) continue;
    if (titles(element) === 0 || titles(element) > MOST_TEASER_TITLES || prose(element) > LONGEST_TEASER) continue;
    if (byParent.has(parent)) byParent.get(parent)?.push(element);
    else byParent.set(parent, [element]);
  }
  for (const [parent, teasers] of byParent) {
    if (teasers.length < FEWEST_TEASERS || 2 * sum(teasers, prose) < prose(parent)) continue;
    for (const teaser of teasers) {
      if (!(teaser.marks & UNWANTED)) teaser.cause = 'teaser';
      teaser.marks |= TEASER;
    }
  }
}

export function removeMarks(page: Page, marks: number): void {
  for (const element of page.elements) element.marks &= ~marks;
}

export function reviewMarks(page: Page, headline: number): void {
  const [root] = page.elements;
  if (page.metadata.isDiscussion) removeMarks(page, COMMENTS);
  const marks = inheritedMarks(page, root);
  const weight = totalOf(page, (block) => block.weight);
  // Comments may be many times longer than what they comment on.
  const prose = totalOf(page, (block) => (marks[block.element.index] & COMMENTS ? 0 : proseOf(block)));
  for (const element of page.elements) {
    if (!(element.marks & UNWANTED)) continue;
    const hasArticle = holds(element, headline) && prose(element) >= WRAPPER_SHARE * prose(root);
    if (hasArticle || weight(element) > NEARLY_ALL * weight(root)) pardon([element]);
    if (element.marks & BODY || prose(element) > LONGEST_NOTE) element.marks &= ~NOTE;
  }
  for (const { elements, total } of groupByCause(page.elements, prose))
    if (total > COMMON_SHARE * prose(root) && elements.some((element) => holds(element, headline))) pardon(elements);
  markTeasers(page, totalOf(page, proseOf), headline);
}

/** Where nearly all of the container is marked, as in a forum whose posts are called comments, the marks are wrong. */
export function reviewContainer(page: Page, container: Element, measure: Measure): void {
  const total = totalOf(page, measure);
  for (let round = 0; round < MOST_PARDONS; round++) {
    const marks = inheritedMarks(page, container);
    const unmarked = totalOf(page, (block, at) => (marks[block.element.index] & UNWANTED ? 0 : measure(block, at)));
    if (unmarked(container) > LEAST_UNMARKED * total(container)) return;
    const groups = groupByCause(descendantsOf(page, container), (one) => total(one) * discountOf(one.marks));
    const [largest] = groups.sort((first, second) => second.total - first.total);
    if (!largest || 2 * largest.total < unmarked(container)) return;
    pardon(largest.elements);
  }
}
