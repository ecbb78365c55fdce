import type { Attributes } from './tokens.js';

/** What an element's tag, role and class names say of it. A mark is only evidence: `main-text.ts` may overrule it. */

/** Menus, banners, footers, forms and advertisements. */
export const FURNITURE = 1;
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
/** An article, or the main part of the page. */
export const MAIN = 256;

export const UNWANTED = FURNITURE | COMMENTS | ASIDE | NOTE | HIDDEN | TEASER | VAGUE;

function byWord(lists: [number, string][]): Map<string, number> {
  const marks = new Map<string, number>();
  for (const [mark, words] of lists)
    for (const word of words.split(' ')) marks.set(word, (marks.get(word) ?? 0) | mark);
  return marks;
}

const TAGS = byWord([
  [FURNITURE, 'nav footer button dialog menu search label'],
  [ASIDE, 'aside form'],
  [NOTE, 'figcaption time'],
  [HIDDEN, 'noscript template'],
  [MAIN, 'main article'],
]);

const ROLES = byWord([
  [FURNITURE, 'navigation banner contentinfo search menu menubar dialog alertdialog toolbar button tooltip'],
  [ASIDE, 'complementary'],
  [MAIN, 'main article'],
]);

/** Whole words of a class name, which would mean something else as a part of a longer word. */
const WORDS = byWord([
  [FURNITURE, 'nav menu menus ad ads adv login signin signup modal skip pager toolbar btn button print masthead'],
  [FURNITURE, 'follow foot gdpr cmp overlay dropdown offcanvas topbar tooltip likes vote votes'],
  [ASIDE, 'aside rail promo cta popular trending recent similar prev previous'],
  [VAGUE, 'widget widgets side banner more next teaser teasers'],
  [ASIDE, 'bio form contact toc rating feedback'],
  [NOTE, 'meta metadata author tags credit credits source categories date time timestamp posted published'],
  [NOTE, 'photo picture gallery byline dateline'],
  [COMMENTS, 'respond replies'],
]);

/** Parts of a word, which mean the same wherever they stand. */
const STEMS: [number, RegExp][] = [
  [
    FURNITURE,
    /^navi|navigat|navbar|(?:main|sub|top|mega)(?:nav|menu)|breadcrumb|footer|cookie|consent|pagina|paging|popup/,
  ],
  [FURNITURE, /share(?!d$)|sharing|social|newsletter|subscri|advert|adsense|sponsor|werbung|copyright|signature/],
  [ASIDE, /sidebar|related|recommend|upsell|disclaimer|donat|authorbox/],
  [NOTE, /caption|postmeta/],
  [COMMENTS, /comment(?!ary)|kommentar|comentario|disqus/],
];
const ANY_STEM = new RegExp(STEMS.map(([, stem]) => stem.source).join('|'));

const BODY_NAME = /(?:article|entry|post|story|blog|news|message)[-_]*(?:body|content|text)$/;
const HIDDEN_NAME = /^(?:hidden|hide|invisible|sr-only|visually-?hidden|screen-reader-text)$/;
/** A name such as `has-sidebar` or `tag-social` describes the layout or the subject, not the element. */
const INCIDENTAL_NAME = /^(?:tag|category|format|author-[a-z]+-[a-z]+)-|(?:^|[-_])(?:has|with|no|not|without)[-_]|[:[]/;
const SHOWN_ON_WIDE_SCREENS = /\b(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)/;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;

/** Marks, with the word that gave the strongest of the unwanted ones. */
export interface Hint {
  readonly marks: number;
  readonly cause: string;
}

export const NO_HINT: Hint = { marks: 0, cause: '' };

/** Adds marks to a hint. Of two unwanted marks the lower is the stronger. */
function joined(hint: Hint, marks: number, cause: string): Hint {
  if (marks === 0) return hint;
  const all = hint.marks | marks;
  const strongest = all & -all & UNWANTED;
  return { marks: all, cause: strongest & ~hint.marks ? cause : hint.cause };
}

function hintOfName(name: string): Hint {
  const spaced = name.replace(/([a-z])([A-Z])/g, '$1-$2').toLowerCase();
  if (HIDDEN_NAME.test(spaced)) return { marks: HIDDEN, cause: spaced };
  if (INCIDENTAL_NAME.test(spaced)) return NO_HINT;
  let hint = joined(NO_HINT, BODY_NAME.test(spaced) ? BODY : 0, '');
  for (const word of spaced.split(/[^a-z]+/)) {
    hint = joined(hint, WORDS.get(word) ?? 0, word);
    if (!ANY_STEM.test(word)) continue;
    for (const [marks, stem] of STEMS) hint = joined(hint, stem.test(word) ? marks : 0, word);
  }
  return hint;
}

const MOST_REMEMBERED = 20_000;
const remembered = new Map<string, Hint>();

/** Sites repeat their class names, so the hint of each list of names and of each name is remembered. */
function hintOfNames(names: string): Hint {
  const known = remembered.get(names);
  if (known) return known;
  // A slice of a page would keep the whole page in memory, so the key is a copy.
  const copy = Buffer.from(names, 'latin1').toString('latin1');
  const parts = copy.split(/\s+/);
  let hint = parts.length === 1 ? hintOfName(copy) : NO_HINT;
  if (parts.length > 1) for (const { marks, cause } of parts.map(hintOfNames)) hint = joined(hint, marks, cause);
  if (hint.marks & HIDDEN && SHOWN_ON_WIDE_SCREENS.test(copy)) hint = { ...hint, marks: hint.marks & ~HIDDEN };
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(copy, hint);
  return hint;
}

function withNames(hint: Hint, names: string | undefined): Hint {
  if (!names) return hint;
  const added = hintOfNames(names);
  return hint === NO_HINT ? added : joined(hint, added.marks, added.cause);
}

export function hintOf(tag: string, attributes: Attributes): Hint {
  const { class: classes, id, role, style, itemprop, hidden } = attributes;
  let hint = joined(NO_HINT, TAGS.get(tag) ?? 0, tag);
  if (role) hint = joined(hint, ROLES.get(role) ?? 0, role);
  hint = withNames(withNames(withNames(hint, classes), id), itemprop);
  const isHidden = hidden !== undefined || attributes['aria-hidden'] === 'true' || (style && HIDING_STYLE.test(style));
  return isHidden ? joined(hint, HIDDEN, 'hidden') : hint;
}
