import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ran } from '../support/corpus.js';
import { CrawlServer } from '../support/crawl-server.js';
import { BIN } from '../support/project.js';
import { jsonLines } from '../support/prose.js';
import { filesUnder, json, SMALL_STAGES, smallProject } from '../support/small.js';

const { docs, unique } = SMALL_STAGES;
const whyOf = async (project, stage: string, ...args: string[]) =>
  (await json(project, 'plan', 'pipeline.yaml', ...args)).stages[stage];

const stageThat = (code: string, params = '') => `
import * as fs from 'node:fs';
import { file, z } from 'affinage';
export default { name: 'odd', input: 'documents', output: 'documents', params: z.object({ ${params} }),
  phases: { map(batch, task) { ${code}; return batch; } } };`;

test('a file that is replaced after it was hashed fails the task, and nothing is stored', async () => {
  const swap = `if (fs.existsSync('swap')) fs.renameSync('swap', 'words.txt');
    task.count('words', fs.readFileSync(task.params.words.path, 'utf8'))`;
  const project = smallProject(
    { docs, odd: { use: './odd.js', from: 'docs', words: 'words.txt' } },
    { 'odd.js': stageThat(swap, 'words: file()'), 'words.txt': 'old', swap: 'new' },
  );
  assert.match(await project.fail(1, '--workers', '1'), 'words.txt changed while it was being read');
  project.write('words.txt', 'old');
  assert.equal((await project.run()).odd.counts.words, { old: 2 });
});

test('a URL is read again once it changes, its copy serves offline, and no password is stored', async () => {
  const server = await CrawlServer.start();
  const serve = (text: string) => server.files.set('latest.jsonl', Buffer.from(jsonLines([text])));
  const url = `${server.url.replace('//', '//me:hunter2@')}/latest.jsonl`;
  const project = smallProject({ docs });
  const set = ['--set', `docs.files=${url}`];
  serve('lundi');
  await project.run(...set);
  assert.equal(ran(await project.run(...set)), {});
  serve('mardi');
  assert.equal(ran(await project.run(...set)), { docs: 1 });
  server.stop();
  const offline = await project.affinage('run', 'pipeline.yaml', ...set);
  assert.equal([offline.status, /going on with the copy/.test(offline.stderr)], [0, true]);
  assert.is((await project.cat('docs', ...set))[0].text, 'mardi');
  const [{ sources }] = (await json(project, 'provenance', 'pipeline.yaml', 'docs', '--at', 'last', ...set)).stages;
  assert.equal([sources[0].name, sources[0].size], [`${server.url}/latest.jsonl`, jsonLines(['mardi']).length]);
  for (const path of filesUnder(project.at('artifacts'))) assert.not.match(readFileSync(path, 'latin1'), 'hunter2');
});

test('a URL that is known to have changed is not up to date, though reading it failed', async () => {
  const server = await CrawlServer.start();
  const project = smallProject({ docs: { use: 'read', files: `${server.url}/latest.jsonl` } });
  server.files.set('latest.jsonl', Buffer.from(jsonLines(['lundi'])));
  await project.run();
  server.files.set('latest.jsonl', Buffer.from('{'));
  await project.fail(1);
  server.stop();
  assert.is((await whyOf(project, 'docs')).state, 'stale');
});

test("a mapping in another order reruns a user's stage, which may read it in order", async () => {
  const first = stageThat(
    "task.count('first', Object.keys(task.params.rules)[0])",
    'rules: z.record(z.string(), z.number())',
  );
  const project = smallProject(
    { docs, odd: { use: './odd.js', from: 'docs', rules: { a: 1, b: 2 } } },
    { 'odd.js': first },
  );
  await project.run();
  assert.equal((await project.run('--set', 'odd.rules={b: 2, a: 1}')).odd.counts.first, { b: 2 });
});

