import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { decodeEvents, encodeHeader } from '../../../lib/formats/tensorboard.js';
import { TREEBANK } from '../../support/datasets.js';
import { pretrainingProject } from '../../support/pretraining.js';
import { Project } from '../../support/project.js';

const test = suite('the export of a model, and its curves');

const MODEL_FOLDER = ['README.md', 'config.json', 'model.safetensors', 'tokenizer.json', 'tokenizer_config.json'];
const HOSTILE = '<b>a|b: "c"';
const TAGGER_CURVE = 'board/tagger/learning-rate=0.01,batch=8,seed=1';
const NOT_OURS = 'events.out.tfevents.1.000.affinage.00000000';

let project: Project;

function filesIn(folder: string) {
  return readdirSync(project.at(folder))
    .filter((name) => !name.startsWith('.'))
    .sort();
}

function curveIn(folder: string) {
  return filesIn(folder).flatMap((name) => decodeEvents(readFileSync(project.at(join(folder, name)))).scalars);
}

function cardIn(folder: string) {
  const text = project.read(`${folder}/README.md`);
  return { text, fields: parse(text.split(/^---$/m)[1]) };
}

test.before(async () => {
  project = await pretrainingProject(
    { size: undefined, start: undefined, init: 'published', steps: 4, 'log-every': 2, keep: 3 },
    {
      treebank: TREEBANK,
      tagger: { use: 'fine-tune', from: 'treebank', model: 'model', 'learning-rate': 0.01, batch: 8, epochs: 2 },
      score: { use: 'score', from: 'tagger', resamples: 100 },
      last: { use: 'export', from: 'model', to: 'out/last' },
      early: { use: 'export', from: 'model@3', to: 'out/early' },
      tuned: { use: 'export', from: 'tagger', to: `out/${HOSTILE}` },
      bare: { use: 'export', from: 'published', to: 'out/bare', card: false },
    },
  );
  project.write(`board/model/${NOT_OURS}`, encodeHeader(1, 'another program'));
  await project.run('--tensorboard', 'board');
});

test('a folder holds the chosen weights and a card, and neither sentences nor kept steps', async () => {
  for (const folder of ['last', 'early', HOSTILE]) assert.equal(filesIn(`out/${folder}`), MODEL_FOLDER);
  assert.equal(filesIn('out/bare'), MODEL_FOLDER.slice(1));
  const stored = await project.path('model');
  const weights = (folder: string) => readFileSync(join(folder, 'model.safetensors'));
  assert.ok(weights(project.at('out/last')).equals(weights(stored)));
  assert.ok(weights(project.at('out/early')).equals(weights(join(stored, 'step-3'))));
});

