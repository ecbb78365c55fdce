import { gzipSync } from 'node:zlib';
import parquet from 'parquetjs-lite';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';

const test = suite('dataset');

const article = (id: string, text: string) => `${JSON.stringify({ id, text, entities: [[0, 4, 'LOC']] })}\n`;
const NEWS = gzipSync(
  article('2017/1', 'Nice vote.') + article('2016/1', 'Lyon dort. Tout va. Rien ne bouge.') + article('2019/1', 'Metz'),
);
const news = { use: 'dataset', format: 'spans', files: 'news.jsonl.gz', split: { train: [2015, 2016], dev: 2017 } };
const TREEBANK = [
  '1-2 Au _ _ _ _ _ _ _ _',
  '1 À _ ADP _ _ 3 case _ _',
  '2 le _ DET _ _ 3 det _ _',
  '3 lit _ NOUN _ _ 0 root _ _',
];

test('one file is split by how its ids begin, what is left out is counted, and stats gives Table 2', async () => {
  const project = new Project(
    {
      news: { ...news, limit: 2 },
      treebank: { use: 'dataset', dev: 'dev.conllu' },
      table: { use: 'stats', from: 'treebank' },
    },
    { 'news.jsonl.gz': NEWS, 'dev.conllu': TREEBANK.join('\n') },
  );
  assert.equal((await project.run()).news.dropped, { limit: 1, 'no-split': 1 });
  assert.equal(await project.cat('news'), [
    { id: '2016/1#1', split: 'train', words: ['Lyon', 'dort', '.'], entities: ['B-LOC', 'O', 'O'] },
    { id: '2016/1#2', split: 'train', words: ['Tout', 'va', '.'], entities: ['O', 'O', 'O'] },
    { id: '2017/1#1', split: 'dev', words: ['Nice', 'vote', '.'], entities: ['B-LOC', 'O', 'O'] },
  ]);
  assert.equal(await project.cat('table'), [{ split: 'dev', sentences: 1, tokens: 2, words: 3 }]);
});

test('a malformed line and an empty split each stop the run with one message', async () => {
  const project = new Project(
    { news: { ...news, split: { train: 2016, dev: 2018 } }, treebank: { use: 'dataset', dev: 'dev.conllu' } },
    { 'news.jsonl.gz': NEWS, 'dev.conllu': TREEBANK.with(2, '2 le').join('\n') },
  );
  assert.match(await project.fail(1, 'treebank'), 'dev.conllu: line 3: expected 10 columns');
  assert.match(await project.fail(1, 'news'), 'the dev split has no sentence whose id begins with 2018');
});

test('the longest prefix wins, shared sentences are counted, and Parquet from the hub names its classes', async () => {
  const tags = { feature: { names: ['O', 'B-LOC'], _type: 'ClassLabel' } };
  const project = new Project(
    {
      news: { ...news, files: 'news.jsonl', split: { train: 'n1', test: ['n10', 'n2'] } },
      texts: { use: 'dataset', format: 'labels', dev: 'texts.parquet' },
      hub: { use: 'dataset', format: 'bio', train: 'hub.parquet' },
    },
    { 'news.jsonl': article('n1', 'Nice vote.') + article('n10', 'Lyon dort.') + article('n2', 'Nice vote.') },
  );
  const schema = new parquet.ParquetSchema({
    tokens: { type: 'UTF8', repeated: true },
    ner_tags: { type: 'INT64', repeated: true },
  });
  const writer = await parquet.ParquetWriter.openFile(schema, project.at('hub.parquet'), { useDataPageV2: false });
  writer.setMetadata('huggingface', JSON.stringify({ info: { features: { ner_tags: tags } } }));
  await writer.appendRow({ tokens: ['à', 'Sète'], ner_tags: [0, 1] });
  await writer.close();
  const columns = new parquet.ParquetSchema({ text: { type: 'UTF8' }, label: { type: 'INT64' } });
  const texts = await parquet.ParquetWriter.openFile(columns, project.at('texts.parquet'), { useDataPageV2: false });
  texts.setMetadata('huggingface', JSON.stringify({ info: { features: { label: { names: ['1', '2'] } } } }));
  for (const label of [1, -1, 0]) await texts.appendRow({ text: `avis ${label}`, label });
  await texts.close();
  const { counts, warnings } = (await project.run()).news;
  assert.equal([counts['shared sentences'], warnings], [{ 'test also in train': 1 }, []]);
  assert.equal(
    (await project.cat('news')).map(({ split }) => split),
    ['train', 'test', 'test'],
  );
  assert.equal(
    (await project.cat('texts')).map(({ label }) => label),
    ['2', '1'],
  );
  assert.equal(await project.cat('hub'), [
    { id: 'train-1', split: 'train', words: ['à', 'Sète'], entities: ['O', 'B-LOC'] },
  ]);
});

