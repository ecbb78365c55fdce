import { readFileSync } from 'node:fs';
import { sum } from '../../../lib/algorithms/collections.js';
import { textIds } from '../../../lib/model/documents/text-ids.js';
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
} from '../harness.js';
import { treebankFile } from '../tuned.js';

/** ModernBERT and BERT against transformers, and models over documents against it and sentence-transformers. */

const TOLERANCE = 1e-4;
const MODERNBERT = 'answerdotai/ModernBERT-base';
const PUBLISHED = [
  { hub: 'google-bert/bert-base-multilingual-cased', length: 300, tolerance: TOLERANCE },
  { hub: MODERNBERT, length: 300, tolerance: TOLERANCE },
  // TensorFlow attends in blocks only in so long a text. On a few values, transformers' own rounding is above 1e-4.
  { hub: MODERNBERT, length: 600, tolerance: 1e-3 },
];
const EMBEDDER = 'sentence-transformers/all-MiniLM-L6-v2';
const CLASSIFIERS = ['nlptown/bert-base-multilingual-uncased-sentiment', 'cross-encoder/ms-marco-MiniLM-L6-v2'];
const OLDER_MODELS = [
  { type: 'camembert', isZip: false },
  { type: 'xlm-roberta', hub: 'FacebookAI/xlm-roberta-base', files: ['sentencepiece.bpe.model'], isZip: true },
  { type: 'roberta', hub: 'FacebookAI/roberta-base', files: ['vocab.json', 'merges.txt'], isZip: true },
  {
    type: 'bert',
    hub: 'google-bert/bert-base-multilingual-cased',
    files: ['vocab.txt', 'tokenizer_config.json'],
    isZip: true,
  },
];

