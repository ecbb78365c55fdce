import { BODY, COMMENTS, FOLDED, HIDDEN, NOTE, UNWANTED } from './marks.js';
import { descendantsOf } from './measures.js';
import type { Element, Page } from './page.js';

/** The marks are made for articles. On a thread or a listing, some of them mean something else. */

const FEWEST_DATES = 3;

/** Whether the page is an article or a thread, and so has one text, with other things around it. */
function hasOneText({ metadata: { kind } }: Page, container: Element): boolean {
  return kind === 'article' || kind === 'discussion' || ((container.marks & BODY) !== 0 && kind !== 'collection');
}

/** A listing declares the type and the date of its entries, so neither alone rules one out. */
export function mayBeListing({ metadata }: Page, container: Element): boolean {
  if (metadata.kind === 'collection') return true;
  return !(container.marks & BODY || metadata.isDiscussion || (metadata.isSharedAsArticle && metadata.published));
}

/** A thread's comments are its text, and what a reader can unfold is not hidden. */
export function settleMarks({ elements, metadata: { kind } }: Page): void {
  const ignored = kind === 'discussion' ? COMMENTS : 0;
  for (let at = 1; at < elements.length; at++) {
    const element = elements[at];
    const { marks, parent, tag } = element;
    if (marks === 0) continue;
    const isFolded = ((marks | (parent as Element).marks) & FOLDED) !== 0 && tag.hint.marks === 0;
    element.marks &= ~(ignored | (isFolded ? HIDDEN : 0));
  }
}

/** An article has one date, which is a note on it. Several are those of its entries. */
export function pardonDates(page: Page, container: Element): void {
  const dates = descendantsOf(page, container).filter(
    ({ marks, cause }) => (marks & UNWANTED) === NOTE && cause === 'date',
  );
  if (!hasOneText(page, container) || (dates.length >= FEWEST_DATES && !page.metadata.isDiscussion))
    for (const date of dates) date.marks &= ~NOTE;
}
