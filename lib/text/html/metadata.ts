import { decodeHTML } from 'entities/decode';
import { Attribute, type Attributes, setOf } from './attributes.js';
import { dateIn } from './dates.js';

/** What a page declares of itself, in its title, its meta tags, its microdata and its JSON-LD. */

const TITLE_NAME = /^(?:og|twitter):title$/i;
const PUBLICATION_NAME = /publi(?:sh|cation)(?:ed)?[-_.]?(?:time|date|at)|date[-_.]?published|pub[-_]?date|issued$/i;
const DATE_NAME = /(?:^|[.:])(?:date|created|date[-_.]?created)$/i;
const LINKED_DATE = /"datePublished"\s*:\s*"([^"]{8,40})"/;
const DISCUSSION_TYPE = /DiscussionForumPosting|QAPage/;
const LONGEST_TITLE = 1000;
/** Any element may declare something with these. */
export const MICRODATA = setOf(Attribute.itemtype, Attribute.itemprop);

function tidy(text: string): string {
  return decodeHTML(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

function decodeValue(value: string): string {
  return tidy(Buffer.from(value, 'latin1').toString());
}

export class Metadata {
  /** The `<title>`, which often names the site too. */
  title = '';
  /** The title for social networks. */
  sharedTitle = '';
  siteName = '';
  /** Whether it says that it is a forum's thread, or a question with its answers. */
  isDiscussion = false;
  /** Whether it says that it is an article. */
  isArticle = false;
  /** A date that is declared to be that of publication. */
  published: string | undefined;
  /** A date that is declared with no word of what happened then. */
  date: string | undefined;
  /** The dates of the `<time>` elements, each with the block that it is in. */
  readonly times: { block: number; date: string }[] = [];

  constructor(private readonly html: Buffer) {}

  readTag(tag: string, attributes: Attributes, block: number): void {
    if (DISCUSSION_TYPE.test(attributes.get(Attribute.itemtype) ?? '')) this.isDiscussion = true;
    if (attributes.equals(Attribute.itemprop, 'datepublished'))
      this.published ??= dateIn(attributes.get(Attribute.content) ?? attributes.get(Attribute.datetime) ?? '');
    const content = tag === 'meta' && attributes.get(Attribute.content);
    if (content) this.#readMeta(attributes.get(Attribute.property) ?? attributes.get(Attribute.name) ?? '', content);
    const date = tag === 'time' && dateIn(attributes.get(Attribute.datetime) ?? '');
    if (date) this.times.push({ block, date });
  }

  readRawText(tag: string, attributes: Attributes, start: number, end: number): void {
    if (tag === 'title') this.title ||= tidy(this.html.toString('utf8', start, Math.min(end, start + LONGEST_TITLE)));
    if (!attributes.equals(Attribute.type, 'application/ld+json')) return;
    // Pages often hold JSON that is not valid, so it is searched and not parsed.
    const json = this.html.toString('latin1', start, end);
    this.published ??= dateIn(LINKED_DATE.exec(json)?.[1] ?? '');
    this.isDiscussion ||= DISCUSSION_TYPE.test(json);
  }

  #readMeta(name: string, content: string): void {
    if (TITLE_NAME.test(name)) this.sharedTitle ||= decodeValue(content);
    else if (name === 'og:type') this.isArticle ||= content === 'article';
    else if (name === 'og:site_name') this.siteName ||= decodeValue(content);
    else if (PUBLICATION_NAME.test(name)) this.published ??= dateIn(decodeValue(content));
    else if (DATE_NAME.test(name)) this.date ??= dateIn(decodeValue(content));
  }
}
