import { z } from 'zod';
import { seed, sources } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { crawlUrl, drawPaths, readWetList, wetListUrl } from '../../lib/formats/common-crawl.js';
import { readWet } from '../../lib/formats/wet.js';
import { COMMON_CRAWL } from '../../lib/io/services.js';
import { UsageError } from '../../lib/messages/errors.js';
import { documents } from '../../schemas/corpus.js';
import { contentOf, emitDocuments, type OnError, onError } from './documents.js';

const params = z
  .strictObject({
    files: sources().optional().describe('WET files, plain or compressed.'),
    crawl: z
      .string()
      .regex(/^[\w-]+$/, 'expected the name of a crawl, such as CC-MAIN-2018-47')
      .optional()
      .describe('A crawl of Common Crawl to draw files from, such as CC-MAIN-2018-47, in place of `files`.'),
    count: z
      .union([z.int().min(1), z.literal('all')], { error: 'expected a number of files, or "all"' })
      .default(1)
      .describe("How many of the crawl's files to draw, or `all`. A larger count extends a smaller one."),
    seed: seed(),
    'base-url': z
      .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
      .default('https://data.commoncrawl.org')
      .describe('Where the folder `crawl-data` is served: Common Crawl, or a mirror.'),
    'on-error': onError(),
  })
  .refine(({ files, crawl }) => (files === undefined) !== (crawl === undefined), 'give either "files" or "crawl"');

type Params = z.infer<typeof params>;

async function read(source: Source, task: Task<OnError>): Promise<void> {
  await emitDocuments(source, task, (tally) => readWet(contentOf(source, task), tally));
}

async function drawFiles(flow: Flow<Params>, crawl: string): Promise<Source[]> {
  const { count, seed, 'base-url': baseUrl } = flow.params;
  const paths = await readWetList(await flow.file(wetListUrl(baseUrl, crawl)));
  const wanted = count === 'all' ? paths.length : count;
  if (wanted > paths.length) throw new UsageError(`count is ${count}, but ${crawl} has ${paths.length} WET files`);
  return drawPaths(paths, wanted, seed).map((path) => flow.remote(crawlUrl(baseUrl, path)));
}

export default defineStage({
  name: 'crawl-sample',
  version: 1,
  summary: 'Reads the pages of WET files: your own, or a seeded draw from Common Crawl.',
  params,
  output: 'documents',
  // A remote crawl is terabytes of text, of which the next filter keeps little.
  store: ({ files, crawl }) => crawl === undefined && !files?.some(({ size }) => size === undefined),
  isFixed: (url) => url.includes('/crawl-data/'),
  downloadsAtOnce: COMMON_CRAWL.downloadsAtOnce,
  columns: () => documents.fields,
  phases: { read },
  async flow(flow) {
    const { files = [], crawl, 'on-error': onError } = flow.params;
    const wetFiles = crawl === undefined ? files : await drawFiles(flow, crawl);
    const { shards } = await flow.source(read, wetFiles, { 'on-error': onError });
    return { shards };
  },
});
