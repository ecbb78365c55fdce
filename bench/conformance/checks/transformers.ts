import { readFileSync } from 'node:fs';
import { TOKENIZER_FILE } from '../../../lib/model/folder.js';
import { RUNTIMES } from '../../../lib/model/runtimes/options.js';
import { callWithRuntime } from '../../../lib/model/runtimes/start.js';
import { loadTokenizer } from '../../../lib/text/tokenizer/index.js';
import {
  atMost,
  data,
  frenchStages,
  largestGap,
  modelFilesIn,
  peerProgram,
  pipeline,
  project,
  python,
  type Row,
  same,
  skipped,
} from '../harness.js';

const CAMEMBERT = 'almanach/camembert-base';
const PUBLISHED = [CAMEMBERT, 'FacebookAI/xlm-roberta-base'];
const [BEFORE, AFTER] = ["J'aime le camembert, affiné 21 jours en", ' près de Vimoutiers !'];
const TEXT = `${BEFORE}<mask>${AFTER}`;

interface Peer {
  name: string;
  faults: string[];
  readsLongest: boolean;
  ids: number[];
  logits: number[];
  states: number[];
  vectors: number[];
  guesses: number[];
}

async function fillMask(text: string): Promise<number[]> {
  const lines = await project.succeed('fill-mask', 'pipeline.yaml', 'model', text);
  return lines
    .trim()
    .split('\n')
    .map((line) => Number.parseFloat(line));
}

/** Compares the pipeline's `model` and `vectors` with what transformers gave. */
async function* compare(label: string, peer: Peer, tolerance: number): AsyncIterable<Row> {
  const files = modelFilesIn(await project.path('model'));
  const tokenizer = await loadTokenizer(files[TOKENIZER_FILE]);
  const { bos, eos, mask } = tokenizer.vocabulary;
  const ids = [bos, ...tokenizer.encode(BEFORE), mask, ...tokenizer.encode(AFTER), eos];
  yield same(`${label}: ids`, ids, peer.ids);
  const module = new URL('../model-outputs.ts', import.meta.url);
  for (const output of ['states', 'logits'] as const) {
    if (peer[output].length === 0) continue;
    process.env.AFFINAGE_PYTHON = peerProgram('python');
    for (const runtime of RUNTIMES) {
      const ours = await callWithRuntime<number[][]>(module, output, [files, ids], { runtime }, console.error);
      yield atMost(`${label}: ${output} on ${runtime}`, largestGap(ours.flat(), peer[output]), tolerance);
    }
  }
  const vectors = (await project.cat('vectors')).flatMap((row) => row.vectors.flat());
  yield atMost(`${label}: embed's vectors`, largestGap(vectors, peer.vectors), tolerance);
  yield atMost(`${label}: fill-mask's probabilities`, largestGap(await fillMask(TEXT), peer.guesses), 2e-4);
}

export default async function* check(): AsyncIterable<Row> {
  const embedding = {
    sentences: { use: 'dataset', dev: data('ud/sequoia/fr_sequoia-ud-dev.conllu'), limit: 12 },
    vectors: { use: 'embed', from: 'sentences', model: 'model' },
  };
  await pipeline({
    ...frenchStages(),
    sample: { use: 'sample', from: 'unique', size: '1MB' },
    vocabulary: { use: 'train-tokenizer', from: 'sample', pieces: 2000 },
    tokens: { use: 'tokenize', from: 'sample', tokenizer: 'vocabulary' },
    packed: { use: 'pack', from: 'tokens' },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
    model: { use: 'train', from: 'shards', size: 'tiny', steps: 50, batch: 2 },
    ...embedding,
  });
  const job = { text: TEXT, sentences: (await project.cat('sentences')).map(({ words }) => words) };
  const trained = python<Peer>('transformers', { ...job, models: [await project.path('model')], logits: true });
  yield same('trained here: missing or unexpected weights', trained.faults, []);
  yield same('trained here: reads 512 tokens with the top id', trained.readsLongest, true);
  yield* compare('trained here', trained, 1e-4);

  // transformers goes first, and `pretrained` then finds the files in its cache.
  const published = python<Peer>('transformers', { ...job, models: PUBLISHED, logits: false });
  await pipeline({ model: { use: 'pretrained', hub: published.name }, ...embedding });
  yield* compare(published.name, published, 1e-3);

  const check = "CamemBERT's published guesses";
  if (published.name === CAMEMBERT) {
    const outputs = JSON.parse(readFileSync(data('models/camembert-published-outputs.json'), 'utf8'));
    const { text, top5 }: { text: string; top5: [string, number, number][] } = outputs['camembert-base'].fill_mask;
    yield atMost(
      check,
      largestGap(
        await fillMask(text),
        top5.map(([, , probability]) => probability),
      ),
      1e-3,
    );
  } else {
    yield skipped(check, `${CAMEMBERT} could not be downloaded`);
  }
}
