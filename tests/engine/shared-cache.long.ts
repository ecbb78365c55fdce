import { existsSync, mkdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { withChecksum } from '../../engine/store/documents.js';
import { digestOf } from '../../engine/task/key.js';
import { ran } from '../support/corpus.js';
import { Project } from '../support/project.js';
import { jsonLines } from '../support/prose.js';
import { cacheAt, sharedName, testSharedCache } from '../support/shared-cache-suite.js';
import { filesUnder, json, SMALL_STAGES, smallProject } from '../support/small.js';

const FILE = 'pipeline.yaml';
const freshFolder = async () => new Project().at('cache');

testSharedCache(freshFolder);

test('no record can name a path outside the store', async () => {
  const cache = await cacheAt(await freshFolder());
  await smallProject().run(...cache.flags);
  const [object] = await cache.entries('objects');
  const file = { sha256: object.name.slice(11, 75), size: object.size };
  await cache.write(object.name.replace(/\.\w+$/, ''), await cache.read(object.name));
  const attacks = [
    { files: { '../../../outside': file } },
    { files: { inside: { ...file, sha256: '../../outside' } } },
    { shards: [{ ...file, format: 'parquet', rows: 1, bytes: 1, folder: '../../..' }] },
    { shards: [{ ...file, format: '/../../../outside', rows: 1, bytes: 1 }] },
  ];
  for (const area of ['stages', 'tasks']) {
    for (const [at, name] of (await cache.names(area)).entries()) {
      const { key, value } = JSON.parse(String(await cache.read(name)));
      const forged = { ...value, ...attacks[at % (area === 'stages' ? 2 : attacks.length)] };
      const { kind, shards, files, meta } = forged;
      await cache.write(
        name,
        withChecksum({ key, value: { ...forged, digest: digestOf({ kind, shards, files, meta }) } }),
      );
    }
  }
  const victim = smallProject();
  const stages = await victim.run(...cache.flags);
  assert.equal([stages.docs.cached, stages.unique.cached], [0, 0]);
  await victim.path('docs', ...cache.flags);
  assert.not(existsSync(victim.at('outside')));
});

test('gc cleans a cache by age, keeps what was used since, and leaves other files', async () => {
  const [cache, project] = [await cacheAt(await freshFolder()), smallProject()];
  const other = ['--set', 'unique.keep=none', ...cache.flags];
  await project.run(...cache.flags);
  await project.run(...other);
  await cache.write('objects/notes.txt', 'mine');
  await cache.write(`objects/00/.${'0'.repeat(64)}.parquet.1234.partial`, 'left by a killed upload');
  const longAgo = new Date(Date.now() - 40 * 86_400_000);
  const age = () => filesUnder(cache.address).map((path) => utimesSync(path, longAgo, longAgo));
  const gc = (...args: string[]) => project.succeed('gc', ...cache.flags, '--older-than', '30d', ...args);
  age();
  await smallProject().run(...other);
  const before = await cache.names();
  assert.match(await gc(), /manifests of stages +1 .*Nothing was removed/s);
  assert.equal(await cache.names(), before);
  await gc('--yes');
  assert.not((await cache.names()).some((name) => name.endsWith('.partial')));
  const reader = smallProject();
  assert.equal(ran(await reader.run(...other)), {});
  assert.equal(await reader.cat('unique', ...other), await project.cat('unique', ...other));
  assert.is((await json(reader, 'plan', FILE, ...cache.flags)).stages.unique.state, 'stale');

  age();
  project.write('in/c.jsonl', jsonLines(['une ligne de plus']));
  assert.match(await gc(FILE, ...other), 'Nothing to remove');
  await project.succeed('tag', FILE, 'v1');
  assert.match(await gc(), 'Nothing to remove');
  await project.succeed('tag', FILE, 'v1', '--delete');
  await gc('--yes');
  assert.equal(await cache.names(), ['objects/notes.txt']);
});

test('verify finds a damaged object, which the next run replaces', async () => {
  const [cache, project] = [await cacheAt(await freshFolder()), smallProject()];
  await project.run(...cache.flags);
  const name = await sharedName(project, 'unique', 0);
  const whole = await cache.read(name);
  await cache.write(name, Buffer.alloc(whole.length));
  const { status, stderr } = await project.affinage('verify', '--quick', ...cache.flags);
  assert.equal([status, stderr.includes(name)], [1, true]);
  await project.run(...cache.flags);
  assert.equal(await cache.read(name), whole);
});

test('the commands that read results take them from the cache', async () => {
  const stages = { ...SMALL_STAGES, unique: { ...SMALL_STAGES.unique, 'keep-rejected': true } };
  const [cache, first] = [await cacheAt(await freshFolder()), smallProject(stages)];
  await first.run(...cache.flags);
  for (const command of [
    ['diff', FILE, 'docs', 'unique'],
    ['trace', FILE, 'doc-21'],
    ['cat', FILE, 'unique', '--rejected'],
  ])
    assert.is(await smallProject(stages).succeed(...command, ...cache.flags), await first.succeed(...command));
  const second = smallProject(stages);
  await second.run(...cache.flags);
  assert.not.match(await second.succeed('log', FILE, ...cache.flags), 'lost');
  const page = (await second.succeed('report', FILE, '--at', 'last', ...cache.flags)).trim();
  assert.match(readFileSync(page, 'utf8'), 'deux fois');
});

test('trace takes from the cache the shards that a disk budget freed', async () => {
  const stages = { ...SMALL_STAGES, full: { use: 'compact', from: 'unique' } };
  const [cache, second] = [await cacheAt(await freshFolder()), smallProject(stages)];
  await smallProject(stages).run('--disk', '1kB', ...cache.flags);
  await second.run(...cache.flags);
  assert.match(await second.succeed('trace', FILE, 'doc-21', ...cache.flags), 'dropped: duplicate');
});

test('an address that is no cache is refused, and a cache that cannot be written is done without', async () => {
  const project = smallProject(SMALL_STAGES, { 'a-file': '' });
  assert.match(await project.fail(2, '--remote', 'gs://bucket/cache'), 's3://bucket/prefix, or a folder');
  assert.match(await project.fail(2, '--remote', 'artifacts/cache'), 'needs a folder of its own');
  assert.match((await project.affinage('plan', FILE, '--remote', 'typo')).stderr, /no shared cache at .*typo yet/);
  const { status, stderr } = await project.affinage('run', FILE, '--remote', 'a-file');
  assert.equal([status, stderr.match(/shared cache/g)?.length], [0, 1]);
});

test('nothing may be written into the shared cache', async () => {
  const project = smallProject({ ...SMALL_STAGES, out: { use: 'export', from: 'unique', to: 'out' } });
  const flags = ['--remote', 'team/cache'];
  mkdirSync(project.at('team'));
  symlinkSync('team/cache', project.at('link'));
  for (const to of ['team', 'team/cache/a.jsonl', 'link/affinage-1/objects'])
    assert.match(await project.fail(2, ...flags, '--set', `out.to=${to}`), 'overlaps the shared cache in team/cache');
  assert.match(await project.fail(2, ...flags, '--tensorboard', 'team/cache/curves'), 'overlaps the shared cache');
  assert.match(
    (await project.affinage('report', FILE, ...flags, '--out', 'link/a.html')).stderr,
    'overlaps the shared',
  );
  assert.equal(filesUnder(project.at('team')), [project.at('team/cache/affinage-1/README.txt')]);
  await project.run(...flags, '--set', 'out.to=team/cache-export');
});

test.run();