test("a card has the figures of the exported weights, and none of the user's paths", async () => {
  const [[second, fourth], scores] = await Promise.all([project.cat('model'), project.cat('score')]);
  const [last, early, tuned] = ['last', 'early', HOSTILE].map((folder) => cardIn(`out/${folder}`));
  const figures = `| 4 | ${fourth.tokens} | ${fourth.loss.toFixed(3)} | ${fourth.validation_loss.toFixed(3)} |`;
  assert.match(last.text, figures);
  assert.match(tuned.text, figures);
  assert.match(early.text, `| 3 | ${second.tokens} at step 2 |`);
  assert.equal([last.fields.pipeline_tag, tuned.fields.pipeline_tag], ['fill-mask', 'token-classification']);
  const [{ name, results }] = tuned.fields['model-index'];
  assert.equal([name, results.length, scores.length], [HOSTILE, 2, 2]);
  assert.match(tuned.text, `# \`${HOSTILE}\``);
  for (const { split, value, baseline } of scores)
    assert.match(tuned.text, `| ${split} | upos | ${value.toFixed(2)} | ${baseline.toFixed(2)} |`);
  assert.match(tuned.text, '`train.conllu`');
  assert.not.match(tuned.text, /`(\.\.)?\//);
});

test('the curves are those of the logs, with the rate and the speed', async () => {
  const log = await project.cat('model');
  const curve = curveIn('board/model');
  assert.equal(
    curve.map(({ step, values }) => [step, values.validation_loss]),
    log.map((row) => [row.step, Math.fround(row.validation_loss)]),
  );
  assert.ok(curve.every(({ values }) => values.learning_rate > 0 && values.tokens_per_second > 0));
  assert.equal(
    curveIn(TAGGER_CURVE).map(({ step, values }) => [step, ...Object.keys(values)]),
    [1, 2].map((epoch) => [epoch, 'loss', 'dev_upos']),
  );
});

test('a cached run restores what is missing, and touches nothing else', async () => {
  const [names, epochs] = [filesIn('board/model'), curveIn(TAGGER_CURVE).map(({ values }) => values)];
  rmSync(project.at('board/tagger'), { recursive: true });
  rmSync(project.at('out/last/model.safetensors'));
  const { tagger, tuned } = await project.run('--tensorboard', 'board');
  assert.equal([tagger.ran, tuned.ran], [0, 0]);
  assert.equal(filesIn('out/last'), MODEL_FOLDER);
  assert.equal([filesIn('board/model'), names.length, names[0]], [names, 2, NOT_OURS]);
  assert.equal(
    curveIn(TAGGER_CURVE).map(({ values }) => values),
    epochs,
  );
});

test("the user's edit of a card is not replaced", async () => {
  project.write('out/last/README.md', 'mine');
  assert.match(await project.fail(2, 'last'), 'README.md changed after export wrote it');
  assert.is(project.read('out/last/README.md'), 'mine');
});

test('a curve that begins again, as after a resumption, has each step once and keeps its speeds', async () => {
  const stage = `import { defineStage } from 'affinage';
    export default defineStage({ name: 'resumed', input: 'documents', output: 'documents', phases: { map(batch, task) {
      for (const step of [1, 2, 3]) task.metrics({ run: '../up', step, values: { loss: step, speed: 9 } });
      for (const [step, loss] of [[1, 1], [2, 5]]) task.metrics({ run: '../up', step, values: { loss } });
      return batch;
    } } });`;
  const other = new Project(
    { text: { use: 'read', files: 'a.txt' }, resumed: { use: './resumed.js', from: 'text' } },
    { 'a.txt': 'brie\n', 'resumed.js': stage },
  );
  await other.run('--tensorboard', project.at('board'));
  assert.equal(
    curveIn('board/resumed/%2E./up').map(({ values }) => values),
    [{ loss: 1, speed: 9 }, { loss: 5 }],
  );
  assert.match(await other.fail(2, '--tensorboard', 'a.txt'), '--tensorboard needs a folder');
});

test('what cannot be exported is refused before anything runs', async () => {
  const stages = {
    model: { use: 'pretrained', path: '.' },
    treebank: TREEBANK,
    vectors: { use: 'embed', from: 'treebank', model: 'model' },
    head: { use: 'train-head', from: 'vectors' },
    unkept: { use: 'fine-tune', from: 'treebank', model: 'model', 'keep-model': false },
  };
  const refusals: [object, string][] = [
    [{ from: 'unkept' }, '"unkept" has keep-model: false'],
    [{ from: 'head' }, 'which transformers cannot load'],
    [{ from: ['head', 'unkept'] }, 'a folder holds one model'],
    [{ format: 'parquet' }, '"format" does not apply to a model'],
    [{ to: '../model.safetensors' }, '"to" ends in .safetensors'],
  ];
  await Promise.all(
    refusals.map(async ([given, message]) => {
      const refused = new Project({ ...stages, out: { use: 'export', from: 'model', to: '../out', ...given } });
      assert.match(await refused.fail(2), message);
      assert.not(existsSync(refused.at('../out')));
    }),
  );
});

test.run();
