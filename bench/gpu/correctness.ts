import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { LogRow } from '../../lib/model/pretraining/trainer.js';
import { type Check, type Machine, NotApplicable } from './check.js';
import { Workspace } from './workspace.js';

/** A tiny model must learn on the device what it learns on the CPU. */

const TOLERANCE = { fp32: 0.005, bf16: 0.05, vectors: 0.001 };
/** Well under what either parser reaches on a CPU, since a GPU draws other dropout masks. */
const LEAST_LAS = 30;
const ON_CPU = { runtime: 'pytorch', device: 'cpu' };
const MODEL = { use: 'train', from: 'shards', size: 'tiny', steps: 60, batch: 8 };

function treebankWorkspace(): Workspace {
  const [train, dev] = ['train', 'dev'].map((split) => resolve(`demo/treebank/${split}.conllu`));
  const workspace = new Workspace();
  workspace.write('text.txt', (readFileSync(train, 'utf8').match(/(?<=# text = ).*/g) ?? []).join('\n'));
  workspace.add({
    treebank: { use: 'dataset', train, dev },
    'dev-alone': { use: 'dataset', dev },
    text: { use: 'read', files: 'text.txt' },
    vocab: { use: 'train-tokenizer', from: 'text', pieces: 400 },
    tokens: { use: 'tokenize', from: 'text', tokenizer: 'vocab' },
    packed: { use: 'pack', from: 'tokens', length: 128, validation: 0.2 },
    masked: { use: 'mask', from: 'packed' },
    shards: { use: 'shard', from: 'masked' },
    reference: { ...MODEL, ...ON_CPU },
  });
  return workspace;
}

function withinTolerance(actual: readonly number[], expected: readonly number[], tolerance: number): string {
  const gap = expected.reduce((most, value, at) => Math.max(most, Math.abs(value - actual[at])), 0);
  const figure = `largest gap ${gap.toExponential(1)} in ${expected.length} values, where ${tolerance} is allowed`;
  if (expected.length > 0 && gap <= tolerance) return figure;
  throw new Error(figure);
}

export function correctnessChecks({ device, gpus }: Machine): Check[] {
  const workspace = treebankWorkspace();
  const onDevice = { runtime: 'pytorch', device };
  const lossesOf = async (name: string): Promise<number[]> =>
    (await workspace.rows<LogRow>(name)).map((row) => row.validation_loss ?? Number.NaN);

  async function sameLosses(name: string, settings: object, tolerance = TOLERANCE.fp32): Promise<string> {
    await workspace.affinage(['run', 'pipeline.yaml', 'reference']);
    // Another micro-batch makes it another run, also where the device is the CPU.
    await workspace.run(name, { ...MODEL, ...onDevice, 'micro-batch': 4, ...settings });
    return withinTolerance(await lossesOf(name), await lossesOf('reference'), tolerance);
  }

  async function onTensorFlow(): Promise<string> {
    await workspace.affinage(['setup', '--check', '--runtime', 'tensorflow', '--device', device]).catch(() => {
      throw new NotApplicable(`TensorFlow cannot train on ${device} here. "affinage setup --check" says why`);
    });
    return sameLosses('tensorflow', { runtime: 'tensorflow' });
  }

  async function resumes(): Promise<string> {
    const stage = { ...MODEL, ...onDevice, dropout: 0.1, 'checkpoint-seconds': 0 };
    await workspace.run('unbroken', stage);
    // The parameter that differs changes the key, and no loss.
    const twin = { ...stage, keep: [0] };
    const onStart = (child: ChildProcess): void => {
      child.stderr?.on('data', (text) => String(text).includes('step 18:') && child.kill('SIGKILL'));
    };
    await workspace.run('killed', twin, { onStart }).catch(() => {});
    const [resumed] = /resuming from the checkpoint of step \d+/.exec(await workspace.run('killed', twin)) ?? [];
    if (!resumed) throw new Error('the second run did not resume from a checkpoint');
    return `${resumed}: ${withinTolerance(await lossesOf('killed'), await lossesOf('unbroken'), TOLERANCE.fp32)}`;
  }

  async function embeds(): Promise<string> {
    const stage = { use: 'embed', from: 'treebank', model: 'reference' };
    // Fewer sentences make it another run, also where the device is the CPU.
    await workspace.run('cpu-vectors', { ...stage, ...ON_CPU, from: 'dev-alone' });
    await workspace.run('vectors', { ...stage, ...onDevice });
    const valuesOf = async (name: string): Promise<number[]> =>
      (await workspace.rows<{ split: string; vectors: number[][] }>(name)).flatMap(({ split, vectors }) =>
        split === 'dev' ? vectors.flat() : [],
      );
    return withinTolerance(await valuesOf('vectors'), await valuesOf('cpu-vectors'), TOLERANCE.vectors);
  }

  async function modernBert(): Promise<string> {
    const stage = { ...MODEL, architecture: 'modernbert', steps: 30, 'learning-rate': 1e-3 };
    await workspace.run('modern-reference', { ...stage, ...ON_CPU });
    await workspace.run('modern', { ...stage, ...onDevice, precision: 'bf16' });
    return withinTolerance(await lossesOf('modern'), await lossesOf('modern-reference'), TOLERANCE.bf16);
  }

  async function embedsDocuments(): Promise<string> {
    const stage = { use: 'embed', from: 'text', model: 'modern-reference' };
    await workspace.run('cpu-embeddings', { ...stage, ...ON_CPU });
    // Another input makes it another run, also where the device is the CPU.
    await workspace.run('embeddings', { ...stage, ...onDevice, from: 'cpu-embeddings' });
    const valuesOf = async (name: string): Promise<number[]> =>
      (await workspace.rows<{ embedding: number[] }>(name)).flatMap(({ embedding }) => embedding);
    return withinTolerance(await valuesOf('embeddings'), await valuesOf('cpu-embeddings'), TOLERANCE.vectors);
  }

  async function parses(name: string, stage: object): Promise<string> {
    workspace.add({ [name]: { ...stage, ...onDevice, task: 'parse', batch: 8, clip: 5 } });
    await workspace.run(`${name}-score`, { use: 'score', from: name });
    const scores = await workspace.rows<{ metric: string; value: number }>(`${name}-score`);
    const las = scores.find(({ metric }) => metric === 'las')?.value ?? 0;
    const figure = `LAS ${las.toFixed(1)} on dev, where ${LEAST_LAS} is needed`;
    if (las < LEAST_LAS) throw new Error(figure);
    return figure;
  }

  const tuning = { use: 'fine-tune', from: 'treebank', model: 'reference', 'learning-rate': 2e-3, epochs: 8 };
  const head = { use: 'train-head', from: 'vectors', hidden: 32, layers: 1, dropout: 0.1, 'learning-rate': 0.01 };
  return [
    { name: "fp32 losses against the CPU's", run: () => sameLosses('fp32', {}) },
    { name: "bf16 losses against the CPU's", run: () => sameLosses('bf16', { precision: 'bf16' }, TOLERANCE.bf16) },
    {
      name: "Two devices' losses against the CPU's",
      async run() {
        if (device !== 'cpu' && gpus < 2) throw new NotApplicable('there is one GPU');
        return sameLosses('two', { devices: 2 });
      },
    },
    { name: "TensorFlow's losses against the CPU's", run: onTensorFlow },
    { name: 'A killed run against an unbroken one', run: resumes },
    { name: "embed against the CPU's", run: embeds },
    { name: "ModernBERT's bf16 losses against the CPU's", run: modernBert },
    { name: "embed over documents against the CPU's", run: embedsDocuments },
    { name: 'fine-tune, in bf16', run: () => parses('tuned', { ...tuning, precision: 'bf16' }) },
    { name: 'train-head', run: () => parses('head', { ...head, epochs: 6 }) },
  ];
}
