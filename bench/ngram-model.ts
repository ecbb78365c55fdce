import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount } from '../lib/messages/units.js';
import { affinage, measureRun } from './support/measure.js';

// Trains an n-gram model on the French of a crawl, then says how soon it is ready, and what a second worker adds.
// node --import tsx bench/ngram-model.ts DATA

const data = resolve(process.argv[2]);
const folder = mkdtempSync(join(tmpdir(), 'affinage-ngram-'));
const pipeline = [join(folder, 'pipeline.json'), '--artifacts', join(folder, 'artifacts')];
const tokenizer = `${data}/models/camembert-tokenizer/tokenizer.json`;
const stages = {
  crawl: { use: 'crawl-sample', files: `${data}/crawl/*.warc.wet.gz` },
  french: { use: 'language-filter', from: 'crawl', model: `${data}/models/lid.176.ftz` },
  model: { use: 'train-ngram', from: 'french', tokenizer },
  few: { use: 'sample', from: 'french', size: '200kB' },
  // A model of next to nothing, to tell what the workers take by themselves.
  least: { use: 'train-ngram', from: 'few', tokenizer },
  scored: { use: 'perplexity-filter', matrix: { by: ['model', 'least'] }, from: 'few', model: `\${by}` },
};

try {
  writeFileSync(pipeline[0], JSON.stringify({ stages }));
  measureRun(...pipeline, 'model', 'least');
  const orders = affinage('cat', ...pipeline, 'model')
    .trim()
    .split('\n');
  const { size } = statSync(join(affinage('path', ...pipeline, 'model').trim(), 'model.ngrams'));
  console.log(`${formatCount(sum(orders, (line) => JSON.parse(line).ngrams))} n-grams in ${formatBytes(size)}`);
  for (const workers of ['1', '2']) {
    const [large, least] = ['model', 'least'].map((by) =>
      measureRun(...pipeline, `scored/${by}`, '--force', '--workers', workers),
    );
    const more = `${(large.wallSeconds - least.wallSeconds).toFixed(2)} s and ${formatBytes(large.peakBytes - least.peakBytes)}`;
    console.log(
      `--workers ${workers}: ${large.wallSeconds.toFixed(2)} s and ${formatBytes(large.peakBytes)}, of which the model takes ${more}`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
