import { z } from 'zod';
import { seed, sources } from '../../engine/pipeline/params.js';
import type { Flow, SourcePhase, Stage } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { type CrawlFormat, crawlUrl, drawPaths, pathListUrl, readPathList } from '../../lib/formats/common-crawl.js';
import { COMMON_CRAWL, COMMON_CRAWL_URL } from '../../lib/io/services.js';
import { UsageError } from '../../lib/messages/errors.js';
import { isRemote } from '../../lib/messages/paths.js';
import { type OnError, onError } from './documents.js';

/** What `crawl-sample` and `warc` have in common: their parameters, and how they draw and download a crawl's files. */

export interface CrawlParams extends OnError {
  readonly files?: Source[];
  readonly crawl?: string;
  readonly count: number | 'all';
  readonly seed: number;
  readonly 'base-url': string;
}

function paramsFor(format: CrawlFormat): z.ZodType<CrawlParams> {
  return z
    .strictObject({
      files: sources().optional().describe(`${format} files, plain or compressed.`),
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
        .url({ protocol: /^(https?|s3)$/, error: 'expected an address that begins with http://, https:// or s3://' })
        .default(COMMON_CRAWL_URL)
        .describe(
          'Where the folder `crawl-data` is: at Common Crawl, in its bucket `s3://commoncrawl`, or at a mirror.',
        ),
      'on-error': onError(),
    })
    .refine(({ files, crawl }) => (files === undefined) !== (crawl === undefined), 'give either "files" or "crawl"');
}

async function drawFiles(flow: Flow<CrawlParams>, crawl: string, format: CrawlFormat): Promise<Source[]> {
  const { count, seed, 'base-url': baseUrl } = flow.params;
  const paths = await readPathList(await flow.file(pathListUrl(baseUrl, crawl, format)), format);
  const wanted = count === 'all' ? paths.length : count;
  if (wanted > paths.length)
    throw new UsageError(`count is ${count}, but ${crawl} has ${paths.length} ${format} files`);
  return drawPaths(paths, wanted, seed).map((path) => flow.remote(crawlUrl(baseUrl, path)));
}

/** The parts of a stage that runs `read` on each of a crawl's files. */
export function crawlSource(
  format: CrawlFormat,
  read: SourcePhase<OnError>,
): Pick<Stage<CrawlParams>, 'params' | 'store' | 'isFixed' | 'downloadsAtOnce' | 'phases' | 'flow'> {
  return {
    params: paramsFor(format),
    // A remote crawl is terabytes, of which the next stage keeps little.
    store: ({ files, crawl }) => crawl === undefined && !files?.some(({ location }) => isRemote(location)),
    isFixed: (url) => url.includes('/crawl-data/'),
    downloadsAtOnce: COMMON_CRAWL.downloadsAtOnce,
    phases: { read },
    async flow(flow) {
      const { files = [], crawl, 'on-error': onError } = flow.params;
      const chosen = crawl === undefined ? files : await drawFiles(flow, crawl, format);
      const { shards } = await flow.source(read, chosen, { 'on-error': onError });
      return { shards };
    },
  };
}
