import { decodeHTML } from 'entities/decode';
import { Attribute, type Attributes, setOf } from './attributes.js';
import { dateIn } from './dates.js';

/** What a page declares of itself, in its title, its meta tags, its microdata and its JSON-LD. */

const TITLE_NAME = /^(?:og|twitter):title$/i;
const PUBLICATION_NAME = /publi(?:sh|cation)(?:ed)?[-_.]?(?:time|date|at)|date[-_.]?published|pub[-_]?date|issued$/i;
const DATE_NAME = /(?:^|[.:])(?:date|created|date[-_.]?created)$/i;
const LINKED_DATE = /"datePublished"\s*:\s*"([^"]{8,40})"/;
const LINKED_TYPE = /"@type"\s*:\s*\[?\s*"(\w{1,30})"/g;
const LONGEST_TITLE = 1000;
/** Any element may declare something with these. */
export const MICRODATA = setOf(Attribute.itemtype, Attribute.itemprop);

/** What a page says that it is. One that says several things is the first of these, as a collection has articles. */
const KINDS = ['discussion', 'collection', 'article', 'product', 'page'] as const;
export type Kind = (typeof KINDS)[number];

/** By the types of schema.org. */
function kindOf(type: string): Kind | undefined {
  if (type === 'DiscussionForumPosting' || type === 'QAPage') return 'discussion';
  if (type.endsWith('Article') || type === 'BlogPosting' || type === 'Recipe') return 'article';
  if (type === 'Product' || type === 'ProductGroup') return 'product';
  return type === 'CollectionPage' ? 'collection' : type === 'WebPage' ? 'page' : undefined;
}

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
  /** Whether it tells social networks that it is an article. Some sites say so of all their pages. */
  isSharedAsArticle = false;
  readonly #kinds = new Set<Kind | undefined>();
  /** A date that is declared to be that of publication. */
  published: string | undefined;
  /** A date that is declared with no word of what happened then. */
  date: string | undefined;
  /** The dates of the `<time>` elements, each with the block that it is in. */
  readonly times: { block: number; date: string }[] = [];

  constructor(private readonly html: Buffer) {}

  /** A page that declares only a date of publication is taken for an article. */
  get kind(): Kind {
    return KINDS.find((kind) => this.#kinds.has(kind)) ?? (this.published ? 'article' : 'page');
  }

  get isDiscussion(): boolean {
    return this.#kinds.has('discussion');
  }

  readTag(tag: string, attributes: Attributes, block: number): void {
    const type = attributes.get(Attribute.itemtype)?.trim();
    if (type) this.#kinds.add(kindOf(type.slice(type.lastIndexOf('/') + 1)));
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
    for (const match of json.matchAll(LINKED_TYPE)) this.#kinds.add(kindOf(match[1]));
  }

  #readMeta(name: string, content: string): void {
    if (TITLE_NAME.test(name)) this.sharedTitle ||= decodeValue(content);
    else if (name === 'og:type' && content === 'article') this.isSharedAsArticle = true;
    else if (name === 'og:type' && content.includes('product')) this.#kinds.add('product');
    else if (name === 'og:site_name') this.siteName ||= decodeValue(content);
    else if (PUBLICATION_NAME.test(name)) this.published ??= dateIn(decodeValue(content));
    else if (DATE_NAME.test(name)) this.date ??= dateIn(decodeValue(content));
  }
}
