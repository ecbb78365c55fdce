import { Attribute, type Attributes } from './attributes.js';
import type { Element } from './page.js';

/** Tells the links that lead to other pages from the permanent links of a page's own headings. */

/** The whole text of a link that documentation puts beside each heading. */
const PERMALINK_SIGN = /^(?:¶|&para;|🔗|\u200b|\uf0c1)$/u;
/** These are words or parts of words too, anywhere but in a heading. */
const HEADING_SIGN = /^(?:§|&sect;|#)$/;
const LONGEST_SIGN = 6;
const [HASH, AMPERSAND, LAST_ASCII] = [0x23, 0x26, 0x7f];

/** A heading that links to a place within a page is its own permanent link. */
export function leadsAway(attributes: Attributes, parent: Element): boolean {
  return attributes.has(Attribute.href) && !(parent.isInHeading && /#./.test(attributes.get(Attribute.href) as string));
}

/** Whether this piece of the page, which stands directly in the link `element`, is the sign of a permanent link. */
export function isPermalinkSign(element: Element, html: Buffer, start: number, end: number): boolean {
  if (end - start > LONGEST_SIGN || element.isPreformatted) return false;
  if (html[start] <= LAST_ASCII && html[start] !== HASH && html[start] !== AMPERSAND) return false;
  const text = html.toString('utf8', start, end);
  return PERMALINK_SIGN.test(text) || (element.isInHeading && HEADING_SIGN.test(text));
}
