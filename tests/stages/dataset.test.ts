import { gzipSync } from 'node:zlib';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../support/project.js';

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

test.run();
