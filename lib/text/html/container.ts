import type { Leaning } from './favors.js';
import { BODY, UNWANTED } from './marks.js';
import { discountOf, type Measure } from './measures.js';
import { type Element, holds, type Page } from './page.js';

/**
 * Finds the container: the smallest element that has most of the page's prose. The prose is summed from the leaves up,
 * discounted at each unwanted mark. The search then goes down from the root for as long as one child has most of it.
 */

/** What is left of text that stands before the headline, and of text outside the headline's `<article>`. */
const BEFORE_SHARE = 0.4;
const OUTSIDE_SHARE = 0.2;
const SHORTEST_ARTICLE = 400;
/** These are parts of a text, and are taken for all of it only if next to nothing lies beside them. */
const PARTS = new Set(['p', 'ul', 'ol', 'dl', 'blockquote', 'pre', 'tbody']);
const PART_SHARE = 0.95;
/** This many paragraphs beside a child are more than a lead. */
export const FEWEST_PARAGRAPHS = 3;
const LIGHTEST_PARAGRAPH = 60;

/** By each element's index, how many of its children are paragraphs, and how many are sections under a heading. */
function countParts({ elements, blocks, totals }: Page): { paragraphs: Int32Array; sections: Int32Array } {
  const paragraphs = new Int32Array(elements.length);
  const sections = new Int32Array(elements.length);
  for (const element of elements) {
    const { name, marks, parent, firstBlock } = element;
    if (!parent || (name !== 'p' && name !== 'section') || marks & UNWANTED) continue;
    if (totals.prose.of(element) < LIGHTEST_PARAGRAPH) continue;
    if (name === 'p') paragraphs[parent.index]++;
    else if (blocks[firstBlock].element.isInHeading) sections[parent.index]++;
  }
  return { paragraphs, sections };
}

/** The `<article>` around the headline, if it has text enough to be the page's subject. */
function articleAround(page: Page, headline: number): Element | undefined {
  if (headline < 0 || page.metadata.isDiscussion) return undefined;
  let article: Element | undefined = page.blocks[headline].element;
  while (article && article.name !== 'article') article = article.parent;
  return article && page.totals.prose.of(article) >= SHORTEST_ARTICLE ? article : undefined;
}

export function findContainer(page: Page, headline: number, measure: Measure, leaning: Leaning): Element {
  const { elements, blocks } = page;
  const article = articleAround(page, headline);
  /** By each element's index: its measure, the largest measure of a body within it, and its heaviest child. */
  const mass = new Float64Array(elements.length);
  const bodyMass = new Float64Array(elements.length);
  const heaviest = new Int32Array(elements.length);
  const discounted = (at: number): number => mass[at] * discountOf(elements[at].marks);

  blocks.forEach((block, index) => {
    const share = article && !holds(article, index) ? OUTSIDE_SHARE : index < headline ? BEFORE_SHARE : 1;
    mass[block.element.index] += share * measure(block);
  });
  for (let at = elements.length - 1; at > 0; at--) {
    if (mass[at] === 0) continue;
    const { marks, parent } = elements[at];
    const up = (parent as Element).index;
    if (marks & BODY && !page.metadata.isDiscussion) bodyMass[at] = mass[at];
    bodyMass[at] *= discountOf(marks);
    bodyMass[up] = Math.max(bodyMass[up], bodyMass[at]);
    mass[up] += discounted(at);
    if (heaviest[up] === 0 || discounted(at) >= discounted(heaviest[up])) heaviest[up] = at;
  }

  const { paragraphs, sections } = countParts(page);
  let container = elements[0];
  for (let at = heaviest[0]; at !== 0; at = heaviest[at]) {
    const child = elements[at];
    const whole = mass[container.index];
    // However large, one section of several, or a box among paragraphs, is only a part of the text.
    const isSection = child.name === 'section' && blocks[child.firstBlock]?.element.isInHeading;
    const ownParts = paragraphs[container.index] + sections[container.index];
    if (paragraphs[container.index] >= FEWEST_PARAGRAPHS || (isSection && ownParts > 1)) break;
    if (bodyMass[at] <= leaning.bodyShare * whole || PARTS.has(child.name)) {
      if (container.marks & BODY || child.endBlock - child.firstBlock < 2) break;
      if (discounted(at) < (PARTS.has(child.name) ? PART_SHARE : leaning.childShare) * whole) break;
    }
    container = child;
  }
  return container;
}
