import { join } from 'node:path';
import { tensorFlowEnvironment } from '../../lib/model/runtime/setup.js';
import { ROOT } from '../../tests/support/project.js';
import { data, frenchStages } from '../conformance/harness.js';
import { type Run, timeProgram } from './harness.js';
import { CAMEMBERT_TOKENIZER } from './inputs.js';
import { TimedPipeline } from './pipelines.js';

/** What the model rows share: untrained models that both sides load, and real text to give them. */

export const MODEL_CORES = 2;
export const SEQUENCE_LENGTH = 128;

function modelStages(size: string, tokenizer: string): object {
  return {
    [`${size}-tokens`]: { use: 'tokenize', from: 'part', tokenizer },
    [`${size}-packed`]: { use: 'pack', from: `${size}-tokens`, length: SEQUENCE_LENGTH, fill: 'words', validation: 0 },
    [`${size}-masked`]: { use: 'mask', from: `${size}-packed` },
    [`${size}-shards`]: { use: 'shard', from: `${size}-masked` },
    [size]: { use: 'train', from: `${size}-shards`, size, steps: 0 },
  };
}

export function models(...stages: string[]): TimedPipeline {
  const all = {
    ...frenchStages(),
    part: { use: 'sample', from: 'unique', size: '2MB' },
    vocab: { use: 'train-tokenizer', from: 'unique', pieces: 8000 },
    ...modelStages('small', 'vocab'),
    ...modelStages('base', CAMEMBERT_TOKENIZER),
    sequoia: { use: 'dataset', train: data('ud/sequoia/*train.conllu'), dev: data('ud/sequoia/*dev.conllu') },
  };
  return new TimedPipeline('models', all, true).prepare(...stages);
}

/** The program ours/NAME.js, in a process that can load TensorFlow. */
export async function timeTensorFlow(cores: number, name: string, job: unknown): Promise<Run> {
  const variables = Object.entries(await tensorFlowEnvironment(console.error)).map((entry) => entry.join('='));
  return timeProgram(cores, ['env', ...variables, process.execPath, join(ROOT, `bench/speed/ours/${name}.js`)], job);
}
