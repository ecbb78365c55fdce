import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import glob from 'fast-glob';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../../lib/algorithms/random.js';
import { openSafetensors, writeSafetensors } from '../../../lib/formats/safetensors.js';
import { CrawlServer } from '../../support/crawl-server.js';
import { BIN, Project } from '../../support/project.js';

const test = suite('train, pretrained, embed and fill-mask');

/** Each word gives away the others, so only a model that uses context gets below the unigram entropy. */
const SENTENCES = ['le chat boit du lait', 'une vache mange son foin', 'ce pain cuit au four', 'ma barque va sur mer'];
const random = new Random(1);
const textOf = () => Array.from({ length: 4 }, () => SENTENCES[random.below(4)]).join('\n');
const documents = Array.from({ length: 50 }, () => JSON.stringify({ text: textOf() })).join('\n');
const pieces = [...new Set(SENTENCES.join(' ').split(' '))].map((word) => `▁${word}`);
const specials = ['<s>', '<pad>', '</s>', '<unk>', '<mask>'];
const tokenizer = (vocabulary: string[]) =>
  JSON.stringify({
    added_tokens: specials.map((content, id) => ({ id, content, special: true })),
    normalizer: null,
    pre_tokenizer: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always', split: true },
    post_processor: null,
    decoder: { type: 'Metaspace', replacement: '▁', prepend_scheme: 'always', split: true },
    model: { type: 'Unigram', unk_id: 3, vocab: [...specials, ...vocabulary].map((piece) => [piece, -1]) },
  });

const STEPS = 120;
const corpus = {
  documents: { use: 'read', files: 'documents.jsonl' },
  tokens: { use: 'tokenize', from: 'documents', tokenizer: 'tokenizer.json' },
  packed: { use: 'pack', from: 'tokens', length: 8, validation: 0.2 },
  masked: { use: 'mask', from: 'packed' },
  shards: { use: 'shard', from: 'masked' },
};
const model = {
  use: 'train',
  from: 'shards',
  size: 'tiny',
  steps: STEPS,
  batch: 12,
  'micro-batch': 6,
  dropout: 0.1,
  keep: [0, 5],
};

const project = new Project(
  { ...corpus, model },
  { 'documents.jsonl': documents, 'tokenizer.json': tokenizer(pieces) },
);
// Other tests run beside these, and threads that wait for one another would waste the cores.
project.env = { TF_NUM_INTRAOP_THREADS: '1', TF_NUM_INTEROP_THREADS: '1', HF_HOME: project.at('hugging-face') };
let told: string;
let folder: string;
let log: { step: number; loss: number; validation_loss: number }[];

const weightsIn = (place: string) => readFileSync(join(place, 'model.safetensors'));
const tensorsIn = (place: string) => openSafetensors({ path: join(place, 'model.safetensors'), name: 'weights' });

test.before(async () => {
  const { status, stderr } = await project.affinage('run', 'pipeline.yaml');
  assert.is(status, 0, stderr);
  told = stderr;
  cpSync(await project.path('model'), project.at('trained'), { recursive: true, dereference: true });
  folder = project.at('trained');
  log = await project.cat('model');
});

test('training learns from context, and says its device', () => {
  const entropy = Number(/unigram entropy is ([\d.]+)/.exec(told)?.[1]);
  assert.ok(Math.abs(entropy - Math.log(pieces.length)) < 0.05, `entropy ${entropy}`);
  assert.equal(
    log.map(({ step }) => step),
    [12, 24, 36, 48, 60, 72, 84, 96, 108, STEPS],
  );
  assert.ok(log[9].validation_loss < entropy - 2, JSON.stringify(log));
  assert.match(told, /on the (CPU \(1 thread\)|GPU) with TensorFlow/);
});

test('fill-mask guesses each mask, and asks for one', async () => {
  const guesses = await project.succeed(
    'fill-mask',
    'pipeline.yaml',
    'model',
    'le <mask> boit du <mask>',
    '--top',
    '1',
  );
  assert.match(guesses, /^[01]\.\d{4}\tchat\tle chat boit du <mask>\n\n[01]\.\d{4}\tlait\tle <mask> boit du lait\n$/);
  const { status, stderr } = await project.affinage('fill-mask', 'pipeline.yaml', 'model', 'le chat');
  assert.is(status, 2);
  assert.match(stderr, 'no <mask>');
});

test('a missing folder for temporary files is named', async () => {
  const { env } = project;
  project.env = { ...env, TMPDIR: project.at('gone') };
  const { status, stderr } = await project.affinage('fill-mask', 'pipeline.yaml', 'model', 'le <mask>');
  project.env = env;
  assert.is(status, 1);
  assert.match(stderr, `${project.at('gone')}, does not exist. Set TMPDIR`);
});

