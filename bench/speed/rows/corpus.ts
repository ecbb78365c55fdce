import { readFileSync, writeFileSync } from 'node:fs';
import { data, frenchStages } from '../../conformance/harness.js';
import { emptyFolder, median, REPEATS, type Row, timeCommand, timePython, workPath } from '../harness.js';
import { CAMEMBERT_TOKENIZER, LANGUAGE_MODEL } from '../inputs.js';
import { TimedPipeline } from '../pipelines.js';

/** By whole documents, since datatrove has no block that filters lines by language. */

export const position = 1;

const THRESHOLD = 0.65;

/** datatrove would cut each document at the length that the file asks for, and add special tokens. */
function plainTokenizer(): string {
  const described = JSON.parse(readFileSync(CAMEMBERT_TOKENIZER, 'utf8'));
  const path = workPath('plain-tokenizer.json');
  writeFileSync(path, JSON.stringify({ ...described, truncation: null, padding: null, post_processor: null }));
  return path;
}

function gunzipSeconds(): number {
  const command = ['sh', '-c', 'gzip --test "$0"/*.warc.wet.gz', data('crawl')];
  const seconds = Array.from({ length: REPEATS }, () => timeCommand(1, command).wallSeconds);
  return median(seconds, Number);
}

export default async function* rows(): AsyncIterable<Row> {
  const settings = { model: LANGUAGE_MODEL, threshold: THRESHOLD };
  const tokenizer = plainTokenizer();
  const pipeline = new TimedPipeline('whole-run', {
    crawl: frenchStages().crawl,
    french: { use: 'language-filter', from: 'crawl', language: 'fr', level: 'document', ...settings },
    unique: { use: 'dedup', from: 'french', unit: 'document' },
    tokens: { use: 'tokenize', from: 'unique', tokenizer },
    counts: { use: 'stats', from: 'tokens' },
  });
  yield {
    name: 'WET → language → dedup → tokens, whole run',
    peer: 'datatrove',
    target: 10,
    ours(cores) {
      const { report, ...usage } = pipeline.time(cores, 'tokens');
      const [{ tokens }] = pipeline.following('counts').rows<{ tokens: number }>('counts');
      return { ...usage, work: { documents: report.rows, tokens } };
    },
    theirs: (cores) =>
      timePython(cores, 'datatrove_corpus', {
        ...settings,
        tokenizer,
        crawl: data('crawl'),
        folder: emptyFolder('peer'),
      }),
    // We join a document's lines as CCNet does and datatrove as words, so a few fall on the other side of the threshold.
    tolerance: { documents: 0.01, tokens: 0.01 },
    remark: (ours) => `${(ours.wallSeconds / gunzipSeconds()).toFixed(1)} times the time to gunzip the input`,
  };
}
