import { existsSync, renameSync } from 'node:fs';
import { data, frenchStages } from '../../conformance/harness.js';
import { CrawlWriter, readPages } from '../../support/generated-crawl.js';
import { emptyFolder, type Row, type Run, workPath } from '../harness.js';
import { CAMEMBERT_TOKENIZER } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** OSCAR's stages, then tokens, on a generated crawl that takes one worker about a minute. */

export const position = 8;

const FILES = 64;
const FILE_BYTES = 16_000_000;

export default async function* rows(): AsyncIterable<Row> {
  const folder = workPath('long-crawl');
  if (!existsSync(folder)) {
    const draft = emptyFolder('long-crawl-draft');
    new CrawlWriter(await readPages(data('crawl'))).write(draft, FILES, FILE_BYTES);
    renameSync(draft, folder);
  }
  const pipeline = new TimedPipeline('workers', {
    ...frenchStages(),
    crawl: { use: 'crawl-sample', files: `${folder}/*.wet` },
    tokens: { use: 'tokenize', from: 'unique', tokenizer: CAMEMBERT_TOKENIZER },
  });
  function run(cores: number): Run {
    const { report, ...usage } = pipeline.time(cores, 'tokens');
    return { ...usage, work: { documents: report.rows, tasks: report.ran } };
  }
  yield {
    name: 'Two workers, on 1 GB',
    peer: 'one worker on one core',
    target: 1.8,
    cores: 2,
    ours: run,
    theirs: () => run(1),
  };
}
