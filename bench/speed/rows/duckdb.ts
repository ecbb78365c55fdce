import { frenchStages } from '../../conformance/harness.js';
import { emptyFolder, type Row, timePython } from '../harness.js';
import { TimedPipeline } from '../pipelines.js';

/** What a user might write in SQL instead, from the crawl's shards to new ones, with the rows in the same order. */

export const position = 9;

const WORK = [
  {
    stage: { use: 'dedup', unit: 'document' },
    query: `select * exclude (place) from (select *, row_number() over () as place from documents)
      qualify row_number() over (partition by text order by place) = 1 order by place`,
  },
  {
    stage: { use: 'where', keep: "url.contains('news') || text.contains('Debian')" },
    query: "select * from documents where contains(url, 'news') or contains(text, 'Debian')",
  },
];

export default async function* rows(): AsyncIterable<Row> {
  for (const { stage, query } of WORK) {
    const stages = { crawl: frenchStages().crawl, kept: { ...stage, from: 'crawl' } };
    const pipeline = new TimedPipeline('duckdb', stages).prepare('crawl');
    const shards = pipeline.path('crawl');
    yield {
      name: `\`${stage.use}\`, whole stage`,
      peer: 'DuckDB',
      ours(cores) {
        const { report, ...usage } = pipeline.time(cores, 'kept');
        return { ...usage, work: { kept: report.rows } };
      },
      theirs: (cores) => timePython(cores, 'duckdb_query', { shards, query, folder: emptyFolder('peer') }),
    };
  }
}
