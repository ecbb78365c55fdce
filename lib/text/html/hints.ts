import { ASIDE, BODY, COMMENTS, FURNITURE, HIDDEN, NOTE, UNWANTED, VAGUE } from './marks.js';
import type { Attributes } from './tokens.js';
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
const MOST_KNOWN_CLASSES = 10_000;
const SPACE = 0x20;
/** The names that are being read, since bytes are faster to read than a string. */
const scratch = new Uint8Array(1024);

/** Of two unwanted marks, the lower is the stronger. */
function joined(first: Hint, second: Hint = NO_HINT): Hint {
  if (first.marks === 0) return second;
  const marks = first.marks | second.marks;
  if (marks === first.marks) return first;
  const strongest = marks & -marks & UNWANTED;
  return { marks, cause: strongest & first.marks ? first.cause : second.cause };
}

/** What is left of the marks of a name's words, once the name is read as a whole. */
function confirmed(hint: Hint, name: string, names: string): Hint {
  let { marks } = hint;
  if (marks & BODY && !BODY_NAME.test(name)) marks &= ~BODY;
  if (marks & HIDDEN && (!HIDDEN_NAME.test(name) || SHOWN_ON_WIDE_SCREENS.test(names))) marks &= ~HIDDEN;
  if (marks === 0 || INCIDENTAL_NAME.test(name)) return NO_HINT;
  return marks === hint.marks ? hint : { marks, cause: hint.cause };
}

function hintOfNames(names: string): Hint {
  let all = NO_HINT;
  let hint = NO_HINT;
  const length = Math.min(names.length, scratch.length - 1);
  for (let at = 0; at < length; at++) scratch[at] = names.charCodeAt(at);
  scratch[length] = SPACE;
  for (let at = 0, start = 0; at <= length; at++) {
    if (scratch[at] > SPACE) {
      const term = FINDER.termAt(scratch, at);
      if (term) hint = joined(hint, term.hint);
      continue;
    }
    if (hint.marks !== 0) all = joined(all, confirmed(hint, names.slice(start, at), names));
    hint = NO_HINT;
    start = at + 1;
  }
  return all;
}

export function hintOfTag(name: string): Hint {
  return TAGS.get(name) ?? NO_HINT;
}

/** The class names within code are those of its colours, such as `comment`, or of its line numbers. */
export function hintWithinCode({ class: classes }: Attributes): Hint {
  return classes && LINE_NUMBER_NAME.test(classes) ? HIDING : NO_HINT;
}

/** The hints of one page's `class` attributes, most of which it repeats many times. */
export class ClassHints {
  readonly #known = new Map<string, Hint>();

  of(classes: string): Hint {
    let hint = this.#known.get(classes);
    if (hint) return hint;
    hint = hintOfNames(classes);
    if (this.#known.size < MOST_KNOWN_CLASSES) this.#known.set(classes, hint);
    return hint;
  }
}

export function withAttributes(ofTag: Hint, attributes: Attributes, classHints: ClassHints): Hint {
  const { class: classes, id, role, style, itemprop, hidden } = attributes;
  let hint = role ? joined(ofTag, ROLES.get(role)) : ofTag;
  if (classes) hint = joined(hint, classHints.of(classes));
  if (id) hint = joined(hint, hintOfNames(id));
  if (itemprop) hint = joined(hint, hintOfNames(itemprop));
  const isHidden = hidden !== undefined || attributes['aria-hidden'] === 'true' || (style && HIDING_STYLE.test(style));
  return isHidden ? joined(hint, HIDING) : hint;
}
