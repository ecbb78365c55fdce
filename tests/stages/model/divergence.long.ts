import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TREEBANK } from '../../support/datasets.js';
import { MODEL_STAGES, SMALL_STAGES, smallProject } from '../../support/small.js';

test('a run that ends far worse than it began fails, a search goes on without it, and a model declares its length', async () => {
  const tune = { use: 'fine-tune', from: 'treebank', model: 'model', epochs: 2 };
  const project = smallProject({
    ...SMALL_STAGES,
    ...MODEL_STAGES,
    hot: { ...MODEL_STAGES.model, steps: 10, 'learning-rate': 20 },
    treebank: { ...TREEBANK, limit: 20 },
    search: { ...tune, 'learning-rate': [1e-3, 20] },
    ruined: { ...tune, 'learning-rate': 20 },
  });
  const { status, stdout, stderr } = await project.affinage('run', 'pipeline.yaml', '--keep-going', '--json');
  assert.is(status, 1);
  for (const stage of ['hot', 'ruined'])
    assert.match(stderr, new RegExp(`error: stage "${stage}": .*diverged.*learning-rate below 20`));
  assert.equal(JSON.parse(stdout).stages.search.warnings, [
    'learning-rate 20 with batch 16 diverged, so the search left it out',
  ]);
  const folder = await project.path('model');
  const field = (file: string, name: string) => JSON.parse(readFileSync(`${folder}/${file}`, 'utf8'))[name];
  assert.equal(
    [field('config.json', 'max_position_embeddings'), field('tokenizer_config.json', 'model_max_length')],
    [18, 16],
  );
  assert.match(await project.fail(2, '--set', 'model.warmup=2'), /"warmup": expected no more than the steps/);
});

test.run();
