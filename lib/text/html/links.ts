import type { Element } from './page.js';

/** Tells the links that lead to other pages from the permanent links of a page's own headings. */

/** The whole text of a link that documentation puts beside each heading. */
const PERMALINK_SIGN = /^(?:¶|&para;|🔗|\u200b|\uf0c1)$/u;
/** These are words or parts of words too, anywhere but in a heading. */
const HEADING_SIGN = /^(?:§|&sect;|#)$/;
const LONGEST_SIGN = 6;

/** A heading that links to a place within a page is its own permanent link. */
export function leadsAway(href: string | undefined, parent: Element): boolean {
  return href !== undefined && !(parent.isInHeading && /#./.test(href));
}

/** Whether this piece of the page, which stands directly in `element`, is the sign of a permanent link. */
export function isPermalinkSign(element: Element, html: Buffer, start: number, end: number): boolean {
  if (end - start > LONGEST_SIGN || element.name !== 'a' || element.isPreformatted) return false;
  const text = html.toString('utf8', start, end);
  return PERMALINK_SIGN.test(text) || (element.isInHeading && HEADING_SIGN.test(text));
}
