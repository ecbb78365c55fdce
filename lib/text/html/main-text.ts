import { sum } from '../../algorithms/collections.js';
import { FEWEST_PARAGRAPHS, findContainer } from './container.js';
import { withCounterparts } from './counterparts.js';
import { type Favor, LEANINGS, type Leaning } from './favors.js';
import { findHeadline } from './headline.js';
import { mayBeListing } from './kinds.js';
import { isListInText, withoutLinks } from './link-lists.js';
import { BODY, HIDDEN, NOTE, TEASER, UNWANTED, VAGUE } from './marks.js';
import { descendantsOf, inheritedMarks, listedOf, proseOf } from './measures.js';
import { type Block, type Element, type Page, textOf, withBlock } from './page.js';
import { hasPrice } from './phrases.js';
import { isSurelyFurniture, removeMarks, reviewContainer, reviewMarks } from './review.js';
import { tidy } from './tidy.js';

/**
 * Chooses the blocks of a page's main text: it finds the headline, corrects the marks, finds the container, leaves out
 * what is unwanted within that, and adds the lead. A page with little prose and many links is read again as a listing.
 */

/** A box of links stays if it has this share of the container's prose. */
const LARGE_BOX_SHARE = 0.2;
/** A vaguely named box stays if it has this much prose, and at most this share of links. */
const LEAST_BOX_PROSE = 60;
const MOST_BOX_LINKS = 0.1;
const LIGHTEST_LEAD = 80;
const MOST_LEAD_LINKS = 0.3;
/** A page with more prose than this is never read as a listing. */
const MOST_LISTING_PROSE = 2500;
/** Even in a listing, a list of nothing but short links is a menu. */
const FEWEST_MENU_LINES = 3;
const MENU_LINE_WEIGHT = 13;
const FEWEST_POSTS = 2;
const POSTS_SHARE = 0.7;
const LISTS = new Set(['ul', 'ol', 'dl']);
/** A product's price is a short line, within this many blocks after the headline. */
const [PRICE_BLOCKS, LONGEST_PRICE] = [15, 60];
const STRIKING = ['del', 's', 'strike'];

/** Whether an element is marked, or is a box of links. */
function isUnwanted(page: Page, element: Element, container: Element, mostLinked: number): boolean {
  const { totals } = page;
  const marks = element.marks & UNWANTED;
  const lines = element.endBlock - element.firstBlock;
  const prose = totals.prose.of(element);
  const weight = totals.weight.of(element);
  const linked = totals.linked.of(element) - totals.tabulated.of(element);
  if (marks === VAGUE) return prose < LEAST_BOX_PROSE || linked > MOST_BOX_LINKS * weight;
  if (marks !== 0) return true;
  if (lines < 2 || element.cell || element.name === 'tr' || isListInText(page, element, container)) return false;
  const isShort = lines >= FEWEST_MENU_LINES && linked === weight && weight < MENU_LINE_WEIGHT * lines;
  return (
    (isShort && LISTS.has(element.name)) ||
    (linked > mostLinked * weight && prose < LARGE_BOX_SHARE * totals.prose.of(container))
  );
}

/** The blocks of `parts`, which are the container and its counterparts, that lie in no unwanted element. */
function unmarkedBlocks(page: Page, container: Element, parts: Element[], mostLinked: number): number[] {
  let around = 0;
  for (let outer: Element | undefined = container; outer; outer = outer.parent) around |= outer.marks;
  if (isSurelyFurniture(around, page.totals.prose.of(container))) return [];
  const isLeftOut = new Uint8Array(page.elements.length);
  const kept: number[] = [];
  for (const part of parts) {
    for (const element of descendantsOf(page, part)) {
      const isInLeftOut = isLeftOut[(element.parent as Element).index] === 1;
      isLeftOut[element.index] = Number(isInLeftOut || isUnwanted(page, element, container, mostLinked));
    }
    for (let index = Math.max(part.firstBlock, (kept.at(-1) ?? -1) + 1); index < part.endBlock; index++)
      if (!isLeftOut[page.blocks[index].element.index]) kept.push(index);
  }
  return kept;
}

