import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { NLI_CLASSES } from '../../../lib/formats/datasets/pair-labels.js';
import { entityColumns, labelledTable, miniatureModel, pairTable, TREEBANK } from '../../support/datasets.js';
import { Project } from '../../support/project.js';

const test = suite('fine-tune, train-head, score and predict');

const tune = {
  use: 'fine-tune',
  model: 'model',
  'learning-rate': 0.01,
  'head-learning-rate': 'same',
  epochs: 8,
  batch: 8,
};
const head = { use: 'train-head', hidden: 24, layers: 1, dropout: 0.1, 'learning-rate': 0.02, epochs: 6, batch: 8 };
const LONG_SENTENCE = entityColumns(1, 3, 60);

const project = new Project(undefined, {
  'train.bio': entityColumns(100, 1),
  'dev.bio': `${entityColumns(40, 2)}prime\tB-UNSEEN\n\n${LONG_SENTENCE}`,
  'reviews.csv': labelledTable(150, 3),
  'odd.csv': 'text,label\nLuc prime,3\nPaul prime prime prime,2',
  'train.tsv': pairTable(150, 1),
  'dev.tsv': `${pairTable(29, 2)}Luc\t${'prime '.repeat(50)}\tunseen\n`,
});
const scores: Record<string, Record<string, Record<string, number>>> = {};

test.before(async () => {
  const learners = {
    tagger: { ...tune, from: 'treebank', task: 'upos', 'learning-rate': [1e-6, 0.01], seed: [1, 2] },
    parser: { ...tune, from: 'treebank', task: 'parse', epochs: 12 },
    finder: { ...tune, from: 'entities', task: 'ner', epochs: 3 },
    judge: { ...tune, from: 'pairs', task: 'nli', 'learning-rate': 0.003, epochs: 6 },
    sorter: { ...tune, from: 'reviews', task: 'classify', 'learning-rate': 0.003, epochs: 8 },
    udpipe: { ...head, from: 'treebank-vectors', task: 'parse' },
    crf: { ...head, from: 'entity-vectors', task: 'ner', epochs: 3 },
  };
  const scorers = Object.keys(learners).map((name) => [`${name}-score`, { use: 'score', from: name }]);
  project.stages({
    model: { use: 'pretrained', path: await miniatureModel() },
    treebank: TREEBANK,
    entities: { use: 'dataset', format: 'bio', train: 'train.bio', dev: 'dev.bio' },
    pairs: { use: 'dataset', format: 'nli', train: 'train.tsv', dev: 'dev.tsv', labels: [...NLI_CLASSES, 'unseen'] },
    reviews: {
      use: 'dataset',
      format: 'labels',
      files: 'reviews.csv',
      shares: { train: 0.8, dev: 0.2 },
      test: 'odd.csv',
      labels: ['deal', 'work', 'pay', 'other'],
    },
    'treebank-vectors': { use: 'embed', from: 'treebank', model: 'model' },
    'entity-vectors': { use: 'embed', from: 'entities', model: 'model' },
    ...learners,
    ...Object.fromEntries(scorers),
    'udpipe-score': { use: 'score', from: 'udpipe', against: 'tagger', fixed: 'runs' },
  });
  await project.run();
  for (const name of Object.keys(learners)) {
    const rows = await project.cat(`${name}-score`);
    scores[name] = Object.fromEntries(rows.map((row) => [`${row.split} ${row.metric}`, row]));
  }
});

test('every head learns its task', () => {
  const floors = [
    ['tagger', 'test upos', 60],
    ['parser', 'test las', 35],
    ['finder', 'dev f1', 50],
    ['judge', 'dev accuracy', 90],
    ['sorter', 'dev macro-f1', 90],
    ['udpipe', 'test upos', 70],
    ['udpipe', 'test las', 50],
    ['crf', 'dev f1', 95],
  ] as const;
  for (const [name, cell, floor] of floors) {
    assert.ok(scores[name][cell].value > floor, `${name} has ${cell} ${scores[name][cell].value}`);
  }
  assert.equal(Object.keys(scores.parser), ['dev uas', 'dev las', 'test uas', 'test las']);
  assert.ok(scores.crf['dev f1'].baseline < 70);
});

test('a label that training never saw counts as an error', () => {
  assert.ok(scores.crf['dev f1'].value < 100);
  assert.ok(scores.judge['dev accuracy'].value < 97);
  assert.is(scores.sorter['test accuracy'].value, 50);
});

test("the score is the mean of what each seed's CoNLL-U file holds, and is compared with another stage's", async () => {
  const folder = await project.path('tagger');
  const tags = (path: string) =>
    readFileSync(path, 'utf8')
      .match(/^\d+\t.*/gm)
      .map((line) => line.split('\t')[3]);
  const gold = tags(TREEBANK.dev);
  const [first, second] = ['dev.conllu', 'seed-2/dev.conllu'].map(
    (name) => (100 * tags(join(folder, name)).filter((tag, word) => tag === gold[word]).length) / gold.length,
  );
  const { value, runs, low, high } = scores.tagger['dev upos'];
  assert.ok(runs === 2 && Math.abs(value - (first + second) / 2) < 1e-9 && low < value && value < high);
  const compared = scores.udpipe['dev upos'];
  assert.equal([compared.against, compared.difference], [value, compared.value - value]);
  assert.ok(compared.models === 1 && compared.difference_low < compared.difference);
});

test('one more seed costs one run', async () => {
  const { tagger } = await project.run('tagger', '--set', 'tagger.seed=[1,2,3]');
  assert.equal([tagger.ran, tagger.rows], [1, 3 * 40]);
});

test('predict gives what the run predicted, also for a sentence longer than the window', async () => {
  const parsed = readFileSync(join(await project.path('parser'), 'test.conllu'), 'utf8');
  assert.is(await project.succeed('predict', 'pipeline.yaml', 'parser', TREEBANK.test), parsed);

  const { words, predicted_entities: tags } = (await project.cat('finder')).at(-1);
  assert.is(tags.length, LONG_SENTENCE.trim().split('\n').length);
  project.write('new.txt', `${words.join(' ')}\r\n`);
  const columns = words.map((word, at) => `${word}\t${tags[at]}\n`).join('');
  assert.is(await project.succeed('predict', 'pipeline.yaml', 'finder', 'new.txt'), `${columns}\n`);

  project.write('new.tsv', 'Anne de Lyon\tprime prime prime\nAnne de Lyon\ttravail travail travail\n');
  assert.is(await project.succeed('predict', 'pipeline.yaml', 'judge', 'new.tsv'), 'contradiction\nneutral\n');

  project.write('texts.txt', 'Anne de Lyon\tprime prime prime\n\nAnne de Lyon travail travail travail\n');
  assert.is(await project.succeed('predict', 'pipeline.yaml', 'sorter', 'texts.txt'), 'pay\n\nwork\n');
});

test('a dataset that does not suit the task is refused', async () => {
  assert.match(await project.fail(2, 'finder', '--set', 'finder.task=parse'), 'needs a dataset whose format is conllu');
});

test.run();
