import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { labelledTable } from '../../support/datasets.js';
import { assertNear } from '../../support/near.js';
import { pretrainingProject, withModel } from '../../support/pretraining.js';
import { jsonLines } from '../../support/prose.js';

const CLUES = ['contrat', 'travail', 'prime'];
const textOf = (clue: string) => `Jean de Paris ${clue} ${clue} ${clue}`;

const project = await pretrainingProject(
  { architecture: 'modernbert', steps: 4 },
  {
    labelled: {
      use: 'dataset',
      format: 'labels',
      train: 'train.csv',
      dev: 'dev.csv',
      labels: ['low', 'medium', 'high'],
    },
    judge: { use: 'fine-tune', from: 'labelled', model: 'model', task: 'classify', epochs: 3, batch: 8 },
    documents: { use: 'read', files: 'documents/*.jsonl' },
    scored: { use: 'classify', from: 'documents', model: 'judge', label: 'medium' },
    kept: { use: 'where', from: 'scored', keep: 'score > 0.5' },
    vectors: { use: 'embed', from: 'documents', model: 'published', length: 20 },
  },
);
project.write('train.csv', labelledTable(90, 1));
project.write('dev.csv', labelledTable(12, 2));
project.write('documents/0.jsonl', jsonLines(CLUES.map(textOf)));
project.write('documents/1.jsonl', jsonLines([`${textOf('prime')} `.repeat(9), textOf('travail')]));

const run = await project.affinage('run', 'pipeline.yaml', '--json');

test('a ModernBERT that is tuned on labelled texts filters a corpus', async () => {
  assert.is(run.status, 0, run.stderr);
  const config = JSON.parse(readFileSync(join(await project.path('model'), 'config.json'), 'utf8'));
  assert.equal([config.model_type, config.local_attention, config.max_position_embeddings], ['modernbert', 8, 40]);
  const kept = await project.cat('kept');
  assert.equal(
    kept.map(({ text }) => text),
    [textOf('travail'), textOf('travail')],
  );
  assertNear(kept[0].score, kept[1].score, 1e-5);
});

test("the tuned model numbers its classes as the dataset does, and the report gives its parent's losses in full", async () => {
  const { id2label } = JSON.parse(readFileSync(join(await project.path('judge'), 'config.json'), 'utf8'));
  assert.equal(id2label, { 0: 'low', 1: 'medium', 2: 'high' });
  await project.succeed('report', 'pipeline.yaml');
  const [{ loss }] = await project.cat('model');
  assert.match(project.read('artifacts/reports/pipeline.files/training.md'), `| ${loss.toFixed(2)} |`);
});

test('a model is loaded once for all the shards, and a long text is cut and counted', async () => {
  const { scored, vectors } = JSON.parse(run.stdout).stages;
  assert.equal([scored.ran, run.stderr.match(/scored: loading the model/g).length], [2, 1]);
  assert.is(scored.counts.documents['cut to 40 tokens'], 1);
  assert.is(vectors.counts.documents['cut to 20 tokens'], 1);
  const [first, second, , , again] = (await project.cat('vectors')).map(({ embedding }) => embedding);
  assert.is(first.length, 32);
  for (const [at, value] of second.entries()) assertNear(again[at], value, 1e-5);
  assert.not.equal(first, second);
});

test('one more file costs one more task', async () => {
  project.write('documents/2.jsonl', jsonLines([textOf('Lyon')]));
  assert.is((await project.run('scored')).scored.ran, 1);
});

test('what a model cannot do is refused by name', async () => {
  const refusal = (...changes: string[]) => project.fail(2, 'scored', ...changes.flatMap((one) => ['--set', one]));
  assert.match(await refusal('scored.label=good'), /no label "good".*low, medium, high/);
  assert.match(await refusal('scored.model=published'), 'no head that classifies one text');
  assert.match(await refusal('scored.length=41'), 'the model reads 40 tokens at most');
  assert.match(await project.fail(2, ...withModel({ architecture: 'roberta', window: 8 })), /window.*no local layers/);
});

test.run();
