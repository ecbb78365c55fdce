import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../lib/algorithms/random.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { decodeParquet } from '../../lib/formats/parquet.js';
import { diffCorpora } from '../../lib/metrics/corpus-diff.js';
import { documents } from '../../schemas/corpus.js';
import { Project } from '../support/project.js';

const lines = (from: number) =>
  Array.from({ length: 10 }, (_, at) =>
    JSON.stringify({ id: `d${from + at}`, text: `menu\ntext ${from + at}`, score: from + at }),
  );
const project = new Project(
  {
    docs: { use: 'read', files: '*.jsonl' },
    high: { use: 'where', from: 'docs', keep: 'score >= 5', 'keep-rejected': true },
    unique: { use: 'dedup', from: 'docs', unit: 'line' },
  },
  { 'a.jsonl': lines(0).join('\n'), 'b.jsonl': lines(10).join('\n') },
);
const diff = (...args: string[]) => project.succeed('diff', 'pipeline.yaml', ...args);

test.before(async () => void (await project.run('--workers', '1')));

test('diff counts and quotes what two stages keep differently, or one stage now and earlier', async () => {
  const text = await diff('high', 'unique');
  assert.match(text, /only in high +0 .*only in unique +5 .*with other text +15 +175 B → 100 B/s);
  assert.match(text, /\n {2}d\d+\n {4}- menu\n/);
  const [change] = JSON.parse(await diff('high', 'unique', '--json')).changed.examples;
  assert.equal([change.first_text, change.only_first], [`menu\n${change.second_text}`, ['menu']]);
  const set = ['--set', 'high.keep=score >= 7'];
  const [{ id }] = JSON.parse(await project.succeed('log', 'pipeline.yaml', '--json')).runs;
  await project.run('high', '--workers', '1', ...set);
  const { settings, same, only_first, only_second } = JSON.parse(await diff('high', '--at', id, '--json', ...set));
  assert.equal(settings, { keep: { first: 'score >= 5', second: 'score >= 7' } });
  assert.equal([same.documents, only_first.bytes, only_second.documents], [13, 22, 0]);
  assert.equal(only_first.examples.map(({ text }) => text).sort(), ['menu\ntext 5', 'menu\ntext 6']);
});

test('through the disk, with ids that repeat, it counts as a comparison in memory does', () => {
  const random = new Random(3);
  const corpora = [900, 700].map((length) =>
    Array.from({ length }, () => ({ id: `${random.below(600)}`, url: '', text: `${random.below(3)}` })),
  );
  const shared = (keyOf: (row: { id: string; text: string }) => string) => {
    const others = corpora[1].map(keyOf);
    return corpora[0].filter((row) => others.includes(keyOf(row)) && others.splice(others.indexOf(keyOf(row)), 1))
      .length;
  };
  const [equal, namesakes] = [shared(({ id, text }) => `${id} ${text}`), shared(({ id }) => id)];
  let folders = 0;
  const { same, changed, only } = diffCorpora(
    corpora.map((rows) => [rows.slice(0, 300), rows.slice(300)].map((part) => batchFromRows(documents, part))),
    {
      rows: 1600,
      examples: 2,
      partitionRecords: 200,
      bufferBytes: 1,
      newFolder: () => project.at(`spill/${folders++}`),
    },
  );
  assert.equal(
    [same, changed.documents, only[0].documents, only[1].documents],
    [equal, namesakes - equal, 900 - namesakes, 700 - namesakes],
  );
  assert.equal([folders, readdirSync(project.at('spill'))], [2, []]);
});

test('cat takes the first rows or a seeded sample, and path gives the rejects', async () => {
  const ids = async (...args: string[]) => (await project.cat('docs', ...args)).map(({ id }) => id);
  const [first, drawn, again, other, folder] = await Promise.all([
    ids('--limit', '11'),
    ids('--sample', '6'),
    ids('--sample', '6', '--seed', '1'),
    ids('--sample', '6', '--seed', '2'),
    project.path('high', '--rejected'),
  ]);
  assert.equal([first.length, first[10]], [11, 'd10']);
  assert.equal([new Set(drawn).size, drawn], [6, again]);
  assert.not.equal(drawn, other);
  const rejects = rowsOf(decodeParquet(readFileSync(`${folder}/part-00000.parquet`)));
  assert.equal(
    rejects.map(({ id, reason }) => `${id} ${reason}`),
    [0, 1, 2, 3, 4].map((at) => `d${at} condition`),
  );
});

test.run();
