import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { SHARD_BYTES } from '../../../lib/arrow/shard-size.js';
import { drawPaths } from '../../../lib/formats/common-crawl.js';
import { CrawlServer } from '../../support/crawl-server.js';
import { Project } from '../../support/project.js';
import { wetFile, wetRecord } from '../../support/wet.js';

const CRAWL = 'CC-MAIN-2018-47';

/** A gzip member for each record, as Common Crawl writes them. */
function members(name: string, count: number) {
  return Array.from({ length: count }, (_, index) =>
    gzipSync(wetFile(`${name}-${index}`, [`Page ${index} à ${name}`])),
  );
}

function shardHashes(folder: string) {
  const names = readdirSync(folder).filter((name) => name.endsWith('.parquet'));
  return names.sort().map((name) => sha256(readFileSync(join(folder, name))));
}

test('a crawl that throttles and drops connections gives the bytes of the same files on disk', async () => {
  const server = await CrawlServer.start();
  const paths = server.addCrawl(
    CRAWL,
    ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => Buffer.concat(members(name, 5))),
  );
  for (const path of server.files.keys()) {
    server.faults.set(path, [{ status: 429, headers: { 'retry-after': '0' } }, { cutAfter: 60 }]);
  }
  const drawn = drawPaths(paths, 4, 7);
  const remote = { use: 'crawl-sample', crawl: CRAWL, count: 3, seed: 7, 'base-url': `${server.url}/`, store: true };
  const project = new Project({ remote, local: { use: 'crawl-sample', files: ['0.gz', '1.gz', '2.gz', '3.gz'] } });
  for (const [index, path] of drawn.entries()) project.write(`${index}.gz`, server.files.get(path) as Uint8Array);

  await project.run('--workers', '2');
  assert.ok(server.mostInFlight <= 2);
  server.requests.length = 0;
  const larger = await project.run('--set', 'remote.count=4');
  assert.equal([larger.remote.rows, [...new Set(server.requests.map(({ path }) => path))]], [20, [drawn[3]]]);
  const remoteShards = shardHashes(await project.path('remote', '--set', 'remote.count=4'));
  assert.is(remoteShards.length, 4);
  assert.equal(remoteShards, shardHashes(await project.path('local')));
  assert.match(await project.fail(2, '--set', 'remote.count=7'), 'has 6 WET files');
  server.stop();
});

test('the draw depends on the seed, and not on the order of the list', () => {
  const paths = Array.from({ length: 100 }, (_, index) => `path-${index}`);
  assert.equal(drawPaths(paths.toReversed(), 10, 1), drawPaths(paths, 10, 1));
  assert.not.equal(drawPaths(paths, 10, 2), drawPaths(paths, 10, 1));
});

test('a truncated file stops every run, unless it is to be skipped, counted and listed', async () => {
  const [first, second] = members('a', 2);
  const cut = Buffer.concat([first, second]).subarray(0, -40);
  const files = { 'cut.wet.gz': cut, 'odd.wet': `Exported on Monday\n${wetRecord({ text: 'Bonjour' })}` };
  const project = new Project({ crawl: { use: 'crawl-sample', files: 'cut.wet.gz' } }, files);
  for (let run = 0; run < 2; run++) {
    assert.match(await project.fail(1), `cut.wet.gz: byte ${cut.length}: the file is truncated`);
  }

  project.stages({ crawl: { use: 'crawl-sample', files: ['cut.wet.gz', 'odd.wet'], 'on-error': 'skip' } });
  const { stdout, stderr } = await project.affinage('run', 'pipeline.yaml', '--json');
  const { rows, dropped } = JSON.parse(stdout).stages.crawl;
  assert.equal([rows, dropped], [2, { 'bad-record': 1, 'rest-of-file': 1 }]);
  assert.match(stderr, /cut.wet.gz: skipped the rest of the file: byte \d+/);
  assert.match(stderr, 'odd.wet: skipped record 1');
});

test('a file cut between members fails its pinned hash, and a failed download is never skipped', async () => {
  const server = await CrawlServer.start();
  const whole = members('a', 2);
  server.files.set('a.wet.gz', whole[0]);
  const files = `${server.url}/a.wet.gz#sha256=${sha256(Buffer.concat(whole))}`;
  const project = new Project({ crawl: { use: 'crawl-sample', files, 'on-error': 'skip' } });
  assert.match(await project.fail(1), `a.wet.gz: its SHA-256 is ${sha256(whole[0])}`);
  server.stop();
});

test('a large file is cut into shards of bounded size', async () => {
  const texts = Array(9).fill('a'.repeat(SHARD_BYTES / 4));
  const files = { 'big.wet.gz': gzipSync(wetFile('big', texts), { level: 1 }) };
  const project = new Project({ crawl: { use: 'crawl-sample', files: 'big.wet.gz' } }, files);
  assert.is((await project.run()).crawl.rows, 9);
  assert.is(shardHashes(await project.path('crawl')).length, 3);
});

test('files and crawl exclude each other', async () => {
  const project = new Project({ crawl: { use: 'crawl-sample' } });
  assert.match(await project.fail(2), 'either "files" or "crawl"');
});

test.run();
