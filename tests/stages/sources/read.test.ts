import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { encodeParquet } from '../../../lib/formats/parquet.js';
import { documents } from '../../../schemas/corpus.js';
import { CrawlServer } from '../../support/crawl-server.js';
import { Project } from '../../support/project.js';

const NO_ROWS = readFileSync(new URL('../../lib/formats/fixtures/no-rows.parquet', import.meta.url));

test("a file's name picks its format, in any letter case, on disk or at a URL", async () => {
  const server = await CrawlServer.start();
  server.files.set('c.parquet', encodeParquet(batchFromRows(documents, [{ id: 'p', url: 'u', text: 'distant' }])));
  server.faults.set('c.parquet', [{ cutAfter: 50 }]);
  const line = '{"id": 1, "text": "un"}';
  const files = { 'A.JSONL.GZ': gzipSync(`${line}\n`), 'b.txt': gzipSync(`${line}\n`), 'empty.jsonl': '' };
  const project = new Project(
    { docs: { use: 'read', files: [...Object.keys(files), `${server.url}/c.parquet`], store: true } },
    files,
  );
  await project.run();
  const [json, text, parquet, ...rest] = await project.cat('docs');
  assert.equal([json, parquet, rest], [{ id: '1', url: '', text: 'un' }, { id: 'p', url: 'u', text: 'distant' }, []]);
  assert.is(text.text, line);
  assert.match(text.id, /^[\da-f]{24}-1$/);
  server.stop();
});

test('an unknown extension, a missing column and an empty download each name the file and the cause', async () => {
  const files = { 'a.dat': 'text\nun\n', 'b.jsonl': '{"titre": "a", "corps": "b"}\n', 'c.jsonl.gz': '' };
  const project = new Project({ docs: { use: 'read', files: 'a.dat' } }, files);
  assert.match(await project.fail(2), /a\.dat: its extension.*Set format/);
  assert.match(await project.fail(1, '--set', 'docs.files=b.jsonl'), /b\.jsonl: line 1.*"titre", "corps"/);
  assert.match(await project.fail(1, '--set', 'docs.files=c.jsonl.gz'), /c\.jsonl\.gz: byte 0: the file is truncated/);
});

test('a folder is read whatever its files are, and cat keeps a leading U+FEFF', async () => {
  const parquet = encodeParquet(batchFromRows(documents, [{ id: 'p', url: '', text: '\ufeffun' }]));
  const project = new Project(
    { docs: { use: 'read', files: 'in' } },
    {
      'in/000000_0': parquet,
      'in/AA/wiki_00': '{"text": "deux"}\n',
      'in/_SUCCESS': '',
      'in/b.CSV': 'text\ntrois\n',
      'in/part-00000': 'quatre\n',
      'in/part-00001.parquet': NO_ROWS,
    },
  );
  await project.run();
  assert.equal(
    (await project.cat('docs')).map(({ text }) => text),
    ['\ufeffun', 'deux', 'trois', 'quatre'],
  );
});

test('a file that gives no document fails with the cause, in every reader', async () => {
  const project = new Project(
    {
      nulls: { use: 'read', files: 'a.jsonl' },
      header: { use: 'read', files: 'b.csv' },
      crawl: { use: 'crawl-sample', files: 'c.wet' },
      wiki: { use: 'wikipedia', files: 'd.xml' },
    },
    {
      'a.jsonl': '{"text": null}\n',
      'b.csv': 'id,text\n',
      'c.wet': 'WARC/1.0\r\nWARC-Type: metadata\r\nContent-Length: 1\r\n\r\na\r\n\r\n',
      'd.xml': '<mediawiki xml:lang="fr"></mediawiki>',
    },
  );
  const message = await project.fail(1, '--keep-going', '--workers', '1');
  for (const cause of [
    /a.jsonl: .*no-text: 1/,
    /b.csv: it holds no record/,
    /c.wet: .*metadata: 1/,
    /d.xml: it holds no/,
  ])
    assert.match(message, cause);
});

test('a warning names the file of this run, though another of the same content was read', async () => {
  const content = '{"text":"un"}\n{broken\n';
  const reading = (files) => ({ docs: { use: 'read', files, 'on-error': 'skip' } });
  const project = new Project(reading('first.jsonl'), { 'first.jsonl': content, 'second.jsonl': content });
  assert.match((await project.run()).docs.warnings[0], 'first.jsonl: skipped line 2');
  project.stages(reading('second.jsonl'));
  const { ran, warnings } = (await project.run()).docs;
  assert.is(ran, 0);
  assert.match(warnings[0], 'second.jsonl: skipped line 2');
});

test.run();
