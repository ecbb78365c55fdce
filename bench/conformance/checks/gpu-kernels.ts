import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Project, ROOT } from '../../../tests/support/project.js';
import { atLeast, data, peerProgram, type Row, same } from '../harness.js';
import { treebankFile } from '../tuned.js';

/** Looks up each node of every graph that we trace in the kernel registry of TensorFlow's CUDA build. It needs no GPU. */

const TENSORFLOW = 'tensorflow==2.19.1';

function everyModelStage(): Record<string, object> {
  const learn = { epochs: 1, batch: 4, clip: 1 };
  const tune = { ...learn, use: 'fine-tune', model: 'model', precision: 'bf16' };
  const treebank = treebankFile('dev');
  const [articles, pairs] = [data('ner/winer-fr/winer.jsonl.gz'), data('nli/xnli-fr/dev.tsv')];
  return {
    text: { use: 'read', files: 'text.txt' },
    tokens: { use: 'tokenize', from: 'text', tokenizer: data('models/camembert-tokenizer/tokenizer.json') },
    packed: { use: 'pack', from: 'tokens', length: 16, validation: 0 },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
    model: { use: 'train', from: 'shards', size: 'tiny', steps: 1, batch: 2, dropout: 0.1, precision: 'bf16' },
    long: { use: 'pack', from: 'tokens', length: 96, validation: 0 },
    'long-masked': { use: 'mask', from: 'long' },
    'long-shards': { use: 'shard', from: 'long-masked' },
    modern: { use: 'train', from: 'long-shards', architecture: 'modernbert', size: 'tiny', steps: 1, batch: 2 },
    embedded: { use: 'embed', from: 'text', model: 'modern' },
    treebank: { use: 'dataset', train: treebankFile('train'), dev: treebank, limit: 4 },
    entities: { use: 'dataset', format: 'spans', files: articles, split: { train: 2016, dev: 2017 }, limit: 4 },
    pairs: { use: 'dataset', format: 'nli', train: data('nli/xnli-fr/train.jsonl'), dev: pairs, limit: 4 },
    tagger: { ...tune, from: 'treebank', task: 'upos', precision: 'fp32' },
    parser: { ...tune, from: 'treebank', task: 'parse' },
    judge: { ...tune, from: 'pairs', task: 'nli' },
    words: { use: 'embed', from: 'treebank', model: 'model' },
    names: { use: 'embed', from: 'entities', model: 'model' },
    'frozen-parser': { ...learn, use: 'train-head', from: 'words', task: 'parse', hidden: 16 },
    'frozen-finder': { ...learn, use: 'train-head', from: 'names', task: 'ner', hidden: 16 },
  };
}

export default async function* check(): AsyncIterable<Row> {
  const project = new Project(everyModelStage(), { 'text.txt': 'Le camembert est un fromage de Normandie.' });
  const folder = project.at('graphs');
  mkdirSync(folder);
  project.env = { KEPT_GRAPHS: folder, NODE_OPTIONS: `--import=${new URL('../keep-graphs.js', import.meta.url)}` };
  await project.run();
  // In an environment of its own, since it pins other versions than the rest of the peers.
  const isolated = ['run', '--quiet', '--system-certs', '--no-project', '--with', TENSORFLOW, 'python', '-I'];
  const script = join(ROOT, 'bench/conformance/peers/gpu_kernels.py');
  const output = execFileSync(peerProgram('uv'), [...isolated, script, folder], { encoding: 'utf8', stdio: 'pipe' });
  const { kinds, missing }: { kinds: number; missing: string[] } = JSON.parse(output);
  yield atLeast('GPU: operations traced, by name and types', kinds, 1);
  yield same('GPU: those with no kernel in TensorFlow', missing, []);
}
