import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { LocalExecutor } from '../../engine/executors/local.js';
import { readFastText } from '../../lib/formats/fasttext.js';
import { loadedSize } from '../../lib/formats/loaded-size.js';
import { downloadLimitAt, withinLimit } from '../../lib/io/download-limit.js';
import { CrawlServer } from '../support/crawl-server.js';
import { dump, page } from '../support/dump.js';
import { LID_MODEL } from '../support/fasttext.js';
import { Project } from '../support/project.js';
import { wetFile } from '../support/wet.js';

test("a service's host has its limit, which a stage may change", async () => {
  const cases: [string, number | undefined, number][] = [
    ['https://dumps.wikimedia.org/frwiki/a.bz2', undefined, 3],
    ['https://data.commoncrawl.org/contrib/a.gz', undefined, 10],
    ['https://data.commoncrawl.org/contrib/a.gz', 15, 15],
    ['https://notwikimedia.org/a.bz2', undefined, 20],
    ['crawl/crawl-data/a.gz', 10, 20],
    ['s3://bucket/a.gz', 4, 4],
    ['s3://commoncrawl/crawl-data/a.gz', undefined, 20],
    ['hf://datasets/dairy/set@main/a.gz', 2, 2],
  ];
  for (const [location, chosen, expected] of cases) {
    let [running, most] = [0, 0];
    const work = async () => {
      most = Math.max(most, ++running);
      await setTimeout(1);
      running--;
    };
    await Promise.all(Array.from({ length: 20 }, () => withinLimit(downloadLimitAt(location, chosen), work)));
    assert.is(most, expected, location);
  }
  assert.is(downloadLimitAt('s3://commoncrawl/crawl-data/a.gz', undefined, 10), undefined);
});

test('two stages share a limit on downloads, which holds when rows are recomputed and enters no key', async () => {
  const server = await CrawlServer.start();
  server.delayMs = 150;
  for (const crawl of ['A', 'B'])
    server.addCrawl(
      crawl,
      [0, 1].map((file) => Buffer.from(wetFile(crawl + file, ['Le brie coule.']))),
    );
  const crawls = (downloads: number) => {
    const common = { use: 'crawl-sample', count: 'all', 'base-url': server.url, resources: { downloads } };
    return { a: { ...common, crawl: 'A' }, b: { ...common, crawl: 'B' } };
  };
  const project = new Project(crawls(1));
  await project.run('--workers', '2');
  server.requests.length = 0;
  const unique = { use: 'dedup', from: ['a', 'b'] };
  project.stages({ ...crawls(1), unique });
  await project.run('--workers', '2');
  assert.equal([server.requests.length, server.mostInFlight], [4, 1]);
  project.stages({ ...crawls(5), unique });
  assert.equal(
    Object.values<{ ran: number }>(await project.run()).map(({ ran }) => ran),
    [0, 0, 0],
  );
  server.stop();
});

test("the stages that read a mirror of Wikimedia's dumps make 3 requests at once, questions included", async () => {
  const server = await CrawlServer.start();
  server.delayMs = 300;
  const xml = Buffer.from(dump(page('Brie', 'Le brie coule.')));
  const wikis = ['frwiki', 'dewiki', 'eswiki', 'itwiki'];
  const stages = wikis.map((wiki) => [wiki, { use: 'wikipedia', wiki, date: '2024-01', 'base-url': server.url }]);
  const project = new Project(Object.fromEntries(stages));
  for (const wiki of wikis)
    server.faults.set(`other/mediawiki_content_current/${wiki}/2024-01-01/xml/bzip2/SHA256SUMS`, [{ status: 403 }]);
  assert.match(await project.fail(1, '--keep-going'), /403 Forbidden.*AFFINAGE_CONTACT/);
  assert.is(server.mostInFlight, 3);

  server.mostInFlight = 0;
  for (const wiki of wikis) server.files.set(`${wiki}.xml`, xml);
  project.stages({ all: { use: 'wikipedia', files: wikis.map((wiki) => `${server.url}/${wiki}.xml`) } });
  server.delayMs = 1000;
  await project.run('--workers', '4');
  assert.is(server.mostInFlight, 3);
  server.stop();
});

test('only as many workers load a large file as the memory has room for', async () => {
  const stage = `
import { writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { threadId } from 'node:worker_threads';
import { file, z } from 'affinage';
export default { name: 'detect', input: 'documents', output: 'documents', params: z.strictObject({ model: file() }),
  phases: { async map(batch) { writeFileSync('threads/' + threadId, ''); await setTimeout(100); return batch; } } };`;
  const texts = Object.fromEntries([0, 1, 2, 3].map((index) => [`${index}.txt`, `Texte ${index}\n`]));
  const project = new Project(
    { text: { use: 'read', files: '*.txt' }, detect: { use: './detect.js', from: 'text', model: 'model.bin' } },
    { ...texts, 'detect.js': stage, 'model.bin': '', 'threads/.keep': '' },
  );
  truncateSync(project.at('model.bin'), 30_000_000);
  assert.match(await project.fail(2, '--memory', '910MB'), /one worker needs 930 MB, since it loads model.bin/);
  await project.run('--workers', '2', '--memory', '1.52GB');
  assert.is(readdirSync(project.at('threads')).length - 1, 1);
});

test('a quantised or compressed model counts at its size in memory', async () => {
  const sizeOf = (bytes: Uint8Array) =>
    loadedSize({ path: new Project(undefined, { model: bytes }).at('model'), size: bytes.length }).then(
      ({ size }) => size,
    );
  const { words, labels, keptBuckets = [], dimensions } = readFastText(LID_MODEL, 'lid');
  const decoded = 4 * dimensions * (words.length + labels.length + keptBuckets.length / 2);
  assert.is(await sizeOf(readFileSync(LID_MODEL)), decoded);
  assert.is(await sizeOf(gzipSync('\\data\\\nngram 1=1000\nngram 2=9000\n')), 240_000);
  assert.is(await sizeOf(gzipSync('a'.repeat(1000)).subarray(0, 15)), 15);
});

test("a Slurm job's memory limits its workers", () => {
  process.env.SLURM_MEM_PER_NODE = '1500';
  assert.is(new LocalExecutor(8).width, 2);
});

test.run();