/** In a thread whose posts have named bodies, what lies between those is names, dates and counts. */
function onlyPosts(page: Page, container: Element, kept: number[]): number[] {
  if (!page.metadata.isDiscussion) return kept;
  if (descendantsOf(page, container).filter(({ marks }) => marks & BODY).length < FEWEST_POSTS) return kept;
  const marks = inheritedMarks(page, container);
  const posts = kept.filter((index) => marks[page.blocks[index].element.index] & BODY);
  const proseOfAll = (indices: number[]): number => sum(indices, (index) => proseOf(page.blocks[index]));
  return proseOfAll(posts) > POSTS_SHARE * proseOfAll(kept) ? posts : kept;
}

/**
 * What is kept of the blocks between the headline and the container. A paragraph or two are an article's summary, and
 * code is what a manual's page describes. More paragraphs are the opening of the text, and all is kept.
 */
function leadOf(page: Page, headline: number, container: Element, leaning: Leaning): number[] {
  if (headline < 0 || headline >= container.firstBlock) return [];
  const marks = inheritedMarks(page, page.elements[0]);
  const unwanted = UNWANTED & ~VAGUE & ~marks[container.index] & ~marks[page.blocks[headline].element.index];
  const between: number[] = [];
  for (let index = headline + 1; index < container.firstBlock; index++) {
    const { weight, linked, element } = page.blocks[index];
    if (linked < MOST_LEAD_LINKS * weight && !(marks[element.index] & unwanted)) between.push(index);
  }
  const elementOf = (index: number): Element => page.blocks[index].element;
  const long = between.filter((index) => page.blocks[index].weight >= LIGHTEST_LEAD);
  const isOpening = long.filter((index) => elementOf(index).box.name === 'p').length >= FEWEST_PARAGRAPHS;
  const summary = long.slice(0, leaning.leadParagraphs);
  return between.filter((index) => isOpening || summary.includes(index) || elementOf(index).isPreformatted);
}

function readAsListing(page: Page, headline: number, leaning: Leaning): number[] {
  removeMarks(page, TEASER | VAGUE);
  const container = findContainer(page, headline, listedOf, leaning);
  reviewContainer(page, container, listedOf);
  return [...leadOf(page, headline, container, leaning), ...unmarkedBlocks(page, container, [container], 1)];
}

function isStruckOut({ element }: Block): boolean {
  for (let around: Element | undefined = element; around; around = around.parent)
    if (STRIKING.includes(around.name)) return true;
  return false;
}

/** A product's price often stands in a form, or in a column beside the description. */
function withPrice(page: Page, kept: number[], headline: number, marks: Int32Array): number[] {
  if (headline < 0 || page.metadata.kind !== 'product') return kept;
  const isPrice = (block: Block): boolean =>
    block.weight < LONGEST_PRICE &&
    !(marks[block.element.index] & HIDDEN) &&
    hasPrice(textOf(page, block)) &&
    !isStruckOut(block);
  const after = page.blocks.slice(headline + 1, headline + PRICE_BLOCKS).findIndex(isPrice);
  return after < 0 ? kept : withBlock(kept, headline + 1 + after);
}

/** The indices of the main text's blocks, in order, and that of the headline, or -1. It changes the page's marks. */
export function findMainText(page: Page, favor: Favor): { kept: number[]; headline: number } {
  const { blocks } = page;
  const leaning = LEANINGS[favor];
  const marks = inheritedMarks(page, page.elements[0]);
  const headline = findHeadline(page, (block) => (marks[block.element.index] & UNWANTED) !== 0);
  reviewMarks(page, headline);
  if (leaning.keepsMargins) removeMarks(page, NOTE);
  const container = findContainer(page, headline, proseOf, leaning);
  reviewContainer(page, container, proseOf);
  const parts = withCounterparts(page, container, headline);
  const inside = withoutLinks(
    page,
    container,
    unmarkedBlocks(page, container, parts, leaning.mostLinked),
    leaning.mostLinked,
  );
  const posts = parts.length > 1 ? inside : onlyPosts(page, container, inside);
  let kept = [...leadOf(page, headline, parts[0], leaning), ...posts];

  const prose = sum(kept, (index) => proseOf(blocks[index]));
  if (prose < MOST_LISTING_PROSE && mayBeListing(page, container)) {
    const listed = readAsListing(page, headline, leaning);
    if (sum(listed, (index) => blocks[index].weight) > leaning.listingGain * prose) kept = listed;
  }
  return { kept: tidy(page, withPrice(page, kept, headline, marks), headline, leaning), headline };
}