/** Starts a run in a new store, and signals it once `isTime` says so. */
async function interrupt(signal: NodeJS.Signals, isTime: (told: string) => boolean) {
  rmSync(project.at('artifacts'), { recursive: true });
  const run = spawn(process.execPath, [BIN, 'run', 'pipeline.yaml'], {
    cwd: project.folder,
    env: { ...process.env, ...project.env },
  });
  const ended = once(run, 'close');
  let stderr = '';
  run.stderr.on('data', (text) => {
    stderr += text;
  });
  while (run.exitCode === null && !isTime(stderr)) await sleep(5);
  assert.ok(run.kill(signal), stderr);
  await ended;
}

const checkpoints = () =>
  glob.sync('artifacts/**/checkpoint-v*', { cwd: project.folder, onlyDirectories: true, dot: true });

async function assertResumes() {
  const { stderr } = await project.affinage('run', 'pipeline.yaml');
  assert.match(stderr, /resuming from the checkpoint of step [1-9]/);
  const resumed = await project.path('model');
  for (const part of ['', 'step-0', 'step-5']) {
    assert.ok(weightsIn(join(resumed, part)).equals(weightsIn(join(folder, part))), `the weights in "${part}" differ`);
  }
  assert.equal(await project.cat('model'), log);
  assert.equal(checkpoints(), []);
}

test('a run that is killed and resumed ends with the weights of an unbroken one', async () => {
  project.stages({ ...corpus, model: { ...model, 'checkpoint-seconds': 0.3 } });
  await interrupt('SIGKILL', (stderr) => stderr.includes('step 12:') && checkpoints().length > 0);
  project.stages({ ...corpus, model: { ...model, 'checkpoint-seconds': 60 } });
  await assertResumes();
});

test('SIGTERM writes a checkpoint although none is due', async () => {
  project.stages({ ...corpus, model: { ...model, 'checkpoint-seconds': 9999 } });
  await interrupt('SIGTERM', (stderr) => stderr.includes('step 12:'));
  await assertResumes();
});

test('steps: 0 gives the primed start', async () => {
  project.stages({ ...corpus, model: { ...model, steps: 0, keep: [] } });
  await project.run();
  const untrained = await project.path('model');
  assert.ok(weightsIn(untrained).equals(weightsIn(join(folder, 'step-0'))));
  const bias = tensorsIn(untrained).get('lm_head.bias')?.read() ?? [];
  assert.ok(Math.abs(bias[specials.length] + Math.log(pieces.length)) < 0.4 && bias[0] < -6, String(bias));
});

test('a loss that is not finite ends the run with the step and a hint', async () => {
  project.stages({ ...corpus, model: { ...model, 'learning-rate': 1e30, keep: [], 'checkpoint-seconds': 0 } });
  assert.match(await project.fail(1), /no longer finite at step \d+\. Try a lower learning-rate/);
  assert.is(checkpoints().length, 1);
});

test('train says when it has no data, or is wrongly set', async () => {
  const none = { use: 'quality-filter', from: 'documents', language: 'fr' };
  project.stages({ ...corpus, none, tokens: { ...corpus.tokens, from: 'none' }, model });
  assert.match(await project.fail(1), 'it has no data: the stages before it left no sequence');
  project.write('unknown.jsonl', '{"text": "zzz"}\n');
  project.stages({ ...corpus, documents: { use: 'read', files: 'unknown.jsonl' }, model });
  assert.match(await project.fail(1), /stage "tokens": .* becomes unknown tokens/);
  project.stages({ ...corpus, model: { ...model, from: 'masked' } });
  assert.match(await project.fail(2), 'put a shard stage before it');
  project.stages({ ...corpus, model: { ...model, keep: STEPS + 1 } });
  assert.match(await project.fail(2), 'no later than the last');
});

