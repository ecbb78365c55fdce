import { Attribute, type Attributes, setOf } from './attributes.js';
import { ASIDE, BODY, COMMENTS, FOLDED, FURNITURE, HIDDEN, NOTE, UNWANTED, VAGUE } from './marks.js';
import { WordFinder } from './word-finder.js';

/** Reads an element's marks from its tag and attributes. The words are those of web design, and of no one site. */

/** Marks, with the word that gave the strongest of the unwanted ones. */
export interface Hint {
  readonly marks: number;
  readonly cause: string;
}

export const NO_HINT: Hint = { marks: 0, cause: '' };

function hintsOf(lists: [number, string][]): Map<string, Hint> {
  return new Map(
    lists.flatMap(([marks, words]) => words.split(' ').map((cause) => [cause, { marks, cause }] as const)),
  );
}

const TAGS = hintsOf([
  [FURNITURE, 'nav footer button dialog menu search label'],
  [ASIDE, 'aside form'],
  [NOTE, 'figcaption time'],
  [HIDDEN, 'noscript template'],
]);

const ROLES = hintsOf([
  [FURNITURE, 'navigation banner contentinfo search menu menubar dialog alertdialog toolbar button tooltip'],
  [ASIDE, 'complementary'],
  [FOLDED, 'tabpanel'],
]);

/** Whole words of a class name, which would mean something else as a part of a longer word. */
const WORDS = hintsOf([
  [FURNITURE, 'nav navi menu menus ad ads adv login signin signup modal skip pager toolbar btn button print masthead'],
  [0, 'shared'],
  [FURNITURE, 'follow foot gdpr cmp overlay dropdown offcanvas topbar tooltip likes vote votes signature'],
  [COMMENTS, 'respond replies'],
  [ASIDE, 'aside rail promo cta popular trending recent similar prev previous bio form contact toc rating feedback'],
  [NOTE, 'meta metadata author tags credit credits source categories date time timestamp posted published'],
  [NOTE, 'photo picture gallery byline dateline avatar tagline'],
  [VAGUE, 'widget widgets side banner more next teaser teasers'],
  [HIDDEN, 'hide invisible sr reader'],
  [FOLDED, 'tab pane faq answer'],
]);

/** Parts of a word, which mean the same wherever they stand. A longer one with no mark is an exception. */
const STEMS = hintsOf([
  [FURNITURE, 'navigat navbar mainnav subnav topnav mainmenu submenu topmenu megamenu breadcrumb footer pagina paging'],
  [FURNITURE, 'cookie consent popup share sharing social newsletter subscri advert adsense sponsor werbung copyright'],
  [COMMENTS, 'comment kommentar comentario disqus'],
  [ASIDE, 'sidebar related recommend upsell disclaimer donat authorbox'],
  [NOTE, 'caption postmeta postprofile userinfo'],
  [HIDDEN, 'hidden'],
  [BODY, 'body content text'],
  [FOLDED, 'accordion collaps spoiler'],
  [0, 'shareholder commentary'],
]);

const FINDER = new WordFinder([
  ...[...WORDS].map(([word, hint]) => ({ word, hint, isWhole: true })),
  ...[...STEMS].map(([word, hint]) => ({ word, hint, isWhole: false })),
]);

