import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { sum } from '../../../lib/algorithms/collections.js';
import { atMost, data, frenchStages, pipeline, type Row, same } from '../harness.js';

/** The corpus stages against crawl/expected.json, which comes from an independent implementation in Python. */

const TOKEN_TOLERANCE_PERCENT = 0.02;

function describeTexts(texts: readonly string[]): object {
  const hash = createHash('sha256');
  for (const text of texts) hash.update(`${text}\n\n`);
  return {
    documents: texts.length,
    lines: sum(texts, (text) => text.split('\n').length),
    bytes: sum(texts, (text) => Buffer.byteLength(text)),
    sha256: hash.digest('hex'),
  };
}

export default async function* check(): AsyncIterable<Row> {
  const expected = JSON.parse(readFileSync(data('crawl/expected.json'), 'utf8'));
  const project = await pipeline({
    ...frenchStages(),
    unshared: { use: 'dedup', from: 'crawl', unit: 'line', keep: 'none', normalize: 'ccnet' },
    tokens: { use: 'tokenize', from: 'unique', tokenizer: data('models/camembert-tokenizer/tokenizer.json') },
    table1: { use: 'stats', from: 'tokens' },
  });
  for (const stage of ['crawl', 'filtered', 'unique', 'unshared']) {
    const { documents, lines, bytes, sha256 } = expected[stage];
    const ours = describeTexts((await project.cat(stage)).map(({ text }) => text));
    yield same(`expected.json: counts and hash of "${stage}"`, ours, { documents, lines, bytes, sha256 });
  }
  const [ours] = await project.cat('table1');
  const difference = 100 * Math.abs(ours.tokens / expected.unique.tokens - 1);
  yield atMost('expected.json: difference in tokens', difference, TOKEN_TOLERANCE_PERCENT, '%');
  const quantiles = ({ p5, p50, p95 }: Record<string, number>): number[] => [p5, p50, p95];
  yield same('expected.json: quantiles of tokens per document', quantiles(ours), quantiles(expected.unique));
}