test('embed gives each word a vector, whatever is packed beside it and however long its sentence', async () => {
  const half = new Array(60).fill(SENTENCES[1]).join(' ');
  const texts = [SENTENCES[0], `${half} ${half}`, half, SENTENCES[2], SENTENCES[0]];
  project.write('dev.bio', texts.map((text) => `${text.replaceAll(' ', '\tO\n')}\tO\n`).join('\n'));
  const sentences = { use: 'dataset', format: 'bio', dev: 'dev.bio' };
  const embed = (name: string) => ({ use: 'embed', from: 'sentences', model: name });
  project.stages({ ...corpus, model, sentences, late: embed('model'), early: embed('model@5') });
  await project.run();
  const [rows, early] = await Promise.all([project.cat('late'), project.cat('early')]);
  assert.equal(
    rows.map(({ vectors }) => vectors.length),
    [5, 600, 300, 5, 5],
  );
  assert.is(rows[1].entities.length, 600);
  assert.is(rows[0].vectors[0].length, 128);
  const gap = (left: number[][], right: number[][]) =>
    Math.max(...left.map((vector, word) => Math.max(...vector.map((value, at) => Math.abs(value - right[word][at])))));
  assert.ok(gap(rows[0].vectors, rows[4].vectors) < 1e-4);
  assert.ok(gap(rows[2].vectors, rows[1].vectors.slice(300)) < 1e-4);
  assert.ok(gap(rows[0].vectors, rows[3].vectors) > 0.1);
  assert.ok(gap(rows[0].vectors, early[0].vectors) > 0.1);
});

/** The trained model as a bare encoder with early names for its layer norms, in two files. */
function publishInShards(name: string, config: object = {}) {
  const json = JSON.parse(project.read('trained/config.json'));
  project.write(`${name}/config.json`, `\ufeff${JSON.stringify({ ...json, model_type: 'xlm-roberta', ...config })}`);
  project.write(`${name}/tokenizer.json`, tokenizer(pieces));
  const encoder = [...tensorsIn(folder)].filter(([key]) => key.startsWith('roberta.'));
  const renamed = encoder.map(([key, tensor]) => [key.slice(8).replace('Norm.weight', 'Norm.gamma'), tensor] as const);
  writeSafetensors(project.at(`${name}/0.safetensors`), new Map(renamed.slice(0, 9)));
  writeSafetensors(project.at(`${name}/1.safetensors`), new Map(renamed.slice(9)));
  const weight_map = Object.fromEntries(renamed.map(([key], index) => [key, `${Number(index >= 9)}.safetensors`]));
  project.write(`${name}/model.safetensors.index.json`, JSON.stringify({ weight_map }));
}

test('pretrained takes a folder, the hub with a token and a revision, and its cache', async () => {
  publishInShards('sharded');
  const server = await CrawlServer.start();
  for (const name of readdirSync(project.at('sharded'))) {
    server.files.set(`org/remote/resolve/v2/${name}`, readFileSync(project.at(`sharded/${name}`)));
  }
  cpSync(folder, project.at('hugging-face/hub/models--org--cached/snapshots/abc'), { recursive: true });
  project.write('hugging-face/hub/models--org--cached/refs/main', 'abc');
  Object.assign(project.env, { HF_ENDPOINT: server.url, HF_TOKEN: 'made-up', HF_HUB_CACHE: '', HF_HUB_OFFLINE: '' });
  project.stages({
    local: { use: 'pretrained', path: 'trained' },
    remote: { use: 'pretrained', hub: 'org/remote', revision: 'v2' },
    cached: { use: 'pretrained', hub: 'org/cached' },
  });
  await project.run();
  const [local, remote, cached] = await Promise.all(['local', 'remote', 'cached'].map((name) => project.path(name)));
  for (const place of [local, cached]) assert.ok(weightsIn(place).equals(weightsIn(folder)));
  const original = tensorsIn(folder);
  assert.is(tensorsIn(remote).size, original.size - 5);
  for (const [name, tensor] of tensorsIn(remote)) assert.equal(tensor.read(), original.get(name)?.read(), name);
  assert.equal(JSON.parse(readFileSync(join(remote, 'config.json'), 'utf8')).architectures, ['XLMRobertaModel']);
  assert.ok(
    server.requests.every(
      ({ path, headers }) => path.startsWith('org/remote/') && headers.authorization === 'Bearer made-up',
    ),
  );

  server.faults.set('org/gated/resolve/main/config.json', [{ status: 401 }]);
  project.stages({ gated: { use: 'pretrained', hub: 'org/gated' } });
  assert.match(await project.fail(1), /401.*HF_TOKEN/);
  server.stop();
});

test('pretrained refuses another architecture, and a tokenizer or a config that does not fit the weights', async () => {
  project.stages({ model: { use: 'pretrained', path: 'bad' } });
  publishInShards('bad', { model_type: 'deberta' });
  assert.match(await project.fail(1), 'bad/config.json: model_type: "deberta" is another architecture');
  publishInShards('bad', { intermediate_size: 64 });
  assert.match(await project.fail(1), 'intermediate.dense.weight" is [512,128], but config.json makes it [64,128]');
  project.write('bad/tokenizer.json', tokenizer([...pieces, '▁brie']));
  assert.match(
    await project.fail(1),
    'bad/tokenizer.json does not fit the weights: it has 26 pieces, and they have 25',
  );
});

test.run();
