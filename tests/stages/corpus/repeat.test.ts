import { readdirSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';

const SIZES = [1, 2, 3, 4, 5, 99, 100, 999, 1000, null];
const lines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join('\n');
const documents = lines(
  SIZES.map((size, at) => ({ id: `d${at}`, text: `page ${at}`, cluster_size: size, score: at / 10 })),
);
const timesGiven = (rows) => SIZES.map((_, at) => rows.filter(({ id }) => id === `d${at}`).length);
const isShard = (name) => name.endsWith('.parquet');
const texts = { use: 'read', files: 'a.jsonl' };

test('documents are repeated by the table, counted, traced, and kept in one split', async () => {
  const project = new Project(undefined, { 'a.jsonl': documents });
  project.write(
    'pipeline.yaml',
    `stages:
      texts: { use: read, files: a.jsonl }
      again: { use: repeat, from: texts }
      scored: { use: repeat, from: texts, by: score, copies: { 0.7: 2, 0.1: 0, 0.3: 1 } }
      parts: { use: split, from: again, shares: { a: 0.5, b: 0.5 } }`,
  );
  const { again, scored } = await project.run();
  const rows = await project.cat('again');
  assert.equal(timesGiven(rows), [1, 2, 3, 3, 5, 5, 8, 8, 1, 1]);
  assert.is(new Set(rows.slice(0, SIZES.length).map(({ id }) => id)).size, SIZES.length);
  const added = Object.values(again.counts['copies added']).reduce((total, count) => total + count);
  assert.equal([again.rows, again.counts['given once']], [SIZES.length + added, { 'no number': 1 }]);
  assert.equal(timesGiven(await project.cat('scored')), [1, 0, 0, 1, 1, 1, 1, 2, 2, 2]);
  assert.equal(scored.dropped, { 'no-copies': 2 });
  const inOne = timesGiven(await project.cat('parts@a'));
  assert.ok(inOne.every((times, at) => times === 0 || times === timesGiven(rows)[at]));
  const trace = await project.succeed('trace', 'pipeline.yaml', 'd2');
  assert.match(trace, /again +kept, given 3 times/);
  assert.match(trace, /scored +dropped.*no-copies/);
});

test('many copies are cut into shards of the usual size', async () => {
  const project = new Project(
    { texts, again: { use: 'repeat', from: 'texts', copies: { 1: 100 } } },
    { 'a.jsonl': lines([{ text: 'brie '.repeat(100_000), cluster_size: 1 }]) },
  );
  const { again } = await project.run();
  assert.equal([again.rows, readdirSync(await project.path('again')).filter(isShard).length], [100, 2]);
});

test('a column that is absent or holds no numbers is named', async () => {
  const project = new Project(
    { texts, again: { use: 'repeat', from: 'texts' }, worded: { use: 'repeat', from: 'texts', by: 'text' } },
    { 'a.jsonl': lines([{ text: 'brie' }]) },
  );
  assert.match(await project.fail(2, 'again'), 'annotate: true on near-dedup');
  assert.match(await project.fail(1, 'worded'), 'the column "text" is Utf8');
  project.write('a.wet', 'not even read');
  project.stages({
    crawl: { use: 'crawl-sample', files: 'a.wet' },
    distinct: { use: 'near-dedup', from: 'crawl' },
    again: { use: 'repeat', from: 'distinct' },
  });
  assert.match(await project.fail(2), 'annotate: true on near-dedup');
  project.write('a.jsonl', 'not even read');
  project.stages({ texts, distinct: { use: 'near-dedup', from: 'texts' }, again: { use: 'repeat', from: 'distinct' } });
  assert.match(await project.fail(2), '"distinct" does not add. Set annotate: true');
});

test.run();
