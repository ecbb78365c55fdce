import { data } from '../../conformance/harness.js';
import { emptyFolder, type Row, timePython } from '../harness.js';
import { TimedPipeline } from '../pipelines.js';

/** Both sides read the same Parquet shards, of half of the crawl, and use 14 bands of 8 hashes over word 5-grams. */

export const position = 5;

export default async function* rows(): AsyncIterable<Row> {
  const pipeline = new TimedPipeline('near-dedup', {
    crawl: { use: 'crawl-sample', files: data('crawl/*[0-3].warc.wet.gz') },
    distinct: { use: 'near-dedup', from: 'crawl' },
  }).prepare('crawl');
  const shards = pipeline.path('crawl');
  yield {
    name: '`near-dedup`, whole stage',
    peer: "datatrove's MinHash",
    target: 15,
    ours(cores) {
      const { report, ...usage } = pipeline.time(cores, 'distinct');
      const removed = report.dropped['near-duplicate'];
      return { ...usage, work: { documents: report.rows + removed, removed } };
    },
    theirs: (cores) => timePython(cores, 'datatrove_minhash', { shards, folder: emptyFolder('peer') }),
    // Other hash functions decide the pairs near the threshold otherwise.
    tolerance: { removed: 0.15 },
    remark: (ours, theirs) => `removes ${ours.work.removed} documents against ${theirs.work.removed}`,
  };
}
