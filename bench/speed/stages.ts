import { sum } from '../../lib/algorithms/collections.js';
import { formatBytes } from '../../lib/messages/units.js';
import { frenchStages } from '../conformance/harness.js';
import { median, REPEATS } from './harness.js';
import { CAMEMBERT_TOKENIZER, LANGUAGE_MODEL } from './inputs.js';
import { TimedPipeline } from './pipelines.js';

/** Each corpus stage alone, from a cold start, on one core. */

const MOST_REPEATS = 3;

const STAGES: Record<string, { use?: string; from?: string; [parameter: string]: unknown }> = {
  'crawl-sample': { ...frenchStages().crawl },
  'language-filter': { from: 'crawl-sample', model: LANGUAGE_MODEL },
  dedup: { from: 'language-filter' },
  'dedup-ccnet': { use: 'dedup', from: 'crawl-sample', keep: 'none', normalize: 'ccnet' },
  'near-dedup': { from: 'crawl-sample' },
  'quality-filter': { from: 'dedup' },
  compact: { from: 'dedup' },
  sample: { from: 'dedup', size: '15MB' },
  'train-tokenizer': { from: 'dedup', pieces: 32_000 },
  tokenize: { from: 'dedup', tokenizer: CAMEMBERT_TOKENIZER },
  stats: { from: 'tokenize' },
  pack: { from: 'tokenize' },
  mask: { from: 'pack' },
  shard: { from: 'mask' },
};
const TEXT_STAGES = ['crawl-sample', 'language-filter', 'dedup'];

export const STAGES_HEADER: string[] = ['Stage', 'Text', 'MB/s in its tasks', 'MB per CPU second', 'Peak memory'];

export function* timeStages(): Iterable<string[]> {
  const stages = Object.entries(STAGES).map(([name, stage]) => [name, { use: name, ...stage }]);
  const pipeline = new TimedPipeline('stages', Object.fromEntries(stages));
  const textBytes: Record<string, number> = {};
  for (const [name, { from = name }] of Object.entries(STAGES)) {
    const runs = Array.from({ length: Math.min(REPEATS, MOST_REPEATS) }, () => pipeline.time(1, name));
    pipeline.keep();
    // A stage of tokens is charged the text that they came from.
    textBytes[name] = TEXT_STAGES.includes(name) ? sum(pipeline.texts(name), Buffer.byteLength) : textBytes[from];
    const { report, cpuSeconds, peakBytes } = median(runs, (run) => run.cpuSeconds);
    const rates = [report.seconds, cpuSeconds].map((seconds) => (textBytes[from] / 1e6 / seconds).toFixed(1));
    yield [`\`${name}\``, formatBytes(textBytes[from]), ...rates, formatBytes(peakBytes)];
  }
}