const sentences = readFileSync(treebankFile('dev'), 'utf8').match(/(?<=^# text = ).*/gm) ?? [];
const LONG_TEXT = sentences.join(' ');
const SHORT_TEXTS = [
  ...sentences.slice(0, 12),
  'Ça va ?',
  'Это ужасно!',
  '这家餐厅非常好。',
  'Great 👍\nwould buy again',
];
const TEXTS = [...SHORT_TEXTS, sentences.slice(20, 29).join('\n'), LONG_TEXT];
const DOCUMENTS = { use: 'read', files: 'texts.jsonl' };

interface States {
  missing: string[];
  ids: number[];
  layers: number[][];
  rounding: number;
}

async function* hiddenStates(label: string, model: string, length: number, tolerance = TOLERANCE): AsyncIterable<Row> {
  const peer = python<States>('encoders', { output: 'states', model, text: LONG_TEXT, length });
  const files = modelFilesIn(await project.path('model'));
  const { ids } = textIds(await loadTokenizer(files[TOKENIZER_FILE]), LONG_TEXT, length);
  yield same(`${label}: missing weights, and ${ids.length} ids`, [peer.missing, ids], [[], peer.ids]);
  const module = new URL('../model-outputs.ts', import.meta.url);
  for (const runtime of RUNTIMES) {
    const layers = await callWithRuntime<number[][]>(module, 'states', [files, ids], { runtime }, console.error);
    const gaps = peer.layers.map((theirs, layer) => largestGap(layers[layer], theirs));
    const own = `its own rounding is ${peer.rounding.toExponential(1)}`;
    yield atMost(`${label}: last hidden state on ${runtime} (${own})`, gaps[gaps.length - 1], tolerance);
    // Between its norms ModernBERT has values of tens of thousands, which float32 cannot hold to 1e-4.
    const sizes = peer.layers.map((values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 1));
    const relative = Math.max(...gaps.map((gap, layer) => gap / sizes[layer]));
    yield atMost(`${label}: every layer on ${runtime}, over its largest value`, relative, TOLERANCE);
  }
}

async function* scores(label: string, model: string, stages: object): AsyncIterable<Row> {
  const peer = python<{ missing: string[]; labels: string[]; scores: number[][] }>('encoders', {
    output: 'logits',
    model,
    texts: TEXTS,
  });
  yield same(`${label}: missing weights`, peer.missing, []);
  const wanted = peer.labels.length > 1 ? peer.labels.at(-1) : undefined;
  for (const runtime of RUNTIMES) {
    const scored = { use: 'classify', from: 'documents', model: 'model', label: wanted, runtime };
    await pipeline({ ...stages, documents: DOCUMENTS, scored });
    const ours = (await project.cat('scored')).map(({ score }) => score);
    const theirs = peer.scores.map((row) => row[row.length - 1]);
    yield atMost(`${label}: classify on ${runtime}`, largestGap(ours, theirs), TOLERANCE);
  }
}

async function* trainedHere(): AsyncIterable<Row> {
  const stages = {
    ...frenchStages(),
    sample: { use: 'sample', from: 'unique', size: '1MB' },
    vocabulary: { use: 'train-tokenizer', from: 'sample', pieces: 2000 },
    tokens: { use: 'tokenize', from: 'sample', tokenizer: 'vocabulary' },
    packed: { use: 'pack', from: 'tokens', length: 200 },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
  };
  const base = { use: 'train', from: 'shards', architecture: 'modernbert', size: 'small', steps: 50, batch: 2 };
  await pipeline({ ...stages, model: base });
  yield* hiddenStates('ModernBERT trained here', await project.path('model'), 200);
  const rows = sentences.map((text, at) => JSON.stringify({ text, label: text.length > 120 ? 'long' : `s${at % 2}` }));
  project.write('labelled.jsonl', rows.join('\n'));
  const tuned = {
    ...stages,
    base,
    labelled: { use: 'dataset', format: 'labels', train: 'labelled.jsonl', dev: 'dev.jsonl' },
    model: { use: 'fine-tune', from: 'labelled', model: 'base', task: 'classify', epochs: 3 },
  };
  project.write(
    'dev.jsonl',
    SHORT_TEXTS.slice(-4)
      .map((text) => JSON.stringify({ text, label: 's0' }))
      .join('\n'),
  );
  await pipeline(tuned);
  yield* scores('ModernBERT tuned here', await project.path('model'), tuned);
}

async function* embeddings(): AsyncIterable<Row> {
  const theirs = python<number[][]>('encoders', { output: 'vectors', model: EMBEDDER, texts: TEXTS });
  for (const runtime of RUNTIMES) {
    const vectors = { use: 'embed', from: 'documents', model: 'model', runtime };
    await pipeline({ model: { use: 'pretrained', hub: EMBEDDER }, documents: DOCUMENTS, vectors });
    const ours = (await project.cat('vectors')).flatMap(({ embedding }: { embedding: number[] }) => {
      const norm = Math.sqrt(sum(embedding, (value) => value ** 2));
      return embedding.map((value) => value / norm);
    });
    yield atMost(`${EMBEDDER}: embed on ${runtime}, normalised`, largestGap(ours, theirs.flat()), TOLERANCE);
  }
}

async function* olderModels(): AsyncIterable<Row> {
  const tokenizer = data('models/camembert-tokenizer/tokenizer.json');
  for (const older of OLDER_MODELS) {
    const folder = project.at(`older-${older.type}`);
    const theirs = python<number[]>('older_models', { ...older, tokenizer, folder, texts: SHORT_TEXTS });
    const scored = { use: 'classify', from: 'documents', model: 'model', label: 'LABEL_1' };
    await pipeline({ model: { use: 'pretrained', path: folder }, documents: DOCUMENTS, scored });
    const ours = (await project.cat('scored')).map(({ score }) => score).slice(0, SHORT_TEXTS.length);
    const files = older.files?.[0] ?? 'sentencepiece.bpe.model';
    yield atMost(`${older.type} from pytorch_model.bin and ${files}: classify`, largestGap(ours, theirs), TOLERANCE);
  }
}

export default async function* check(): AsyncIterable<Row> {
  process.env.AFFINAGE_PYTHON = peerProgram('python');
  project.write('texts.jsonl', TEXTS.map((text) => JSON.stringify({ text })).join('\n'));
  yield* trainedHere();
  yield* olderModels();
  yield* embeddings();
  for (const hub of CLASSIFIERS) yield* scores(hub, hub, { model: { use: 'pretrained', hub } });
  for (const { hub, length, tolerance } of PUBLISHED) {
    await pipeline({ model: { use: 'pretrained', hub } });
    yield* hiddenStates(`${hub}, ${length} tokens`, hub, length, tolerance);
  }
}
