import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TREEBANK } from '../support/datasets.js';
import { assertNear } from '../support/near.js';
import { Project } from '../support/project.js';

const sentencesOf = (file: string) => readFileSync(file, 'utf8').match(/(?<=# text = ).*/g) ?? [];
const [train, dev] = [TREEBANK.train, TREEBANK.dev].map(sentencesOf);
const backwards = (sentence: string) => [...sentence].reverse().join('');
const leaked = dev.find((sentence) => sentence.split(' ').length > 8);

const project = new Project(undefined, {
  'texts/french.txt': [...train, leaked].join('\n'),
  'texts/backwards.txt': train.map(backwards).join('\n'),
  'texts/twice.txt': train.flatMap((sentence) => [sentence, sentence.toUpperCase()]).join('\n'),
  'texts/held-out.txt': dev.join('\n'),
});

const SMALL = { steps: 20, batch: 16, length: 32, pieces: 300, seeds: '[1,2,3]' };
const IN_FOLDER = { ...SMALL, folder: 'texts', corpora: '[french.txt,backwards.txt]', evaluation: 'held-out.txt' };

function affinage(command: string, changes: object, ...args: string[]) {
  const settings = Object.entries({ ...IN_FOLDER, ...changes }).flatMap((setting) => ['--set', setting.join('=')]);
  return project.succeed(command, 'compare', ...args, ...settings);
}

async function trainedBy(changes: object) {
  const { stages } = JSON.parse(await affinage('plan', changes, '--json'));
  return Object.keys(stages).filter((name) => name.startsWith('model/') && stages[name].compute?.flops > 0);
}

test('plan gives the cost of every model before any file is read', async () => {
  assert.is((await trainedBy({})).length, 6);
});

test('it ends in a verdict, a table and a chart with a dot for each model', async () => {
  const told = await affinage('run', {}, '--processes', '2', '--report');
  assert.match(told, 'On held-out.txt, backwards.txt is worse than french.txt, by about');
  assert.match(told, /unseen\/french.txt, lines removed: evaluation-overlap 1\n/);
  const [first, second] = (await affinage('cat', {}, 'verdicts'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.equal([first.corpus, first.verdict, first.values.length, second.models], ['french.txt', null, 3, 3]);
  assertNear(second.difference, second.value - first.value, 1e-9);
  assert.ok(first.passes > 0);
  assert.is(project.read('artifacts/reports/compare.files/verdicts-loss.svg').match(/<circle/g).length, 6);
});

test('one more seed, or one more corpus with the vocabulary fixed, trains only its own models', async () => {
  assert.equal(await trainedBy({ seeds: '[1,2,3,4]' }), ['model/french.txt/4', 'model/backwards.txt/4']);
  const wider = { corpora: '[french.txt,backwards.txt,twice.txt]', 'vocabulary-from': IN_FOLDER.corpora };
  assert.equal(await trainedBy(wider), ['model/twice.txt/1', 'model/twice.txt/2', 'model/twice.txt/3']);
});

test("it takes the stages of the user's own pipeline, and a task on a dataset", async () => {
  const vars = { ...SMALL, seeds: [1], corpora: ['part/1kB', 'part/2kB'], evaluation: 'news', upos: 'tags', epochs: 1 };
  const stages = {
    text: { use: 'read', files: 'texts/backwards.txt' },
    part: { use: 'sample', matrix: { size: ['1kB', '2kB'] }, from: 'text', size: `\${size}` },
    news: { use: 'dataset', dev: TREEBANK.test },
    tags: TREEBANK,
  };
  project.write('pipeline.yaml', JSON.stringify({ include: { which: { pipeline: 'compare', vars } }, stages }));
  await project.run('--processes', '2');
  const rows = (await project.cat('which/verdicts')).filter(({ verdict }) => verdict);
  assert.equal(
    rows.map(({ set, corpus, metric, verdict }) => [set, corpus, metric, verdict]),
    [
      ['news', 'part/2kB', 'loss', 'unclear'],
      ['upos/tags', 'part/2kB', 'upos', 'unclear'],
    ],
  );
  assert.match(rows[0].sentence, 'only one pre-trained model');
  assert.ok(rows[0].passes > 4);
  assert.match(rows[0].sentence, /went over part\/2kB \d+ times/);
});

test('copies and text in an unknown script are counted, and not measured', async () => {
  project.write('odd.txt', [dev[0], dev[0], dev[1], '今天的天气很好，我们去公园散步吧。'].join('\n'));
  const pipeline = JSON.parse(project.read('pipeline.yaml'));
  pipeline.stages.odd = { use: 'read', files: 'odd.txt' };
  pipeline.stages.measured = { use: 'masked-loss', from: 'odd', model: 'which/model/part/2kB/1' };
  project.write('pipeline.yaml', JSON.stringify(pipeline));
  assert.equal((await project.run('measured')).measured.dropped, { duplicate: 1, 'unknown-text': 1 });
});

test('mistakes in its variables are named as such', async () => {
  const refusal = async (...settings) =>
    (await project.affinage('plan', 'compare', ...settings.flatMap((setting) => ['--set', setting]))).stderr;
  assert.match(await refusal(), '"corpora" has no value');
  assert.match(await refusal('corpora=[texts/french.txt,b]', 'evaluation=c'), /only a file.*"folder"/);
  assert.match(await refusal('folder=texts', 'corpora=[french.txt,twice.txt]', 'evaluation=twice.txt'), 'given twice');
});

test('losses under other masks are refused, and so is an empty evaluation set', async () => {
  const pipeline = JSON.parse(project.read('pipeline.yaml'));
  const loss = { use: 'masked-loss', from: 'news', model: 'which/model/part/1kB/1' };
  Object.assign(pipeline.stages, {
    other: { ...loss, seed: 2 },
    result: { use: 'score', from: 'other', against: 'which/loss/part/2kB/1/news' },
    none: { use: 'where', from: 'text', keep: 'size(text) == 0' },
    empty: { ...loss, from: 'none' },
  });
  project.write('pipeline.yaml', JSON.stringify(pipeline));
  assert.match(await project.fail(2, 'result'), 'different masks');
  assert.match(await project.fail(1, 'empty'), 'the evaluation set is empty');
});

test.run();
