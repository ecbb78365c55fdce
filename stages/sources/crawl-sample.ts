import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { readWet } from '../../lib/formats/wet.js';
import { documents } from '../../schemas/corpus.js';
import { type CrawlParams, crawlSource } from './crawls.js';
import { contentOf, emitDocuments, type OnError } from './documents.js';

async function read(source: Source, task: Task<OnError>): Promise<void> {
  await emitDocuments(source, task, (tally) => readWet(contentOf(source, task), tally));
}

export default defineStage<CrawlParams>({
  name: 'crawl-sample',
  version: 1,
  summary: 'Reads the pages of WET files: your own, or a seeded draw from Common Crawl.',
  output: 'documents',
  columns: () => documents.fields,
  ...crawlSource('WET', read),
});
