import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sum } from '../../../dist/lib/algorithms/collections.js';
import { fineTune } from '../../../dist/lib/model/downstream/fine-tuning.js';
import { modelFiles } from './model-files.js';
import { withRuntime } from './runtime.js';
import { job, timeSection } from './section.js';

const folder = mkdtempSync(join(tmpdir(), 'affinage-bench-'));
const ignore = () => {};
const host = {
  signal: new AbortController().signal,
  workFolder: () => folder,
  metrics() {},
  note: ignore,
  warn: ignore,
  progress: ignore,
};
const settings = {
  task: 'upos',
  epochs: 1,
  batch: job.batch,
  'learning-rate': job.rate,
  schedule: 'constant',
  'max-tokens': 1024,
  seed: 1,
};

async function tune(runtime) {
  const { gold, predicted } = await fineTune(runtime, modelFiles, job.sentences, settings, host);
  const right = gold.map(({ upos }, at) => upos.filter((tag, word) => tag === predicted[at].upos[word]));
  return { words: sum(gold, ({ words }) => words.length), rightTags: right.flat().length };
}

await withRuntime((runtime) => timeSection(() => tune(runtime)));
rmSync(folder, { recursive: true });
