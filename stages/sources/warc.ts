import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { DROP_REASONS, readPages } from '../../lib/formats/warc/pages.js';
import { pages } from '../../schemas/corpus.js';
import { type CrawlParams, crawlSource } from './crawls.js';
import { contentOf, emitDocuments, type OnError } from './documents.js';

async function read(source: Source, task: Task<OnError>): Promise<void> {
  await emitDocuments(source, task, (tally) => readPages(contentOf(source, task), tally), pages);
}

export default defineStage<CrawlParams>({
  name: 'warc',
  version: 1,
  summary: 'Reads the HTML pages of WARC files: your own, or a seeded draw from Common Crawl.',
  output: 'pages',
  columns: () => pages.fields,
  reasons: DROP_REASONS,
  ...crawlSource('WARC', read),
});
