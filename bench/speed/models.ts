import { join } from 'node:path';
import type { RUNTIMES } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment } from '../../lib/model/runtimes/start.js';
import { ROOT } from '../../tests/support/project.js';
import { data, frenchStages, peerProgram } from '../conformance/harness.js';
import { type Run, timeProgram } from './harness.js';
import { CAMEMBERT_TOKENIZER } from './inputs.js';
import { TimedPipeline } from './pipelines.js';

/** What the model rows share: untrained models that both sides load, and real text to give them. */

export const MODEL_CORES = 2;
export const RUNTIME_NAMES = { tensorflow: 'TensorFlow', pytorch: 'PyTorch' };

const MODERNBERT = { architecture: 'modernbert', size: 'small' };

export type RuntimeName = (typeof RUNTIMES)[number];

function modelStages(name: string, tokenizer: string, design: object = { size: name }, length = 128): object {
  return {
    [`${name}-tokens`]: { use: 'tokenize', from: 'part', tokenizer },
    [`${name}-packed`]: { use: 'pack', from: `${name}-tokens`, length, fill: 'words', validation: 0 },
    [`${name}-masked`]: { use: 'mask', from: `${name}-packed` },
    [`${name}-shards`]: { use: 'shard', from: `${name}-masked` },
    [name]: { use: 'train', from: `${name}-shards`, ...design, steps: 0 },
  };
}

export function models(...stages: string[]): TimedPipeline {
  const all = {
    ...frenchStages(),
    part: { use: 'sample', from: 'unique', size: '2MB' },
    vocab: { use: 'train-tokenizer', from: 'unique', pieces: 8000 },
    ...modelStages('small', 'vocab'),
    ...modelStages('base', CAMEMBERT_TOKENIZER),
    ...modelStages('modernbert', 'vocab', MODERNBERT),
    ...modelStages('modernbert-long', 'vocab', MODERNBERT, 2048),
    classifier: { use: 'pretrained', hub: 'cross-encoder/ms-marco-MiniLM-L6-v2' },
    few: { use: 'sample', from: 'unique', size: '800kB' },
    // A model reads no more tokens than it was trained on, and the peers do not cut Sequoia's longest sentences.
    'long-packed': { use: 'pack', from: 'small-tokens', length: 512, validation: 0 },
    'long-masked': { use: 'mask', from: 'long-packed' },
    'long-shards': { use: 'shard', from: 'long-masked' },
    long: { use: 'train', from: 'long-shards', size: 'small', steps: 0 },
    sequoia: { use: 'dataset', train: data('ud/sequoia/*train.conllu'), dev: data('ud/sequoia/*dev.conllu') },
  };
  return new TimedPipeline('models', all, true).prepare(...stages);
}

/** The program ours/NAME.js, on a runtime. Our PyTorch is the peer's own. */
export async function timeModel(cores: number, runtime: RuntimeName, name: string, job: object): Promise<Run> {
  process.env.AFFINAGE_PYTHON = peerProgram('python');
  const variables = Object.entries(await runtimeEnvironment(console.error, { runtime })).map((entry) =>
    entry.join('='),
  );
  const program = join(ROOT, `bench/speed/ours/${name}.js`);
  return timeProgram(cores, ['env', ...variables, process.execPath, program], { ...job, runtime });
}
