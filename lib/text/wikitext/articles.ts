import { DataError } from '../../errors.js';
import type { SourceDocument, Tally } from '../../formats/documents.js';
import type { Page, Site } from '../../formats/mediawiki.js';
import { ARTICLE_NAMESPACE, Namespaces } from '../../formats/mediawiki-namespaces.js';
import { Damage } from '../../io/damage.js';
import { dropTemplates } from './drop.js';
import { FRENCH_TEMPLATES } from './french/index.js';
import { renderTemplates } from './render.js';
import { templateTable } from './template-table.js';

export interface ArticleSettings {
  readonly templates: 'render' | 'drop';
  readonly 'template-table': Readonly<Record<string, string>>;
}

const REDIRECT = /^\s*#REDIRECT/i;

function urlOf({ base }: Site, title: string): string {
  return base && base.replace(/[^/=]*$/, '') + encodeURI(title.replaceAll(' ', '_')).replaceAll('?', '%3F');
}

/** The articles among some pages, as plain text. `site` need not be complete before the first page. */
export async function* articlesOf(
  pages: AsyncIterable<Page>,
  site: Site,
  settings: ArticleSettings,
  tally: Tally,
): AsyncGenerator<SourceDocument> {
  const findRule = templateTable(FRENCH_TEMPLATES, settings['template-table']);
  const count = tally.count.bind(tally);

  function documentOf(page: Page, namespaces: Namespaces): SourceDocument | string {
    const { id, title } = page;
    if ((page.namespace ?? namespaces.ofTitle(title)) !== ARTICLE_NAMESPACE) return 'not-an-article';
    if (page.isRedirect || REDIRECT.test(page.text)) return 'redirect';
    const text =
      settings.templates === 'drop'
        ? dropTemplates(page.text)
        : renderTemplates(page.text, { namespaces, findRule, count });
    return text === '' ? 'no-prose' : { id, url: urlOf(site, title), text, title };
  }

  let namespaces: Namespaces | undefined;
  for await (const page of pages) {
    namespaces ??= new Namespaces(site.namespaces);
    try {
      const document = documentOf(page, namespaces);
      if (typeof document === 'string') tally.drop(document);
      else yield document;
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      tally.skip(new Damage(`page "${page.title}": ${error.message}`));
    }
  }
}