test('a file in two splits is refused, by name or by content', async () => {
  const sentence = TREEBANK.join('\n');
  const project = new Project(
    {
      glob: { use: 'dataset', train: 'a*.conllu', test: 'a.conllu' },
      copy: { use: 'dataset', train: 'a.conllu', dev: 'b.conllu' },
    },
    { 'a.conllu': sentence, 'b.conllu': sentence },
  );
  assert.match(await project.fail(2, 'glob'), 'a.conllu is in both "train" and "test"');
  assert.match(await project.fail(2, 'copy'), 'b.conllu in "dev" has the same content as a.conllu in "train"');
});

test('files that nothing can be learnt from are refused', async () => {
  const project = new Project(
    {
      withheld: { use: 'dataset', train: 'withheld.conllu' },
      bare: { use: 'dataset', format: 'bio', train: 'bare.bio' },
      notes: { use: 'dataset', train: ['a.conllu', 'notes.conllu'] },
      classes: { use: 'dataset', format: 'nli', train: 'numbers.tsv', dev: 'names.csv' },
    },
    {
      'withheld.conllu': TREEBANK.join('\n').replace(/ (le|lit) /g, ' _ '),
      'bare.bio': 'Il O\npleut O',
      'a.conllu': TREEBANK.join('\n'),
      'notes.conllu': '# nothing yet',
      'numbers.tsv': 'aa\tbb\t0\naa\tcc\t2',
      'names.csv': 'premise,hypothesis,label\na,b,vrai\na,c,faux',
    },
  );
  const { stderr } = await project.affinage('run', 'pipeline.yaml', '--keep-going');
  assert.match(stderr, '2 of 3 words are "_", so the text was withheld');
  assert.match(stderr, 'bare.bio: the train split has no entity');
  assert.match(stderr, 'notes.conllu: it holds no sentence');
  assert.match(stderr, 'and dev has vrai, faux');
});

test('one file of labelled texts is dealt by shares, whatever its order, with copies on the same side', async () => {
  const rows = Array.from({ length: 400 }, (_, row) => `${row < 200 ? 'avis' : 'AVIS '} ${row % 200},${row % 2}`);
  const texts = { use: 'dataset', format: 'labels', files: 'a.csv' };
  const project = new Project(
    { texts, reversed: { ...texts, files: 'b.csv' }, reseeded: { ...texts, seed: 2 } },
    { 'a.csv': ['text,label', ...rows].join('\n'), 'b.csv': ['text,label', ...rows.toReversed()].join('\n') },
  );
  const { counts } = (await project.run()).texts;
  const splitsOf = async (stage: string) =>
    (await project.cat(stage)).map(({ text, split }) => `${text} ${split}`).sort();
  const dealt = await splitsOf('texts');
  assert.equal(await splitsOf('reversed'), dealt);
  assert.not.equal(await splitsOf('reseeded'), dealt);
  assert.equal([counts.classes, counts['shared sentences']], [{ 0: 200, 1: 200 }, undefined]);
  assert.ok(Math.abs(counts.splits.train - 320) < 35 && counts.splits.dev > 0 && counts.splits.test > 0);
});

test('labels that are no set of classes are refused', async () => {
  const table = (...labels: string[]) => `text,label\n${labels.map((label, row) => `avis ${row},${label}\n`).join('')}`;
  const files = {
    'one.csv': table('a', 'a'),
    'ids.csv': table(...'abcdef'),
    'case.csv': table('pos', 'neg', 'POS'),
    'two.csv': table('a', 'b'),
  };
  const stage = (train: string, rest = {}) => ({ use: 'dataset', format: 'labels', train, ...rest });
  const project = new Project(
    { one: stage('one.csv'), ids: stage('ids.csv'), case: stage('case.csv'), cut: stage('two.csv', { limit: 1 }) },
    files,
  );
  const { stderr } = await project.affinage('run', 'pipeline.yaml', '--keep-going');
  assert.match(stderr, 'one.csv: the dataset has only one class, "a"');
  assert.match(stderr, 'ids.csv: 6 texts have 6 different labels');
  assert.match(stderr, 'case.csv: line 4: the label is "POS", where line 2 has "pos"');
  assert.match(stderr, 'two.csv: the train split has only one class');
});

test.run();
