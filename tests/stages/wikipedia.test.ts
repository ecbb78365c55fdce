import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { dump, page } from '../support/dump.js';
import { Project } from '../support/project.js';

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}.xml.bz2`, import.meta.url));

test("renders a user's templates, and counts the unknown ones by name", async () => {
  const text = '{{Bandeau}}\nNé en {{Bloaz|1900}}{{Mystère|a}}, à {{unité|2|m}}.<ref>{{Caché}}</ref>';
  const wiki = { use: 'wikipedia', files: 'a.XML.GZ', 'template-table': { bloaz: 'l’an {n|1}' } };
  const project = new Project({ wiki }, { 'a.XML.GZ': gzipSync(dump(page('Brie', text))) });
  assert.equal((await project.run()).wiki.counts, {
    'templates in prose': { rendered: 2, unknown: 1 },
    'unknown templates': { mystère: 1 },
    'unknown templates outside prose': { bandeau: 1 },
  });
  const url = 'https://example.org/wiki/Brie';
  assert.equal(await project.cat('wiki'), [{ id: '4', url, text: 'Né en l’an 1900, à 2 m.', title: 'Brie' }]);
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

test.run();
