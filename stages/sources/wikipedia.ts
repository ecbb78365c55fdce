import { basename } from 'node:path';
import { Utf8 } from 'apache-arrow';
import { z } from 'zod';
import { byteSize, choice, sources } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import type { Site } from '../../lib/formats/mediawiki/dump.js';
import { exportAt, exportDate } from '../../lib/formats/mediawiki/exports.js';
import type { DumpParts } from '../../lib/formats/mediawiki/parts.js';
import { WIKIMEDIA } from '../../lib/io/services.js';
import { isUrl } from '../../lib/messages/paths.js';
import { schemaOf } from '../../schemas/fields.js';
import { contentOf, emitDocuments, onError } from './documents.js';
import { SourceFile } from './source-file.js';
import { exportFiles, keepNewest } from './wikipedia-exports.js';

const DUMPS_URL = 'https://dumps.wikimedia.org';

const articles = schemaOf({ id: new Utf8(), url: new Utf8(), text: new Utf8(), title: new Utf8() });

const params = z
  .strictObject({
    wiki: z
      .string()
      .regex(/^[a-z][\w-]*$/i, 'expected the name of a wiki, such as frwiki')
      .optional()
      .describe('The wiki whose monthly export to download from Wikimedia, such as frwiki.'),
    date: z
      .string()
      .refine((date) => exportDate(date) !== undefined, 'expected a month such as 2026-12, or "latest"')
      .optional()
      .describe('The month of that export, such as 2026-12. By default it is the newest complete one.'),
    'base-url': z
      .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
      .optional()
      .describe('A mirror of dumps.wikimedia.org, where the folder `other` is served.'),
    files: sources().optional().describe('MediaWiki XML dumps, plain or compressed, to read in place of the export.'),
    language: z
      .string()
      .regex(/^[a-z]{2,3}(?:-\w+)*$/i, "expected a language's code, such as fr")
      .optional()
      .describe('The language whose templates to render, for a dump that names none or the wrong one.'),
    templates: choice('render', 'drop')
      .default('render')
      .describe('Write out the templates that carry prose, or drop them all, as WikiExtractor does.'),
    'template-table': z
      .record(z.string(), z.string())
      .default({})
      .describe('More templates to render, each with a pattern such as "{1} {2}". They override the built-in ones.'),
    'part-size': byteSize()
      .prefault('32MB')
      .describe('How much of a multistream .bz2 dump one task reads. One at a URL is read whole.'),
    'on-error': onError(),
  })
  .refine(({ files, wiki }) => files !== undefined || wiki !== undefined, 'give "wiki" or "files"');

type Params = z.infer<typeof params>;
type Range = { start: number; end: number; site: Site };
/**
 * The language that a file's name implies. A name never enters a key, so the language is passed in the source's `part`,
 * which does.
 */
type Part = { namedLanguage?: string } & (Range | Record<never, never>);

async function cut(source: Source, task: Task<{ partBytes: number }>): Promise<void> {
  const { findDumpParts } = await import('../../lib/formats/mediawiki/parts.js');
  const file = SourceFile.of(source, task);
  task.summarise(await findDumpParts((range) => file.range(range), source.size ?? 0, task.params.partBytes));
}

async function read(
  source: Source,
  task: Task<Pick<Params, 'language' | 'templates' | 'template-table' | 'on-error'>>,
): Promise<void> {
  const { DumpReader } = await import('../../lib/formats/mediawiki/dump.js');
  const { articlesOf } = await import('../../lib/text/wikitext/articles.js');
  const part = (source.part ?? {}) as Part;
  const range = 'start' in part ? part : undefined;
  const reader = new DumpReader(range && { start: range.start, isLast: range.end === source.size });
  const pages = reader.pages(contentOf(source, task, range));
  const site = range?.site ?? reader.site;
  const settings = { ...task.params, namedLanguage: part.namedLanguage };
  await emitDocuments(source, task, (tally) => articlesOf(pages, site, settings, tally), articles);
}

async function partsOf(flow: Flow<Params>, dump: Source): Promise<Source[]> {
  const { size = 0, location } = dump;
  const folder = exportAt(dump.secret?.url ?? location);
  if (folder) return exportFiles(flow, folder);
  const partBytes = flow.params['part-size'];
  const namedLanguage = isUrl(location) ? undefined : /^([a-z]{2,3})wiki-/.exec(basename(location))?.[1];
  if (size <= partBytes || !/\.bz2$/i.test(location))
    return [namedLanguage ? { ...dump, part: { namedLanguage } } : dump];
  const { summaries } = await flow.source<{ partBytes: number }, DumpParts>(cut, [dump], { partBytes });
  const [{ site, starts }] = summaries;
  return starts.map((start, index) => ({
    ...dump,
    part: { start, end: starts[index + 1] ?? size, site, namedLanguage },
  }));
}

export default defineStage({
  name: 'wikipedia',
  version: 2,
  corrections: { 2: 'holes in sentences, French words in other languages, and markup left in the text' },
  summary: 'Reads the articles of a Wikipedia, or of any MediaWiki dump, as plain text.',
  params,
  output: 'documents',
  // An export's files never change. The flow makes its own request to find which export is the newest.
  isFixed: (url) => exportAt(url) !== undefined,
  downloadsAtOnce: WIKIMEDIA.downloadsAtOnce,
  columns: () => articles.fields,
  phases: { keepNewest, cut, read },
  async flow(flow) {
    const {
      files,
      wiki = '',
      date = 'latest',
      'base-url': baseUrl = DUMPS_URL,
      'part-size': _,
      ...settings
    } = flow.params;
    const parts = files
      ? await Promise.all(files.map((dump) => partsOf(flow, dump)))
      : await exportFiles(flow, { baseUrl, wiki, date });
    const { shards } = await flow.source(read, parts.flat(), settings);
    return { shards };
  },
});
