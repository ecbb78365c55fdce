import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { callWithRuntime } from '../../lib/model/runtimes/start.js';
import { miniatureModel, TREEBANK } from '../support/datasets.js';
import { assertNear, assertSameGradients } from '../support/near.js';
import { pretrainingProject } from '../support/pretraining.js';

const PYTORCH = { runtime: 'pytorch', device: 'cpu' } as const;
const FLAGS = ['--runtime', 'pytorch', '--device', 'cpu'];

test('every head has the same loss and gradients on both runtimes', async () => {
  const probes = new URL('head-probes.ts', import.meta.url);
  const folder = await miniatureModel();
  const expected = await callWithRuntime(probes, 'measure', [folder], { device: 'cpu' }, console.error);
  const actual = await callWithRuntime(probes, 'measure', [folder], PYTORCH, console.error);
  assert.is(Object.keys(expected).length, 7);
  for (const name of Object.keys(expected)) assertSameGradients(actual[name], expected[name], name);
});

test('every stage and command runs on PyTorch, and what it saves serves TensorFlow', async () => {
  const learning = { ...PYTORCH, 'learning-rate': 0.01, batch: 8, epochs: 6, clip: 5, task: 'parse' };
  const project = await pretrainingProject(
    { ...PYTORCH, steps: 4 },
    {
      treebank: TREEBANK,
      vectors: { use: 'embed', from: 'treebank', model: 'published', ...PYTORCH },
      'other-vectors': { use: 'embed', from: 'treebank', model: 'published' },
      tuned: { use: 'fine-tune', from: 'treebank', model: 'published', ...learning, 'head-learning-rate': 'same' },
      head: { use: 'train-head', from: 'vectors', hidden: 24, layers: 1, dropout: 0.1, ...learning },
      'tuned-score': { use: 'score', from: 'tuned' },
      'head-score': { use: 'score', from: 'head' },
    },
  );
  await project.run();
  const [ours, theirs] = [await project.cat('vectors'), await project.cat('other-vectors')].map((rows) =>
    rows.flatMap(({ vectors }) => vectors.flat()),
  );
  assert.ok(ours.length > 1000 && ours.length === theirs.length);
  for (const [at, value] of ours.entries()) assertNear(value, theirs[at], 1e-4);

  for (const stage of ['tuned', 'head']) {
    const { value } = (await project.cat(`${stage}-score`)).find(({ metric }) => metric === 'las');
    assert.ok(value > 20, `${stage} has a LAS of ${value}`);
    const parsed = readFileSync(join(await project.path(stage), 'test.conllu'), 'utf8');
    for (const flags of [FLAGS, []])
      assert.is(await project.succeed('predict', 'pipeline.yaml', stage, TREEBANK.test, ...flags), parsed);
  }

  const guess = (...flags: string[]) => project.succeed('fill-mask', 'pipeline.yaml', 'model', 'le <mask>', ...flags);
  assert.is(await guess(...FLAGS), await guess());
});

test.run();
