import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { drawPaths } from '../../../lib/formats/common-crawl.js';
import { CrawlServer } from '../../support/crawl-server.js';
import { Project } from '../../support/project.js';
import { response, warcFile } from '../../support/warc.js';

const PROSE =
  'La rivière traverse le village, puis elle descend lentement vers la mer en longeant les anciens moulins.';
const article = (text: string) =>
  `<html><title>Titre</title><nav><a href="/">Accueil</a></nav><p>${PROSE} ${text}</p></html>`;

test('pages are filtered, sampled and exported, and their text is cleaned, redacted, traced and reported', async () => {
  const kept = 'https://kept.example/a';
  const pages = {
    [kept]: article('Un cafÃ© ? Ã‰crivez Ã  lea@kept.example ou au 01 99 00 12 34.'),
    'https://www.ads.example/': article('Publicité.'),
    'https://kept.example/casino': article('Jeux.'),
  };
  const project = new Project(
    {
      pages: { use: 'warc', files: 'a.warc.gz' },
      allowed: {
        use: 'url-filter',
        from: 'pages',
        domains: 'lists/*/domains',
        words: ['words.txt'],
        'keep-rejected': true,
      },
      recent: { use: 'where', from: 'allowed', keep: "date >= '2024'" },
      drawn: { use: 'sample', from: 'pages', size: 1 },
      saved: { use: 'export', from: 'recent', to: 'pages.jsonl' },
      texts: { use: 'extract', from: 'recent' },
      clean: { use: 'clean', from: 'texts' },
      redacted: { use: 'redact', from: 'clean' },
      strict: { use: 'redact', from: 'clean', kinds: 'Phone' },
    },
    {
      'a.warc.gz': gzipSync(Buffer.concat([warcFile(pages), response('', {}, {}, 301)])),
      'lists/ads/domains': 'ads.example\n',
      'lists/other/domains': 'other.example\n',
      'words.txt': 'casino\n',
    },
  );
  const stages = await project.run('--workers', '2');
  assert.equal(
    [stages.pages.dropped, stages.allowed.dropped, stages.drawn.rows],
    [{ redirect: 1 }, { domain: 1, word: 1 }, 1],
  );
  assert.equal(stages.clean.counts['lines repaired'], { mojibake: 1 });
  assert.equal([stages.redacted.counts.replaced, stages.strict.counts.replaced], [{ email: 1 }, { phone: 1 }]);
  const { id: _, ...saved } = JSON.parse(project.read('pages.jsonl'));
  assert.equal(saved, { url: kept, date: '2024-05-18T01:58:10Z', html: pages[kept] });
  const [{ text }] = await project.cat('redacted');
  assert.is(text, `${PROSE} Un café ? Écrivez à email@example.com ou au 01 99 00 12 34.`);

  const trace = (url: string) => project.succeed('trace', 'pipeline.yaml', url, 'texts');
  assert.match(
    await trace(kept),
    /pages +a page, from a.warc.gz\nallowed +kept\nrecent +kept\ntexts +1 line of text, title/,
  );
  assert.match(await trace('https://www.ads.example/'), /allowed +dropped: domain\n$/);
  await project.succeed('report', 'pipeline.yaml', '--out', 'report.html');
  for (const words of ['of HTML', 'points to another address', 'a listed domain'])
    assert.match(project.read('report.html'), words);
});

test('a dropped response is kept by name and traced, and an empty list or result is warned of', async () => {
  const moved = { 'WARC-Target-URI': 'https://a.example/old', 'WARC-Record-ID': '<urn:old>' };
  const project = new Project(
    {
      pages: { use: 'warc', files: 'a.warc', 'keep-rejected': true, store: false },
      allowed: { use: 'url-filter', from: 'pages', domains: ['ours.txt', 'empty.txt'] },
    },
    {
      'a.warc': Buffer.concat([warcFile({ 'https://a.example/': article('') }), response('', {}, moved, 301)]),
      'ours.txt': 'a.example\n',
      'empty.txt': '# none yet\n',
    },
  );
  const { stderr } = await project.affinage('run', 'pipeline.yaml', '--workers', '1');
  assert.match(stderr, 'stage "allowed": it kept nothing of its 1 row (domain 1)');
  assert.match(stderr, 'list 2 of the 2 in "domains" has no entry');
  assert.equal(JSON.parse(await project.succeed('cat', 'pipeline.yaml', 'pages', '--rejected')), {
    id: '<urn:old>',
    url: 'https://a.example/old',
    line: 0,
    reason: 'redirect',
    text: '',
  });
  assert.match(await project.succeed('trace', 'pipeline.yaml', 'https://a.example/old'), /pages +dropped: redirect\n$/);
});

test('files are drawn from the list of WARC files, and a dropped download goes on', async () => {
  const server = await CrawlServer.start();
  const files = [0, 1, 2].map((at) => gzipSync(warcFile({ [`https://example.org/${at}`]: article('') })));
  const paths = server.addCrawl('CC-TEST', files, 'warc');
  for (const path of paths) server.faults.set(path, [{ status: 503 }, { cutAfter: 50 }]);
  const project = new Project({
    pages: { use: 'warc', crawl: 'CC-TEST', count: 2, 'base-url': server.url, store: true },
  });
  await project.run('--workers', '1');
  server.stop();
  assert.equal(
    (await project.cat('pages')).map(({ url }) => url),
    drawPaths(paths, 2, 1).map((path) => `https://example.org/${paths.indexOf(path)}`),
  );
});

test('init puts extract after warc, and a pipeline without it is told to', async () => {
  const project = new Project(undefined, {
    'site/a.warc': warcFile({ 'https://a.example/': article('') }),
    'site/urls.txt': 'a',
  });
  await project.succeed('init', 'site', '--language', 'fr');
  const { stages } = parse(project.read('pipeline.yaml'));
  assert.equal([stages.pages.use, stages.texts.use], ['warc', 'extract']);
  assert.is((await project.run('--workers', '1')).unique.rows, 1);
  project.stages({ pages: { use: 'warc', files: 'site/a.warc' }, unique: { use: 'dedup', from: 'pages' } });
  assert.match(await project.fail(2), 'put extract first');
});

test.run();
