import { type Hint, hintOfTag } from './hints.js';
import type { Element } from './page.js';
import { spells } from './spelling.js';

/** What the extractor needs to know of each HTML element, from the WHATWG's parsing and rendering rules. */

/** It starts a new line. */
export const BLOCK = 1;
/** It has no content and no end tag. */
export const VOID = 2;
/** Its content is not markup, and runs to its end tag. */
export const RAW = 4;
/** Its content is never part of the text. */
export const SILENT = 8;
export const HEADING = 16;
export const CELL = 32;
export const PREFORMATTED = 64;
/** It bears on the numbers of list items or on the columns of cells. */
export const NUMBERED = 128;
/** Its text is raised or lowered. */
export const SHIFTED = 256;
export const DRAWING = 512;
/** It stands for the whole page, and makes no element. */
export const ROOT = 1024;
/** Its id is made of its words, and says nothing of its role. */
export const SELF_NAMED = 2048;
/** It may declare a title or a date. */
export const DECLARING = 4096;

const NAMES_BY_TRAIT: [number, string][] = [
  [
    BLOCK,
    'address article aside blockquote caption center dd details dialog dir div dl fieldset figcaption figure ' +
      'footer form header hgroup legend main menu nav p search summary ul',
  ],
  [BLOCK | NUMBERED, 'ol li table thead tbody tfoot tr'],
  [BLOCK | SELF_NAMED, 'section dt'],
  [BLOCK | SELF_NAMED | HEADING, 'h1 h2 h3 h4 h5 h6'],
  [BLOCK | NUMBERED | CELL, 'td th'],
  [SHIFTED, 'sup sub'],
  [BLOCK | PREFORMATTED, 'pre listing xmp plaintext'],
  [BLOCK | VOID, 'hr'],
  [VOID, 'area base basefont br col embed frame image img input keygen link param source track wbr'],
  [RAW, 'script style title textarea iframe noembed noframes'],
  [ROOT, 'html head body'],
  [DECLARING | VOID, 'meta'],
  [DECLARING, 'time'],
  [SILENT | DRAWING, 'svg'],
  [SILENT, 'select datalist video audio canvas rt rp annotation annotation-xml'],
];

const TRAITS = new Map(
  NAMES_BY_TRAIT.flatMap(([traits, names]) => names.split(' ').map((name) => [name, traits] as const)),
);

const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];

const IMPLIED_ENDS = new Map(
  [
    { starts: ['li'], ends: ['li'], within: ['ul', 'ol', 'menu', 'table'] },
    { starts: ['dd', 'dt'], ends: ['dd', 'dt'], within: ['dl', 'table'] },
    { starts: ['td', 'th'], ends: ['td', 'th'], within: ['table'] },
    { starts: ['tr'], ends: ['tr', 'td', 'th', 'caption'], within: ['table'] },
    { starts: ['tbody', 'tfoot'], ends: ['thead', 'tbody', 'caption'], within: ['table'] },
    { starts: ['rt', 'rp'], ends: ['rt', 'rp'], within: ['ruby'] },
    { starts: ['button'], ends: ['button'], within: ['table'] },
    { starts: ['input', 'select'], ends: ['select'], within: [] },
    { starts: HEADINGS, ends: HEADINGS, within: ['div', 'table'] },
  ].flatMap(({ starts, ...rule }) => starts.map((name) => [name, rule] as const)),
);

/** All that is known of one name of tag within one page, so that each tag costs one look-up. */
export class Tag {
  /** Its place in the page's `Tags`. */
  readonly id: number;
  readonly traits: number;
  readonly hint: Hint;
  /** Its start tag ends the open elements in `ends`, unless one in `within` was opened after them. */
  readonly implies: { ends: Tag[]; within: Tag[] } | undefined;
  /** The innermost open element of this name. */
  innermost: Element | undefined = undefined;

  constructor(
    readonly name: string,
    tags: Tags,
  ) {
    tags.known.set(name, this);
    this.id = tags.byId.push(this) - 1;
    this.traits = TRAITS.get(name) ?? 0;
    this.hint = hintOfTag(name);
    const rule = IMPLIED_ENDS.get(name);
    const named = (names: string[]): Tag[] => Array.from(names, (other) => tags.named(other));
    this.implies = rule && { ends: named(rule.ends), within: named(rule.within) };
  }
}

const MOST_NAMES = 10_000;
const RECENT_TAGS = 256;

export class Tags {
  readonly known = new Map<string, Tag>();
  readonly byId: Tag[] = [];
  readonly #recent: Tag[] = new Array(RECENT_TAGS).fill(this.named('html'));

  /** Comparing a name's bytes with the last name of its kind spares making a string and hashing it. */
  writtenAt(html: Buffer, start: number, end: number): Tag {
    const slot = (html[start] * 31 + html[end - 1] * 7 + end - start) % RECENT_TAGS;
    if (!spells(html, start, end, this.#recent[slot].name))
      this.#recent[slot] = this.named(html.toString('latin1', start, end));
    return this.#recent[slot];
  }

  /** In any case. Once a page has made up `MOST_NAMES` names, the other unknown ones are all one. */
  named(written: string): Tag {
    const tag = this.known.get(written);
    if (tag) return tag;
    const lower = written.toLowerCase();
    const name = this.known.size < MOST_NAMES || TRAITS.has(lower) || this.known.has(lower) ? lower : 'span';
    return this.known.get(name) ?? new Tag(name, this);
  }
}
