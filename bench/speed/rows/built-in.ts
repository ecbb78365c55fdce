import { data } from '../../conformance/harness.js';
import type { Row } from '../harness.js';
import { againstFirstRelease } from '../release.js';

/** The detector that needs no model, by line, on a quarter of the crawl. */

export const position = 2;

export default async function* rows(): AsyncIterable<Row> {
  const stages = {
    crawl: { use: 'crawl-sample', files: data('crawl/*[01].warc.wet.gz') },
    french: { use: 'language-filter', from: 'crawl', language: 'fr' },
  };
  yield {
    name: '`language-filter` with no `model`, whole stage',
    target: 5,
    ...againstFirstRelease(stages, { prepared: 'crawl', timed: 'french' }, (_, documents) => ({ documents })),
    // The first release dropped some plain text.
    tolerance: { documents: 0.03 },
  };
}
