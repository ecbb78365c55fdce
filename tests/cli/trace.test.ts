import { rmSync } from 'node:fs';
import glob from 'fast-glob';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../lib/algorithms/random.js';
import { CrawlServer } from '../support/crawl-server.js';
import { Project } from '../support/project.js';
import { wetFile, wetRecord } from '../support/wet.js';

const TIDY = `
import { defineFilter } from 'affinage';
export default defineFilter({
  name: 'tidy',
  judgeDocument: ({ text }) => (text.includes('casino') ? 'spam' : undefined),
  judgeLine: (line) => (line.startsWith('menu') ? 'menu' : line === '' ? 'blank' : undefined),
});`;

const random = new Random(1);
const words = Array.from({ length: 500 }, () => String.fromCharCode(...[0, 0, 0, 0].map(() => 97 + random.below(26))));
// Each version is close to the next, but the first and the last share nothing.
const versions = Array.from({ length: 51 }, (_, step) => words.slice(5 * step, 5 * step + 250).join(' '));

const project = new Project(
  {
    crawl: { use: 'crawl-sample', files: '*.wet', store: false },
    tidy: { use: './tidy.js', from: 'crawl' },
    full: { use: 'compact', from: 'tidy' },
    near: { use: 'near-dedup', from: 'full' },
    unique: { use: 'dedup', from: 'near', 'keep-rejected': true },
    unshared: { use: 'dedup', from: 'tidy', keep: 'none', normalize: 'ccnet' },
  },
  {
    'tidy.js': TIDY,
    'a.wet': wetFile('a', ['one two three four five six\nshared line', versions[0], versions[50]]),
    'b.wet':
      wetFile('b', ['menu \x1b[2J\nits own\n\nshared line\nits own', ...versions.slice(1, 50)]) +
      ['twin', 'twin casino', 'twin'].map((text) => wetRecord({ text, id: '<twin>' })).join(''),
  },
);

async function trace(name: string, ...args: string[]) {
  return JSON.parse(await project.succeed('trace', 'pipeline.yaml', name, '--json', ...args)).documents;
}

test.before(() => project.run('--workers', '1'));

test('trace says which lines went, why, and where their first copy is, as plain text', async () => {
  assert.equal((await project.succeed('trace', 'pipeline.yaml', 'https://example.org/b/0')).split(/\n */), [
    'https://example.org/b/0 (<urn:b:0>)',
    'crawl     5 lines, from b.wet',
    'tidy      2 lines went, leaving 3',
    'line 1, menu: "menu \\u001b[2J"',
    'line 3, blank: ""',
    'full      kept',
    'near      kept',
    'unique    2 lines went, leaving 1',
    'line 4, duplicate: "shared line"',
    'first copy in https://example.org/a/0 (<urn:a:0>)',
    'line 5, duplicate: "its own"',
    'first copy under this same id',
    'unshared  2 lines went, leaving 1',
    'line 4, duplicate: "shared line"',
    'first copy in https://example.org/a/0 (<urn:a:0>)',
    'line 5, duplicate: "its own"',
    'first copy under this same id',
    '',
  ]);
});

test('the first of a cluster is found through a chain of near copies', async () => {
  const [{ steps }] = await trace('urn:a:2', 'near');
  const copy = { id: '<urn:a:1>', url: 'https://example.org/a/1', first: true };
  assert.equal(steps.at(-1), { stage: 'near', outcome: 'dropped', reason: 'near-duplicate', copy, removed: [] });
});

test('documents that share an id are told apart', async () => {
  const ends = (await trace('<twin>', 'near')).map(({ steps }) => steps.at(-1));
  assert.equal(
    ends.map(({ stage, outcome, reason }) => `${stage} ${reason ?? outcome}`),
    ['near kept', 'tidy spam', 'near near-duplicate'],
  );
});

test('without the files of the exchange, a first copy that went is still explained', async () => {
  for (const path of await glob(project.at('artifacts/objects/*/*.arrow'))) rmSync(path);
  const [{ steps }] = await trace('urn:a:0', 'unshared');
  const copy = { id: '<urn:b:0>', url: 'https://example.org/b/0', first: false };
  assert.equal(steps.at(-1).removed, [{ line: 2, reason: 'duplicate', text: 'shared line', copy }]);
});

test('of a remote crawl, only the one file is fetched again', async () => {
  const server = await CrawlServer.start();
  for (const name of ['a', 'b']) server.files.set(name, Buffer.from(wetFile(name, ['menu\ntext', 'casino'])));
  const crawl = { use: 'crawl-sample', files: [`${server.url}/a`, `${server.url}/b`] };
  const remote = new Project({ crawl, tidy: { use: './tidy.js', from: 'crawl' } }, { 'tidy.js': TIDY });
  await remote.run('--workers', '1');
  server.requests.length = 0;
  assert.match(await remote.succeed('trace', 'pipeline.yaml', 'urn:b:0'), 'line 1, menu: "menu"');
  const lost = await remote.affinage('trace', 'pipeline.yaml', 'urn:b:1');
  server.stop();
  assert.equal([lost.status, server.requests.map(({ path }) => path)], [1, ['b']]);
  assert.match(lost.stderr, /no document has .* urn:b:1\. The rows of "crawl" are not stored/);
});

test.run();
