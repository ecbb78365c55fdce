import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import glob from 'fast-glob';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { miniatureModel } from '../../support/datasets.js';
import { until } from '../../support/faults.js';
import { Project } from '../../support/project.js';

const project = new Project(
  {
    text: { use: 'read', files: 'text.txt' },
    tokens: { use: 'tokenize', from: 'text', tokenizer: join(await miniatureModel(), 'tokenizer.json') },
    packed: { use: 'pack', from: 'tokens', length: 8, validation: 0.2 },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
    model: { use: 'train', from: 'shards', size: 'tiny', steps: 24, batch: 2, keep: 1, 'checkpoint-seconds': 0 },
  },
  { 'text.txt': Array.from({ length: 40 }, (_, line) => `le contrat de travail ${line}\n`).join('') },
);
project.env = { TF_NUM_INTRAOP_THREADS: '1', TF_NUM_INTEROP_THREADS: '1' };

const stepOf = (checkpoint: string) => Number(checkpoint.split('-').at(-1));
/** Newest first. */
const checkpoints = () =>
  glob
    .sync('artifacts/work/*/checkpoint-v*', { cwd: project.folder, onlyDirectories: true, absolute: true })
    .sort((left, right) => stepOf(right) - stepOf(left));

function edit(path: string, change: (bytes: Buffer) => unknown) {
  const bytes = readFileSync(path);
  const changed = change(bytes);
  writeFileSync(path, typeof changed === 'string' ? changed : bytes);
}

const flipBit = (path: string) =>
  edit(path, (bytes) => bytes.writeUInt8(bytes[bytes.length - 8] ^ 1, bytes.length - 8));

/** Runs from the interrupted store, once `damage` has been at its checkpoints. */
async function resume(damage: (newest: string, before: string) => void) {
  rmSync(project.at('artifacts'), { recursive: true });
  cpSync(project.at('interrupted'), project.at('artifacts'), { recursive: true, verbatimSymlinks: true });
  const [newest, before, ...older] = checkpoints();
  for (const checkpoint of older) rmSync(checkpoint, { recursive: true });
  damage(newest, before);
  const { status, stderr } = await project.affinage('run', 'pipeline.yaml');
  assert.is(status, 0, stderr);
  const folder = await project.path('model');
  const files = glob.sync('**', { cwd: folder }).sort();
  return { told: stderr, step: stepOf(newest), files: files.map((file) => readFileSync(join(folder, file), 'hex')) };
}

/** What a run that starts from nothing gives. */
let unbroken: Awaited<ReturnType<typeof resume>>;

test.before(async () => {
  const { child, ended } = project.start();
  await until(() => child.exitCode !== null || checkpoints().some((checkpoint) => stepOf(checkpoint) >= 3), 5);
  process.kill(-(child.pid as number), 'SIGKILL');
  await ended;
  cpSync(project.at('artifacts'), project.at('interrupted'), { recursive: true, verbatimSymlinks: true });
  unbroken = await resume((newest, before) => {
    edit(join(newest, 'state.json'), (bytes) => String(bytes).replace('"tokens":', '"tokens":1'));
    flipBit(join(before, '../step-1/model.safetensors'));
  });
});

test('with both checkpoints damaged, or a kept model, training starts again and says so', () => {
  assert.match(unbroken.told, /goes back to the checkpoint before: .*state\.json is damaged/);
  assert.match(unbroken.told, /starts again: .*step-1\/model\.safetensors has changed/);
  assert.not.match(unbroken.told, 'resuming');
});

test('a file that is cut short sends training back one checkpoint, also to one of format 1', async () => {
  const { told, step, files } = await resume((newest, before) => {
    truncateSync(join(newest, 'variance.safetensors'), 9000);
    edit(join(before, 'state.json'), (bytes) => JSON.stringify(JSON.parse(String(bytes)).state));
  });
  assert.match(told, new RegExp(`step ${step} is damaged.*variance\\.safetensors`));
  assert.match(told, `resuming from the checkpoint of step ${step - 1}`);
  assert.ok(String(files) === String(unbroken.files));
});

test('a flipped bit and a missing file are noticed', async () => {
  const { told, files } = await resume((newest, before) => {
    flipBit(join(newest, 'mean.safetensors'));
    rmSync(join(before, 'weight.safetensors'));
  });
  assert.match(told, /mean\.safetensors has changed.*weight\.safetensors is missing/s);
  assert.ok(String(files) === String(unbroken.files));
});

test.run();
