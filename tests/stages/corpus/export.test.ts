import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import parquetjs from 'parquetjs-lite';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';

const ROWS = [
  { id: 'a', url: 'https://example.org/', text: '\ufeffÉté "chaud"\n\nun\u2028deux\u0085\\' },
  { id: 'b', url: '', text: ' ' },
  { id: 'c', url: '', text: '😀' },
];
const docs = { use: 'read', files: 'docs.jsonl' };
const JSONL = 'part-00000-of-00001.jsonl';

function projectWith(stages: object, files = {}) {
  return new Project(
    { docs, ...stages },
    { 'docs.jsonl': ROWS.map((row) => JSON.stringify(row)).join('\n'), ...files },
  );
}

function parseLines(text: string) {
  return text.match(/^.+$/gm)?.map((line) => JSON.parse(line));
}

function visible(folder: string) {
  return readdirSync(folder).filter((name) => name !== '.affinage-export');
}

test('each format holds the documents, as another reader sees them', async () => {
  const project = projectWith({
    jsonl: { use: 'export', from: 'docs', to: 'jsonl' },
    parquet: { use: 'export', from: 'docs', to: 'parquet', format: 'parquet' },
    text: { use: 'export', from: 'docs', to: 'one/corpus.txt.gz' },
  });
  await project.run();
  assert.equal(parseLines(project.read(`jsonl/${JSONL}`)), ROWS);
  const text = gunzipSync(readFileSync(project.at('one/corpus.txt.gz'))).toString();
  assert.is(text, '\ufeffÉté "chaud"\nun\u2028deux\u0085\\\n\n😀\n\n');
  const reader = await parquetjs.ParquetReader.openFile(project.at('parquet/part-00000-of-00001.parquet'));
  const cursor = reader.getCursor();
  for (const row of ROWS) assert.equal(await cursor.next(), row);
  await reader.close();
  const [listed] = await project.cat('text');
  assert.equal([listed.file, listed.rows], ['corpus.txt.gz', 2]);
});

test('the destination is checked on every run, and only files that export wrote are replaced or removed', async () => {
  const project = projectWith({ out: { use: 'export', from: 'docs', to: 'out' } }, { 'out/notes.md': 'mine' });
  await project.run();
  const exported = project.read(`out/${JSONL}`);
  assert.is((await project.run()).out.ran, 0);

  rmSync(project.at(`out/${JSONL}`));
  project.write(`out/.${JSONL}.00000000-0000-0000-0000-000000000000.partial`, 'left by a killed run');
  await project.run();
  assert.is(project.read(`out/${JSONL}`), exported);

  project.write('out/mine.jsonl', '{}');
  const { stderr } = await project.affinage('run', 'pipeline.yaml', '--set', 'out.format=text');
  assert.equal(visible(project.at('out')).sort(), ['mine.jsonl', 'notes.md', 'part-00000-of-00001.txt']);
  assert.match(stderr, 'such as mine.jsonl');

  project.write(`out/${JSONL}`, 'mine');
  assert.match(await project.fail(2), 'export did not write it');
  assert.is(project.read(`out/${JSONL}`), 'mine');
  assert.ok(existsSync(project.at('out/part-00000-of-00001.txt')));

  rmSync(project.at('out'), { recursive: true });
  await project.run();
  assert.is(project.read(`out/${JSONL}`), exported);
});

test('rows from sources with different columns all get every column', async () => {
  const page = '<page><title>Brie</title><ns>0</ns><id>1</id><revision><text>Un fromage.</text></revision></page>';
  const stages = {
    wiki: { use: 'wikipedia', files: 'dump.xml' },
    out: { use: 'export', from: ['docs', 'wiki'], to: 'all.jsonl' },
  };
  const project = projectWith(stages, { 'dump.xml': `<mediawiki>${page}</mediawiki>` });
  await project.run();
  assert.equal(
    parseLines(project.read('all.jsonl'))?.map(({ title }) => title),
    [null, null, null, 'Brie'],
  );
});

test('a name that contradicts the format is refused before anything runs', async () => {
  const project = projectWith({ out: { use: 'export', from: 'docs', to: 'all.jsonl', format: 'text' } });
  assert.match(await project.fail(2), 'ends in .jsonl, but the format is text');
});

test.run();
