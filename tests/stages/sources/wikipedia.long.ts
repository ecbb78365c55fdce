import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { CrawlServer } from '../../support/crawl-server.js';
import { dump, page } from '../../support/dump.js';
import { Project } from '../../support/project.js';

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}.xml.bz2`, import.meta.url));

test("renders a user's templates, and counts the unknown ones by name", async () => {
  const text = '{{Bandeau}}\nNé en {{Bloaz|1900}} ({{Mystère|a}}), à {{unité|2|m}}.<ref>{{Caché}}</ref>';
  const wiki = { use: 'wikipedia', files: 'a.XML.GZ', 'template-table': { bloaz: 'l’an {n|1}' } };
  const project = new Project({ wiki }, { 'a.XML.GZ': gzipSync(dump(page('Brie', text))) });
  assert.equal((await project.run()).wiki.counts, {
    'templates in prose': { rendered: 2, unknown: 1 },
    'unknown templates': { mystère: 1 },
    'unknown templates outside prose': { bandeau: 1 },
    'removed for a hole': { asides: 1 },
    'characters of prose': { kept: 'Né en l’an 1900, à 2 m.'.length },
  });
  const url = 'https://example.org/wiki/Brie';
  assert.equal(await project.cat('wiki'), [{ id: '4', url, text: 'Né en l’an 1900, à 2 m.', title: 'Brie' }]);
});

test("a dump with the English header goes by its file's name", async () => {
  const sample = dump(page('Brie', '{{date|1901-03-04}}.')).replace('xml:lang="fr"', 'xml:lang="en"');
  const files = { 'enwiki-sample.xml': sample, 'frwiki-sample.xml': sample };
  const project = new Project({ wiki: { use: 'wikipedia', files: '*.xml' } }, files);
  await project.run();
  assert.equal(
    (await project.cat('wiki')).map(({ text }) => text),
    ['4 March 1901.', '4 mars 1901.'],
  );
});

test('a multistream dump is shared among tasks, unless its streams end in mid-page', async () => {
  const wiki = { use: 'wikipedia', 'part-size': 1 };
  const project = new Project({
    shared: { ...wiki, files: fixture('multistream') },
    whole: { ...wiki, files: fixture('parallel') },
  });
  const { shared, whole } = await project.run();
  assert.equal([shared.ran, whole.ran, whole.rows], [5, 2, 6]);
  assert.equal(
    (await project.cat('shared')).map(({ url, text }) => `${url} ${text}`),
    [1, 2, 3, 4, 5, 6].map((number) => `https://example.org/wiki/P${number} Texte ${number}.`),
  );
});

test('a truncated dump stops the run, or gives its whole pages on request', async () => {
  const cut = dump(page('A', 'Un.'), page('B', 'Deux.')).split('Deux')[0];
  const project = new Project({ wiki: { use: 'wikipedia', files: 'cut.xml' } }, { 'cut.xml': cut });
  assert.match(await project.fail(1), /cut\.xml: line \d+, from byte \d+, in page "B": the dump is truncated/);
  const { wiki } = await project.run('--set', 'wiki.on-error=skip');
  assert.equal([wiki.rows, wiki.dropped], [1, { 'rest-of-file': 1 }]);
});

const FOLDER = 'other/mediawiki_content_current/zh_yuewiki/';

/** Lays a month out as Wikimedia does. A dump is known by its content, so these need not be compressed. */
function publish(server: CrawlServer, date: string, isComplete = true) {
  const sums = ['p10p19', 'p2p9'].map((pages) => {
    const name = `zh_yuewiki-${date}-${pages}.xml.bz2`;
    const file = Buffer.from(dump(page(pages, `${date} ${pages}.`)));
    server.files.set(`${FOLDER}${date}/xml/bzip2/${name}`, file);
    return `${sha256(file)}  ${name}\n`;
  });
  if (isComplete) server.files.set(`${FOLDER}${date}/xml/bzip2/SHA256SUMS`, Buffer.from(sums.join('')));
  server.files.set(FOLDER, Buffer.from(`${server.files.get(FOLDER) ?? ''}<a href="${date}/">${date}/</a>\n`));
}

test('a run takes the newest complete export, and goes on with it when the server is gone', async () => {
  const server = await CrawlServer.start();
  publish(server, '2024-01-01');
  publish(server, '2024-02-01');
  publish(server, '2024-03-01', false);
  const project = new Project();
  const recipe = ['wikipedia', 'articles', '--set', 'language=zh-yue', '--set', `base-url=${server.url}`];
  const texts = async () => (await project.succeed('cat', ...recipe)).match(/2024[^"]+/g);
  await project.succeed('plan', ...recipe);
  assert.is(server.requests.length, 0);
  await project.succeed('run', ...recipe);
  assert.equal(await texts(), ['2024-02-01 p2p9.', '2024-02-01 p10p19.']);

  publish(server, '2024-03-01');
  await project.succeed('run', ...recipe);
  server.stop();
  const offline = await project.affinage('run', ...recipe);
  assert.is(offline.status, 0, offline.stderr);
  assert.match(offline.stderr, 'going on with the export of 2024-03-01');
  assert.equal(await texts(), ['2024-03-01 p2p9.', '2024-03-01 p10p19.']);
});

test('an export is named by its month or its folder, and refused if it is gone or does not match its hashes', async () => {
  const server = await CrawlServer.start();
  for (const month of ['01', '02', '03']) publish(server, `2024-${month}-01`);
  server.files.set(`${FOLDER}2024-03-01/xml/bzip2/zh_yuewiki-2024-03-01-p2p9.xml.bz2`, Buffer.from(dump()));
  const wiki = { use: 'wikipedia', wiki: 'zh_yuewiki', 'base-url': server.url };
  const project = new Project({
    dated: { ...wiki, date: 20240101 },
    folder: { use: 'wikipedia', files: `${server.url}/${FOLDER}2024-02/` },
    altered: { ...wiki, 'on-error': 'skip' },
    removed: { ...wiki, date: '2023-12' },
    misspelt: { ...wiki, wiki: 'frwikki' },
  });
  const errors = await project.fail(1, '--keep-going');
  assert.match(errors, /p2p9\.xml\.bz2: its SHA-256 is \w+, not the expected/);
  assert.match(errors, /no complete export of 2023-12-01.*the newest is 2024-03-01/);
  assert.match(errors, /frwikki\/: there is no complete export here/);
  server.stop();
  const { dated, folder } = await project.run('dated', 'folder');
  assert.equal([dated.rows, dated.ran, folder.rows, folder.ran], [2, 0, 2, 0]);
});

test.run();
