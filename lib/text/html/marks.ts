/** What an element's tag, role and class names say of it. A mark is only evidence: `review.ts` may overrule it. */

/** Menus, banners, footers, forms and advertisements. */
export const FURNITURE = 1;
/** Readers' comments. */
export const COMMENTS = 2;
/** Side bars, related articles and other boxes beside the main text. */
export const ASIDE = 4;
/** Bylines, captions, tags and other notes on the main text. */
export const NOTE = 8;
export const HIDDEN = 16;
/** One of a series of links to other pages, each with a summary. It is found by its shape. */
export const TEASER = 32;
/** A name such as `widget`, which sites give to boxes of any kind. */
export const VAGUE = 64;
/** The body of an article or a post. */
export const BODY = 128;
/** A tab, an answer or another part that a reader unfolds. */
export const FOLDED = 256;

export const UNWANTED = FURNITURE | COMMENTS | ASIDE | NOTE | HIDDEN | TEASER | VAGUE;
