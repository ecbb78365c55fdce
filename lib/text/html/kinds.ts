import { BODY, COMMENTS, FOLDED, FURNITURE, HIDDEN, NOTE, PITCH, REVIEWS, TEASER, UNWANTED } from './marks.js';
import { descendantsOf, type Total } from './measures.js';
import { type Element, holds, type Page } from './page.js';

/** The marks are made for articles. On a thread, a product's page or a firm's, some of them mean something else. */

const FEWEST_DATES = 3;
/** A box that only its name marks is a section of the text, if it has this measure and this share of the container's. */
const [LEAST_SECTION, SECTION_SHARE] = [500, 0.2];
const SELDOM_WRONG = /sidebar|related|footer|cookie|consent|nav|menu/;

/** Whether the page is an article or a thread, and so has one text, with other things around it. */
export function hasOneText({ metadata: { kind } }: Page, container: Element): boolean {
  return kind === 'article' || kind === 'discussion' || ((container.marks & BODY) !== 0 && kind !== 'collection');
}

/** A thread's comments are its text, a product's reviews are comments, and what a reader can unfold is not hidden. */
export function settleMarks({ elements, metadata: { kind } }: Page, headline: number): void {
  const ignored = kind === 'discussion' ? COMMENTS : 0;
  const comments = kind === 'product' ? REVIEWS : 0;
  for (let at = 1; at < elements.length; at++) {
    const element = elements[at];
    const { marks, parent, tag } = element;
    if (marks === 0) continue;
    const isFolded = ((marks | (parent as Element).marks) & FOLDED) !== 0 && tag.hint.marks === 0;
    element.marks &= ~(ignored | (isFolded ? HIDDEN : 0));
    if (marks & comments && !holds(element, headline)) {
      element.marks |= COMMENTS;
      element.cause = 'review';
    }
  }
}

/** On a page that is made of sections, whether a marked element is one of them. */
function isSection(element: Element, total: Total, leastTotal: number): boolean {
  const { marks, tag, cause } = element;
  if (tag.hint.marks & UNWANTED) return false;
  if (marks & (COMMENTS | HIDDEN | TEASER) || SELDOM_WRONG.test(cause)) return false;
  return (marks & (PITCH | FURNITURE)) === PITCH || total.of(element) > leastTotal;
}

/** An article has one date, which is a note on it. Several are those of its entries. */
export function pardonByKind(page: Page, container: Element, total: Total): void {
  const marked = descendantsOf(page, container).filter(({ marks }) => marks & UNWANTED);
  const hasSections = !hasOneText(page, container);
  const dates = marked.filter(({ marks, cause }) => (marks & UNWANTED) === NOTE && cause === 'date');
  if (hasSections || (dates.length >= FEWEST_DATES && !page.metadata.isDiscussion))
    for (const date of dates) date.marks &= ~NOTE;
  if (!hasSections) return;
  const leastTotal = Math.max(LEAST_SECTION, SECTION_SHARE * total.of(container));
  for (const element of marked) if (isSection(element, total, leastTotal)) element.marks &= ~UNWANTED;
}
