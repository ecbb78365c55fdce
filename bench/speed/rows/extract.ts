import { sum } from '../../../lib/algorithms/collections.js';
import { data } from '../../conformance/harness.js';
import { emptyFolder, type Row, timeNode, timePython } from '../harness.js';
import { TimedPipeline } from '../pipelines.js';

/**
 * Main-text extraction, with no page read twice. There are only 500 pages, so starting Node and compiling the extractor
 * are about half of our time in the first row. The second leaves both sides' start out, as a crawl would.
 */

export const position = 3;

/** The two extractors do not choose quite the same text. */
const tolerance = { bytes: 0.15 };

export default async function* rows(): AsyncIterable<Row> {
  const stages = { pages: { use: 'warc', files: data('html/*.warc.gz') }, text: { use: 'extract', from: 'pages' } };
  const pipeline = new TimedPipeline('extract', stages).prepare('pages');
  const shards = pipeline.path('pages');
  yield {
    name: '`extract`, whole stage from a cold start',
    peer: 'trafilatura',
    target: 6,
    ours(cores) {
      const { report, ...usage } = pipeline.time(cores, 'text');
      const pages = report.rows + sum(Object.values(report.dropped), Number);
      return { ...usage, work: { pages, bytes: sum(pipeline.texts('text'), Buffer.byteLength) } };
    },
    theirs: (cores) => timePython(cores, 'trafilatura_extract', { shards, folder: emptyFolder('peer') }),
    tolerance,
  };
  yield {
    name: '`extract`, the method on half of the pages, after the other half',
    peer: 'trafilatura',
    target: 6,
    ours: (cores) => timeNode(cores, 'extract', { shards }),
    theirs: (cores) => timePython(cores, 'trafilatura_extract', { shards }),
    tolerance,
  };
}