/** The marks `BODY` and `HIDDEN` hold only if the whole name agrees. */
const BODY_NAME = /(?:article|entry|post|story|blog|news|message)[-_]{0,2}(?:body|content|text)$/i;
const HIDDEN_NAME = /^(?:hidden|hide|invisible|sr-only|visually-?hidden|screen-reader-text)$/i;
/** A name such as `has-sidebar` or `tag-social` describes the layout or the subject, not the element. */
const INCIDENTAL_NAME = /^(?:tag|category|format)-|(?:^|[-_])(?:has|with|no|not|without)[-_A-Z]|[:[]/;
const SHOWN_ON_WIDE_SCREENS = /\b(?:sm|md|lg|xl):(?:block|flex|grid|inline|table)/;
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const LINE_NUMBER_NAME = /^(?:linenos?|linenumber|lnt?)(?: |$)/;
export const HIDING: Hint = { marks: HIDDEN, cause: 'hidden' };
const SPACE = 0x20;
const RARE_ATTRIBUTES = setOf(Attribute.style, Attribute.itemprop, Attribute.hidden, Attribute['aria-hidden']);

/** Of two unwanted marks, the lower is the stronger. */
function joined(first: Hint, second: Hint = NO_HINT): Hint {
  if (first.marks === 0) return second;
  const marks = first.marks | second.marks;
  if (marks === first.marks) return first;
  const strongest = marks & -marks & UNWANTED;
  return { marks, cause: strongest & first.marks ? first.cause : second.cause };
}

/** What is left of the marks of a name's words, once the name is read as a whole. */
function confirmed(hint: Hint, name: string, isShown: boolean): Hint {
  let { marks } = hint;
  if (marks & BODY && !BODY_NAME.test(name)) marks &= ~BODY;
  if (marks & HIDDEN && (!HIDDEN_NAME.test(name) || isShown)) marks &= ~HIDDEN;
  if (marks === 0 || INCIDENTAL_NAME.test(name)) return NO_HINT;
  return marks === hint.marks ? hint : { marks, cause: hint.cause };
}

/** The hint of a list of names, such as the value of `class`. */
export function hintOfNames(html: Buffer, start: number, end: number): Hint {
  let all = NO_HINT;
  let isShown: boolean | undefined;
  for (let at = FINDER.nextStart(html, start, end); at < end; ) {
    let hint = FINDER.termAt(html, at)?.hint ?? NO_HINT;
    if (hint.marks === 0) {
      at = FINDER.nextStart(html, at + 1, end);
      continue;
    }
    let first = at;
    let last = at;
    while (first > start && html[first - 1] > SPACE) first--;
    while (last < end && html[last] > SPACE) last++;
    for (at = FINDER.nextStart(html, at + 1, end); at < last; at = FINDER.nextStart(html, at + 1, end))
      hint = joined(hint, FINDER.termAt(html, at)?.hint);
    if ((hint.marks & ~all.marks) === 0) continue;
    if (hint.marks & HIDDEN) isShown ??= SHOWN_ON_WIDE_SCREENS.test(html.toString('latin1', start, end));
    all = joined(all, confirmed(hint, html.toString('latin1', first, last), isShown === true));
  }
  return all;
}

export function hintOfTag(name: string): Hint {
  return TAGS.get(name) ?? NO_HINT;
}

/** The class names within code are those of its colours, such as `comment`, or of its line numbers. */
export function hintWithinCode(classes: string): Hint {
  return LINE_NUMBER_NAME.test(classes) ? HIDING : NO_HINT;
}

function hintOfValue({ html, starts, ends }: Attributes, attribute: Attribute): Hint {
  return hintOfNames(html, starts[attribute], ends[attribute]);
}

function withRareAttributes(hint: Hint, attributes: Attributes): Hint {
  const named = attributes.has(Attribute.itemprop) ? joined(hint, hintOfValue(attributes, Attribute.itemprop)) : hint;
  const isHidden =
    attributes.has(Attribute.hidden) ||
    attributes.equals(Attribute['aria-hidden'], 'true') ||
    HIDING_STYLE.test(attributes.get(Attribute.style) ?? '');
  return isHidden ? joined(named, HIDING) : named;
}

export function withAttributes(ofTag: Hint, ofClasses: Hint, attributes: Attributes, readsId: boolean): Hint {
  let hint = ofTag;
  if (attributes.has(Attribute.role)) hint = joined(hint, ROLES.get(attributes.get(Attribute.role) as string));
  hint = joined(hint, ofClasses);
  if (readsId && attributes.has(Attribute.id)) hint = joined(hint, hintOfValue(attributes, Attribute.id));
  return attributes.hasAny(RARE_ATTRIBUTES) ? withRareAttributes(hint, attributes) : hint;
}