test('with --keep-going, a fused stage that throws or dies costs neither its source nor the sound branch', async () => {
  for (const code of ["throw new Error('no')", 'process.exit(3)']) {
    const project = smallProject(
      { docs, bad: { use: './bad.js', from: 'docs' }, good: { use: './good.js', from: 'docs' } },
      { 'bad.js': stageThat(code), 'good.js': stageThat('') },
    );
    const run = await project.affinage('run', 'pipeline.yaml', '--keep-going', '--workers', '1', '--json');
    assert.equal([run.status, Object.keys(JSON.parse(run.stdout).stages)], [1, ['docs', 'good']]);
    assert.is(run.stderr.match(/error: stage "bad"/g)?.length, 1, run.stderr);
  }
});

test('a stage that passes on the rows of an unstored one stores them', async () => {
  const project = smallProject({ docs: { ...docs, store: false }, all: { use: 'sample', from: 'docs', size: 'all' } });
  await project.run('docs');
  assert.match((await whyOf(project, 'all')).why.join(), 'recomputes the unstored rows of docs');
  await project.run();
  assert.is((await project.cat('all')).length, 43);
});

test('plan names the file and the true cause, and its estimate is near', async () => {
  const project = smallProject({ docs, unique, out: { use: 'export', from: 'unique', to: 'out.jsonl' } });
  await project.run('unique');
  assert.is((await whyOf(project, 'out')).disk, undefined);
  const before = await project.run();
  await project.run('--set', 'unique.normalize=ccnet');
  assert.not.match((await whyOf(project, 'out')).why.join(), 'damaged');

  project.write('in/a.jsonl', `${project.read('in/a.jsonl')}{"text": "encore"}\n`);
  const { why, disk } = await whyOf(project, 'docs');
  assert.equal(why, ['files: in/a.jsonl has changed']);
  assert.ok(disk > before.docs.size / 4 && disk < before.docs.size);
});

test('a forced stage that gives the same bytes says why nothing below it ran', async () => {
  const project = smallProject();
  await project.run();
  assert.match((await project.affinage('run', 'pipeline.yaml', 'docs', '--force')).stderr, /same bytes.*--below/);
  assert.not.match((await project.affinage('run', 'pipeline.yaml', '--force')).stderr, '--below');
});

test('a reader that leaves early neither hides a failure nor ends the run', async () => {
  const project = smallProject(
    { docs, unique, out: { use: 'export', from: 'unique', to: 'out.jsonl' }, bad: { use: './bad.js', from: 'unique' } },
    { 'bad.js': stageThat("throw new Error('no')") },
  );
  const statusOf = async (rest: string) => {
    const script = `"$0" "$1" run pipeline.yaml ${rest}; echo \${PIPESTATUS[0]}`;
    const { stdout } = await promisify(execFile)('bash', ['-c', script, process.execPath, BIN], {
      cwd: project.folder,
    });
    return stdout.trim();
  };
  assert.is(await statusOf('out 2>&1 | true'), '0');
  assert.ok(existsSync(project.at('out.jsonl')));
  assert.is(await statusOf('| true'), '1');
});

test("of many waiters that find a dead holder's claim, one holds it at a time", async () => {
  const project = smallProject(undefined, { 'artifacts/store.json': '{"format": 2}' });
  const key = 'a'.repeat(64);
  mkdirSync(project.at('artifacts/claims'));
  symlinkSync('0123456789abcdef', project.at(`artifacts/claims/${key}.0`));
  const from = (name: string) => new URL(`../../dist/engine/store/${name}.js`, import.meta.url);
  // The folder cannot be made twice, so two holders at once would fail.
  const waiter = `
    import { mkdirSync, rmdirSync } from 'node:fs';
    import { claim } from '${from('claims')}';
    import { announce, newRunId } from '${from('live-runs')}';
    import { Store } from '${from('store')}';
    const store = new Store('artifacts', newRunId());
    const leave = announce(store);
    const release = await claim(store, '${key}', new AbortController().signal, () => {});
    mkdirSync('held');
    await new Promise((resolve) => setTimeout(resolve, 150));
    rmdirSync('held');
    release();
    leave();`;
  const start = () =>
    promisify(execFile)(process.execPath, ['--input-type=module', '-e', waiter], { cwd: project.folder });
  assert.is(
    (await Promise.allSettled([start(), start(), start(), start()])).filter(({ status }) => status === 'fulfilled')
      .length,
    4,
  );
});

test.run();
