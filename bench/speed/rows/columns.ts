import { statSync, writeFileSync } from 'node:fs';
import { frenchStages } from '../../conformance/harness.js';
import { type Row, type Side, workPath } from '../harness.js';
import { LANGUAGE_MODEL } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** What columns and languages cost, against the same pipeline without them. */

export const position = 12;

/** Columns like FineWeb-Edu's. */
function tenColumns(row: number): object {
  return {
    dump: `CC-MAIN-2024-${10 + (row % 40)}`,
    file_path: `s3://commoncrawl/crawl-data/segments/${row % 997}/warc/${row % 9973}.warc.gz`,
    date: new Date(1.7e12 + 1e6 * row).toISOString(),
    language: 'fr',
    language_score: 0.5 + (row % 499) / 1000,
    token_count: 100 + (row % 4000),
    score: (row % 4999) / 1000 + 0.0001,
    int_score: row % 5,
    is_edited: row % 3 === 0,
    tags: [`topic-${row % 50}`, `site-${row % 700}`],
  };
}

function sideOf(pipeline: TimedPipeline, stage: string): Side {
  return (cores) => {
    const { report, ...usage } = pipeline.time(cores, stage);
    return { ...usage, work: { 'French documents': report.counts.outputs?.fr ?? report.rows } };
  };
}

export default async function* rows(): AsyncIterable<Row> {
  const { crawl } = frenchStages();
  const pages = new TimedPipeline('columns-input', { crawl }).prepare('crawl').rows<object>('crawl');
  const [plain, wide] = [() => ({}), tenColumns].map((columnsOf, at) => {
    const files = workPath(`columns-${at}.jsonl`);
    writeFileSync(files, pages.map((page, row) => JSON.stringify({ ...page, ...columnsOf(row) })).join('\n'));
    const pipeline = new TimedPipeline(`columns-${at}`, {
      docs: { use: 'read', files },
      french: { use: 'language-filter', from: 'docs', language: 'fr', model: LANGUAGE_MODEL },
      unique: { use: 'dedup', from: 'french' },
    });
    return { side: sideOf(pipeline, 'unique'), bytes: statSync(files).size };
  });
  yield {
    name: 'read, language, dedup, with ten more columns',
    peer: 'the same without them',
    target: Number((plain.bytes / wide.bytes).toFixed(2)),
    ours: wide.side,
    theirs: plain.side,
  };

  const filter = { use: 'language-filter', from: 'crawl', level: 'document', model: LANGUAGE_MODEL };
  const languages = new TimedPipeline('all-languages', {
    crawl,
    french: { ...filter, language: 'fr' },
    full: { use: 'compact', from: 'french' },
    labelled: { ...filter, language: 'all' },
    sorted: { use: 'partition', from: 'labelled', by: 'language' },
  });
  yield {
    name: 'A crawl sorted into all its languages',
    peer: 'French alone, then compact',
    target: 0.67,
    ours: sideOf(languages, 'sorted'),
    theirs: sideOf(languages, 'full'),
  };
}
