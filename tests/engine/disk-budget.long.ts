import { rmSync, statSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CORPUS_STAGES, crawlFiles, folderHashes, ran, USER_FILES } from '../support/corpus.js';
import { Project } from '../support/project.js';
import { corpusProject } from '../support/shared-cache-suite.js';
import { filesUnder } from '../support/small.js';

const FILE = 'pipeline.yaml';

/** A cache that is a folder gets each file by an asynchronous rename, which the store never uses. */
const SLOW_UPLOADS = `
  const files = require('node:fs/promises');
  const { rename } = files;
  files.rename = (...paths) => require('node:timers/promises').setTimeout(150).then(() => rename(...paths));
  require('node:module').syncBuiltinESMExports();`;

function storedBytes(project: Project) {
  const shards = filesUnder(project.at('artifacts/objects')).filter((path) => path.endsWith('.parquet'));
  return shards.reduce((total, path) => total + statSync(path).size, 0);
}

test('a budget frees intermediate shards, keeps the corpus and the training shards, and reruns nothing', async () => {
  const [whole, frugal] = [corpusProject(), corpusProject()];
  await whole.run();
  const { stderr } = await frugal.affinage('run', FILE, '--disk', '1kB');
  assert.match(stderr, /freed [\d.]+ kB of intermediate shards.*although --disk is 1.0 kB/s);
  assert.equal(ran(await frugal.run()), {});
  for (const stage of ['unique', 'shards'])
    assert.equal(await folderHashes(frugal, stage), await folderHashes(whole, stage));
  assert.match((await frugal.affinage('cat', FILE, 'crawl')).stderr, '--disk freed the rows');
  assert.not.match(await frugal.succeed('log', FILE), 'lost');

  const changed = ['--set', 'masked.seed=5'];
  await Promise.all([frugal.run(...changed), whole.run(...changed)]);
  assert.equal(await folderHashes(frugal, 'shards', ...changed), await folderHashes(whole, 'shards', ...changed));
  await frugal.run('crawl');
  assert.equal(await frugal.cat('crawl'), await whole.cat('crawl'));
});

test('a chain that was freed whole is made again under the same budget, and can be locked', async () => {
  const { crawl, long, unique } = CORPUS_STAGES;
  const stages = { crawl, long, unique, out: { use: 'export', from: 'unique', to: 'out.jsonl' } };
  const project = new Project(stages, { ...crawlFiles(3, 60), ...USER_FILES });
  await project.run('--disk', '1kB');
  await project.succeed('lock', FILE);
  const exported = project.read('out.jsonl');
  rmSync(project.at('out.jsonl'));
  await project.run('--disk', '1kB');
  assert.is(project.read('out.jsonl'), exported);
  await project.run('--disk', '1kB', '--set', 'unique.unit=document');
  assert.ok(storedBytes(project) < 3000);
});

test('fused stages stay within the budget while they run, and wait for a slow shared cache', async () => {
  const watcher = `
    import { appendFileSync, readdirSync } from 'node:fs';
    import { defineFilter } from 'affinage';
    export default defineFilter({ name: 'watch', judgeDocument({ id }) {
      if (id.endsWith(':0>')) appendFileSync('seen', readdirSync('artifacts/objects', { recursive: true }).filter((name) => name.endsWith('.parquet')).length + '\\n');
      return 'all';
    } });`;
  const stages = { crawl: { use: 'crawl-sample', files: 'crawl/*.wet' }, none: { use: './watch.js', from: 'crawl' } };
  const project = new Project(stages, { ...crawlFiles(30, 40), ...USER_FILES, 'watch.js': watcher });
  project.write('slow.cjs', SLOW_UPLOADS);
  project.env = { NODE_OPTIONS: `--require ${project.at('slow.cjs')}` };
  const { crawl } = await project.run('--disk', '50kB', '--workers', '1', '--remote', 'cache');
  assert.ok(crawl.size > 200_000 && crawl.ran === 30);
  assert.ok(storedBytes(project) <= 50_000 && storedBytes(project) > 25_000);
  assert.ok(Math.max(...project.read('seen').trim().split('\n').map(Number)) < 15);
});

test('the files of an exchange count towards the budget', async () => {
  const stages = { crawl: CORPUS_STAGES.crawl, unique: { use: 'dedup', from: 'crawl' } };
  const project = new Project(stages, crawlFiles(3, 60));
  await project.run();
  const enough = ['--disk', `${storedBytes(project) + 100}B`, '--artifacts', 'other'];
  assert.match((await project.affinage('run', FILE, ...enough)).stderr, /freed [\d.]+ kB of intermediate shards/);
});

test("a budget frees nothing of an earlier run's results, and only what a shared cache has been sent", async () => {
  const project = corpusProject();
  await project.run('crawl');
  const crawl = await project.cat('crawl');
  await project.run('--disk', '1kB', '--force', '--remote', 'cache');
  assert.equal(await project.cat('crawl', '--at', 'last'), crawl);
  const elsewhere = ['--artifacts', 'other', '--remote', 'cache'];
  assert.equal(ran(await project.run('long', 'packed', ...elsewhere)), {});
});

test.run();
