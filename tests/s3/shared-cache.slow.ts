import { createHash } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sum } from '../../lib/algorithms/collections.js';
import { Random } from '../../lib/algorithms/random.js';
import { crawlFiles, folderHashes, ran } from '../support/corpus.js';
import { LID_MODEL } from '../support/fasttext.js';
import { FaultyProxy } from '../support/faulty-proxy.js';
import { Project } from '../support/project.js';
import { ENDPOINT, freshBucket, READER } from '../support/s3.js';
import { cacheAt, corpusProject, testSharedCache } from '../support/shared-cache-suite.js';
import { smallProject } from '../support/small.js';

const FILE = 'pipeline.yaml';
const KILLS = Number(process.env.KILLS ?? 5);
const bucket = await freshBucket();
const proxy = await FaultyProxy.start(ENDPOINT);
let caches = 0;
const freshAddress = async () => `${bucket}/équipe ${caches++}`;

test.before.each(() => proxy.reset());
test.after(() => proxy.stop());

testSharedCache(freshAddress);

function behindProxy(project: Project) {
  project.env = { AWS_ENDPOINT_URL: proxy.url };
  return project;
}

/** Every object is what its name says, and every record and manifest has all that it names. */
async function assertSound(cache: Awaited<ReturnType<typeof cacheAt>>, checked = new Set<string>()) {
  const names = await cache.names();
  const hashes = new Set(names.map((name) => name.split('/')[2].slice(0, 64)));
  for (const name of names.filter((one) => !checked.has(one))) {
    checked.add(name);
    const bytes = await cache.read(name);
    if (/^(objects|lists)/.test(name)) assert.match(name, createHash('sha256').update(bytes).digest('hex'));
    else {
      const { shards, rejects, files } = JSON.parse(String(bytes)).value;
      for (const item of [...shards, ...rejects, ...Object.values(files)])
        assert.ok(hashes.has(item.sha256 ?? item), name);
    }
  }
}

test('after oscar has run from a bucket, an empty store prints Table 1 for under 1% of the cache', async () => {
  const [source, cache] = [
    await freshBucket({ ...crawlFiles(4, 2000), 'lid.ftz': readFileSync(LID_MODEL) }),
    await cacheAt(await freshAddress()),
  ];
  const oscar = [
    'run',
    'oscar',
    '--set',
    `files=${source}/crawl/*.wet`,
    '--set',
    `detector=${source}/lid.ftz`,
    ...cache.flags,
  ];
  const tableOf = (summary: string) => summary.split('\n\n').at(-1);
  const made = await new Project().succeed(...oscar);
  const found = await behindProxy(new Project()).succeed(...oscar);
  assert.match(tableOf(found), /tokens.*\ntable1/);
  assert.is(tableOf(found), tableOf(made));
  assert.equal(
    found
      .split('\n\n')[0]
      .split('\n')
      .slice(1)
      .filter((row) => row.split(/ +/)[1] !== '0'),
    [],
  );
  const share = proxy.downloaded / sum(await cache.entries(), ({ size }) => size);
  assert.ok(share < 0.01, `${share}`);
});

test('a cache that cannot be reached, found or written is named once, and the run goes on', async () => {
  const closed = await FaultyProxy.start(ENDPOINT);
  closed.stop();
  const cases = [
    [await freshAddress(), { AWS_ENDPOINT_URL: closed.url }, /going on without the shared cache s3:.*ECONNREFUSED/],
    ['s3://no-such-bucket/cache', {}, /going on without the shared cache s3:.*bucket/],
    [await freshAddress(), { AWS_SECRET_ACCESS_KEY: 'wrong-secret' }, /going on without the shared cache s3:/],
    [await freshAddress(), READER, /publishing no more to the shared cache s3:/],
  ] as const;
  for (const [address, env, message] of cases) {
    const project = Object.assign(smallProject(), { env });
    const { status, stderr } = await project.affinage('run', FILE, '--remote', address);
    assert.equal([status, stderr.match(/warning/g)?.length], [0, 1], stderr);
    assert.match(stderr, message);
    assert.not.match(stderr, /-secret/);
  }
});

test('a cache that goes away in the middle of a run costs only time', async () => {
  const cache = await cacheAt(await freshAddress());
  const [first, second] = [smallProject(), behindProxy(smallProject())];
  const changed = ['--set', 'unique.keep=none'];
  await first.run(...cache.flags);
  proxy.treat = ({ method, path }) =>
    method === 'GET' && path.includes('/objects/') ? { status: 403, code: 'ExpiredToken' } : undefined;
  await Promise.all([first.run(...changed), second.run(...changed, ...cache.flags)]);
  assert.equal(await second.cat('unique', ...changed), await first.cat('unique', ...changed));
});

test('through a proxy that drops and throttles, a cache is filled and read whole', async () => {
  const cache = await cacheAt(await freshAddress());
  const [first, second] = [behindProxy(corpusProject()), behindProxy(corpusProject())];
  proxy.misbehave(9);
  await first.run(...cache.flags);
  await assertSound(cache);
  assert.equal(ran(await second.run(...cache.flags)), {});
  assert.equal(await folderHashes(second, 'shards', ...cache.flags), await folderHashes(first, 'shards'));
});

test(`${KILLS} kills during uploads leave nothing partial, and the next run completes the cache`, async () => {
  const stages = { crawl: { use: 'crawl-sample', files: 'crawl/*.wet' }, unique: { use: 'dedup', from: 'crawl' } };
  const project = behindProxy(new Project(stages, crawlFiles(4 * KILLS, 200)));
  const [cache, random, checked] = [await cacheAt(await freshAddress()), new Random(1), new Set<string>()];
  for (let kill = 0; kill < KILLS; kill++) {
    const { child, ended } = project.start(...cache.flags);
    let uploadsLeft = 1 + random.below(8);
    proxy.treat = ({ method }) => {
      if (method === 'PUT' && --uploadsLeft === 0) process.kill(-(child.pid as number), 'SIGKILL');
      return uploadsLeft < -1 ? { drops: 'request' } : undefined;
    };
    assert.is(await ended, null);
    await assertSound(cache, checked);
  }
  proxy.reset();
  await project.run(...cache.flags);
  const made = await folderHashes(project, 'unique');
  rmSync(project.at('artifacts'), { recursive: true });
  assert.equal(ran(await project.run(...cache.flags)), {});
  assert.equal(await folderHashes(project, 'unique', ...cache.flags), made);
});

test.run();
