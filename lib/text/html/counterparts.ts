import { HIDDEN, UNWANTED } from './marks.js';
import { type Element, holds, type Page } from './page.js';

/**
 * One long post or chapter may have most of a page's prose, and so be the container. The others are its counterparts:
 * they are reached from the root through the same tags and class names.
 */

const MOST_LINKS = 0.3;
/** The names of a grid, and those such as `mb-4`, say how a box is laid out and nothing of what it holds. */
const LAYOUT_NAME =
  /^(?:[a-z]+[-_])?(?:row|col|column|container|wrap|wrapper|inner|grid|flex|clearfix)(?![a-z])|^\w\w?-/i;

/** Later names tell one of a series from another, as in `post odd`. */
function firstClass({ classes: { text } }: Element): string {
  const end = text.indexOf(' ');
  return end < 0 ? text : text.slice(0, end);
}

function hasTellingName(element: Element): boolean {
  return element.name === 'article' || (element.classes.text !== '' && !LAYOUT_NAME.test(firstClass(element)));
}

/** From the root down to the container, less the nameless elements at the end, which a post's writer may have made. */
function pathTo(container: Element): Element[] {
  const path: Element[] = [];
  for (let element: Element | undefined = container; element; element = element.parent)
    if (path.length > 0 || hasTellingName(element)) path.push(element);
  return path.reverse();
}

function isAlike(page: Page, element: Element, model: Element, headline: number): boolean {
  if (element.tag !== model.tag || element.endBlock <= Math.max(headline, element.firstBlock)) return false;
  if (firstClass(element) !== firstClass(model)) return false;
  if (
    element.marks & UNWANTED & ~model.marks &&
    (element.classes.text !== model.classes.text || element.marks & HIDDEN)
  )
    return false;
  if (element.parent !== model.parent || !holds(model, headline) || page.metadata.isDiscussion) return true;
  // What follows the article that has the headline, under a heading of its own, is another article.
  return !page.blocks.slice(element.firstBlock, element.endBlock).some((block) => block.element.isInHeading);
}

/** The container and its counterparts, in order. */
export function withCounterparts(page: Page, container: Element, headline: number): Element[] {
  const { elements, totals } = page;
  const path = pathTo(container);
  if (path.length === 0) return [container];
  /** By each element's index: how many steps of the path lead to it, or 0. */
  const steps = new Int32Array(elements.length).fill(1, 0, 1);
  const found: Element[] = [];
  for (let at = 1; at < elements.length; at++) {
    const element = elements[at];
    const up = (element.parent as Element).index;
    if (steps[up] === 0 || steps[up] === path.length) continue;
    const model = path[steps[up]];
    if (element !== model && !isAlike(page, element, model, headline)) continue;
    steps[at] = steps[up] + 1;
    if (steps[at] < path.length) continue;
    if (element === model) found.push(container);
    else if (totals.linked.of(element) < MOST_LINKS * totals.weight.of(element)) found.push(element);
  }
  return found;
}
