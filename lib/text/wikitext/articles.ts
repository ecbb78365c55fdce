import type { SourceDocument, Tally } from '../../formats/documents.js';
import type { Page, Site } from '../../formats/mediawiki/dump.js';
import { ARTICLE_NAMESPACE, Namespaces } from '../../formats/mediawiki/namespaces.js';
import { Damage } from '../../io/damage.js';
import { DataError } from '../../messages/errors.js';
import { dropTemplates } from './drop.js';
import { templatesOf } from './languages.js';
import { type RenderSettings, renderTemplates } from './render.js';

export interface ArticleSettings {
  readonly language?: string;
  /** The language in the name of the file, as in `frwiki-2026-12-01.xml`. */
  readonly namedLanguage?: string;
  readonly templates: 'render' | 'drop';
  readonly 'template-table': Readonly<Record<string, string>>;
}

const REDIRECT = /^\s*#REDIRECT/i;

function urlOf({ base }: Site, title: string): string {
  return base && base.replace(/[^/=]*$/, '') + encodeURI(title.replaceAll(' ', '_')).replaceAll('?', '%3F');
}

/** Tools that cut samples from a dump often give them the English wiki's header. */
function languageOf(site: Site, { language, namedLanguage }: ArticleSettings): string {
  const isDefault = site.language === 'en' || site.language === '';
  return language ?? ((isDefault && namedLanguage) || site.language);
}

/** The articles among some pages, as plain text. `site` need not be complete before the first page. */
export async function* articlesOf(
  pages: AsyncIterable<Page>,
  site: Site,
  settings: ArticleSettings,
  tally: Tally,
): AsyncGenerator<SourceDocument> {
  const count = tally.count.bind(tally);

  function documentOf(page: Page, wiki: RenderSettings): SourceDocument | string {
    const { id, title } = page;
    if ((page.namespace ?? wiki.namespaces.ofTitle(title)) !== ARTICLE_NAMESPACE) return 'not-an-article';
    if (page.isRedirect || REDIRECT.test(page.text)) return 'redirect';
    if (page.model !== 'wikitext') return 'not-wikitext';
    const text = settings.templates === 'drop' ? dropTemplates(page.text) : renderTemplates(page.text, wiki);
    return text === '' ? 'no-prose' : { id, url: urlOf(site, title), text, title };
  }

  let wiki: RenderSettings | undefined;
  for await (const page of pages) {
    wiki ??= {
      namespaces: new Namespaces(site.namespaces),
      findRule: templatesOf(languageOf(site, settings), settings['template-table']),
      count,
    };
    try {
      const document = documentOf(page, wiki);
      if (typeof document === 'string') tally.drop(document, { id: page.id, url: urlOf(site, page.title) });
      else yield document;
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      tally.skip(new Damage(`page "${page.title}": ${error.message}`));
    }
  }
}
