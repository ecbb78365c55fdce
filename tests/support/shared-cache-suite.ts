import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { below, locationOf, readWhole } from '../../lib/io/locations/index.js';
import { CORPUS_STAGES, crawlFiles, folderHashes, objectOf, ran, USER_FILES } from './corpus.js';
import { Project } from './project.js';
import { jsonLines } from './prose.js';
import { filesUnder, json, SMALL_STAGES, smallProject } from './small.js';

const FILE = 'pipeline.yaml';

/** The files of a shared cache, for a test to look at and to damage. */
export async function cacheAt(address: string) {
  const location = await locationOf(address);
  const at = (name: string) => below(address, `affinage-1/${name}`);
  const entries = async (area = '') => {
    const all = [];
    for await (const entry of location.list(at(''), { startingWith: area }))
      if (entry.name.includes('/')) all.push(entry);
    return all.sort((left, right) => (left.name < right.name ? -1 : 1));
  };
  return {
    address,
    flags: ['--remote', address],
    entries,
    names: async (area = '') => (await entries(area)).map(({ name }) => name),
    read: (name: string) => readWhole(location, at(name)),
    write: (name: string, content: string | Uint8Array) => location.write(at(name), Buffer.from(content)),
    remove: (...names: string[]) => location.remove(names.map(at)),
  };
}

export function corpusProject(files = 3, pages = 60) {
  return new Project(CORPUS_STAGES, { ...crawlFiles(files, pages), ...USER_FILES });
}

/** The name in a shared cache of a shard of a stage. */
export async function sharedName(project: Project, stage: string, index: number) {
  const file = basename(await objectOf(project, stage, index));
  return `objects/${file.slice(0, 2)}/${file}`;
}

function localObjects(project: Project) {
  return existsSync(project.at('artifacts/objects')) ? filesUnder(project.at('artifacts/objects')) : [];
}

/** What holds for a shared cache wherever it lies. */
export function testSharedCache(freshAddress: () => Promise<string>) {
  const freshCache = async () => cacheAt(await freshAddress());

  async function filled() {
    const [cache, first] = [await freshCache(), smallProject()];
    await first.run(...cache.flags);
    return { cache, first, rows: await first.cat('unique'), shard: await sharedName(first, 'unique', 0) };
  }

  test('another machine runs nothing, and downloads a shard only for a task or a command that reads it', async () => {
    const [cache, first, second] = [await freshCache(), corpusProject(), corpusProject()];
    const made = await first.run(...cache.flags);
    const found = await second.run(...cache.flags);
    assert.equal(ran(found), {});
    assert.equal(found.unique.counts, made.unique.counts);
    assert.is(localObjects(second).length, 1, 'only Table 1 is fetched');
    assert.is((await second.cat('unique', '--limit', '1', ...cache.flags)).length, 1);
    assert.is(localObjects(second).length, 2);
    assert.equal(await folderHashes(second, 'shards', ...cache.flags), await folderHashes(first, 'shards'));

    const changed = ['--set', 'packed.length=32', ...cache.flags];
    assert.equal(Object.keys(ran(await second.run(...changed))), ['packed', 'masked', 'shards']);
    assert.not(existsSync(second.at((await objectOf(first, 'crawl', 0)).slice(first.folder.length))));
    assert.equal(ran(await first.run(...changed)), {});
  });

  test('with a file renamed and one more, only the tasks of the new file run', async () => {
    const { cache } = await filled();
    const second = smallProject(SMALL_STAGES, { 'in/c.jsonl': jsonLines(['une ligne de plus']) });
    second.write('in/a2.jsonl', second.read('in/a.jsonl'));
    rmSync(second.at('in/a.jsonl'));
    const { docs } = await second.run(...cache.flags);
    assert.equal([docs.ran, docs.cached], [1, 2]);
    assert.is((await second.cat('unique', ...cache.flags)).at(-1).text, 'une ligne de plus');
  });

  test('a damaged object is never used: it is made again, and replaced', async () => {
    const { cache, first, rows } = await filled();
    const name = await sharedName(first, 'docs', 1);
    const whole = await cache.read(name);
    await cache.write(name, Buffer.concat([whole.subarray(0, -9), Buffer.from('damaged!!')]));
    const wanted = ['--set', 'unique.keep=none', ...cache.flags];

    const reader = smallProject();
    const refused = await reader.affinage('cat', FILE, 'docs', ...cache.flags, '--remote-read-only');
    assert.equal([refused.status, /is damaged, so it is not used/.test(refused.stderr)], [1, true]);
    assert.equal(ran(await reader.run(...cache.flags, '--remote-read-only')), { docs: 1 });
    assert.not.equal(await cache.read(name), whole);

    const second = smallProject();
    const { status, stderr } = await second.affinage('run', FILE, ...wanted);
    assert.equal([status, stderr.match(/is damaged, so it is not used/g)?.length], [0, 1]);
    assert.is((await second.cat('unique', ...wanted)).at(-1).text, rows.at(-1).text);
    assert.equal(await cache.read(name), whole);
  });

  test('a record whose object is missing is a miss, and any run that has the object mends it', async () => {
    const { cache, first, rows, shard } = await filled();
    const names = await cache.names();
    await cache.remove(shard);
    assert.is((await json(smallProject(), 'plan', FILE, ...cache.flags)).stages.unique.state, 'stale');
    assert.equal(ran(await first.run(...cache.flags)), {});
    assert.equal(await cache.names(), names);

    await cache.remove(shard);
    const second = smallProject();
    assert.equal(ran(await second.run(...cache.flags)), { unique: 1 });
    assert.equal(await second.cat('unique', ...cache.flags), rows);
    assert.ok((await cache.names()).includes(shard));
  });

  test('results from before there was a cache are published, and exports never are', async () => {
    const stages = { ...SMALL_STAGES, out: { use: 'export', from: 'unique', to: 'out.jsonl' } };
    const [cache, first, second] = [await freshCache(), smallProject(stages), smallProject(stages)];
    await first.run();
    await first.run(...cache.flags, '--remote-read-only');
    assert.equal(await cache.names(), []);
    await first.run(...cache.flags);
    for (const name of await cache.names('tasks')) assert.not.match(String(await cache.read(name)), '"export"');
    assert.equal(Object.keys(ran(await second.run(...cache.flags))), ['out']);
    assert.is(second.read('out.jsonl'), first.read('out.jsonl'));
  });

  test('two machines that fill a cache at once agree', async () => {
    const [cache, machines] = [await freshCache(), [smallProject(), smallProject(), smallProject()]];
    await Promise.all(machines.slice(0, 2).map((machine) => machine.run(...cache.flags)));
    assert.equal(ran(await machines[2].run(...cache.flags)), {});
    const [one, ...others] = await Promise.all(machines.map((machine) => machine.cat('unique', ...cache.flags)));
    assert.equal(others, [one, one]);
  });
}
