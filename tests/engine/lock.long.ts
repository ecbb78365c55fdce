import { cpSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sha256 } from '../../lib/algorithms/hashing.js';
import { ran } from '../support/corpus.js';
import { miniatureModel } from '../support/datasets.js';
import { HubServer } from '../support/hub-server.js';
import { Project } from '../support/project.js';
import { jsonLines } from '../support/prose.js';
import { SMALL_STAGES, smallProject } from '../support/small.js';

const [FILE, LOCK] = ['pipeline.yaml', 'pipeline.lock'];

async function locked(project: Project, ...args: string[]) {
  await project.run(...args);
  await project.succeed('lock', FILE);
  return project;
}

test('a lock is the same anywhere, and holds a run to its files and settings', async () => {
  const [first, second] = [await locked(smallProject()), smallProject()];
  const { files, stages } = JSON.parse(first.read(LOCK));
  const text = first.read('in/a.jsonl');
  assert.equal(files['in/*.jsonl'][0], { address: 'in/a.jsonl', size: Buffer.byteLength(text), sha256: sha256(text) });
  assert.equal(Object.keys(stages), ['docs', 'unique']);
  const elsewhere = new Project();
  for (const command of ['run', 'lock']) await elsewhere.succeed(command, second.at(FILE));
  assert.is(second.read(LOCK), first.read(LOCK));

  second.write(LOCK, `\ufeff${first.read(LOCK).replaceAll('\n', '\r\n')}`);
  second.write('in/new.jsonl', jsonLines(['une ligne de trop']));
  assert.is((await second.run('--locked')).unique.rows, stages.unique.rows);
  assert.match(
    await second.fail(1, '--locked', '--set', 'unique.keep=none'),
    /"unique".*keep changed from first to none/,
  );
  assert.match(await second.fail(1, '--locked', '--set', 'docs.files=in/'), 'in/new.jsonl is not a locked file');
  second.write('in/a.jsonl', text.replaceAll('\n', '\r\n'));
  assert.match(await second.fail(1, '--locked'), /in\/a\.jsonl has changed since it was locked: it has \d+ bytes/);
});

test('with a shared cache a colleague needs no raw file, and without one is told which is lacking', async () => {
  const stages = { ...SMALL_STAGES, out: { use: 'export', from: 'unique', to: 'out.jsonl' } };
  const first = await locked(smallProject(stages), '--remote', 'cache');
  const second = new Project(stages, { [LOCK]: first.read(LOCK) });
  assert.match(await second.fail(1, '--locked'), 'the locked file in/a.jsonl is not there');
  assert.equal(Object.keys(ran(await second.run('--locked', '--remote', first.at('cache')))), ['out']);
  assert.is(second.read('out.jsonl'), first.read('out.jsonl'));
  assert.match(await second.succeed('trace', FILE, 'doc-21', '--locked', '--remote', first.at('cache')), 'duplicate');
});

test("a colleague needs no model's folder either, even after the author has changed it", async () => {
  const file = 'project/pipeline.yaml';
  const stages = {
    model: { use: 'pretrained', path: '../model' },
    out: { use: 'export', from: 'model', to: '../out' },
  };
  const first = new Project(undefined, { [file]: JSON.stringify({ stages }) });
  const remote = ['--remote', first.at('cache')];
  cpSync(await miniatureModel(), first.at('model'), { recursive: true });
  await first.succeed('run', file, ...remote);
  await first.succeed('lock', file);
  const [lock, config] = [first.read(`project/${LOCK}`), first.read('out/config.json')];
  assert.not.match(lock, first.folder);

  first.write(
    'model/config.json',
    JSON.stringify({ ...JSON.parse(first.read('model/config.json')), layer_norm_eps: 0.5 }),
  );
  assert.match(
    (await first.affinage('run', file, '--locked')).stderr,
    'model/config.json has changed since it was locked',
  );
  await first.succeed('run', file, ...remote);
  assert.is.not(first.read('out/config.json'), config);

  const second = new Project(undefined, { [file]: first.read(file), [`project/${LOCK}`]: lock });
  assert.match((await second.affinage('run', file, '--locked')).stderr, /the locked file model\/\S+ is not there/);
  await second.succeed('run', file, '--locked', ...remote);
  assert.is(second.read('out/config.json'), config);
  await second.succeed('verify', file, '--quick', '--locked', ...remote);
});

test('a result that differs is an error, and nothing below it runs', async () => {
  const moody = `import { defineFilter } from 'affinage';
    export default defineFilter({ name: 'moody', judgeDocument: () => process.env.DROPS });`;
  const stages = {
    docs: SMALL_STAGES.docs,
    kept: { use: './moody.js', from: 'docs' },
    out: { use: 'export', from: 'kept', to: 'out' },
  };
  const project = await locked(smallProject(stages, { 'moody.js': moody }), 'kept');
  project.env = { DROPS: 'all' };
  const { status, stdout, stderr } = await project.affinage('run', FILE, '--locked', '--force');
  assert.match(stderr, /"kept": its result is not the one in pipeline.lock \(0 rows against 43\)/);
  assert.equal([status, /^out/m.test(stdout)], [1, false]);
});

test('a branch of the hub stays at its locked commit', async () => {
  const hub = await HubServer.start();
  const commit = hub.commit('datasets/team/corpus', { 'a.jsonl': jsonLines(['hier']) });
  const project = new Project({ docs: { use: 'read', files: 'hf://datasets/team/corpus/*.jsonl' } });
  project.env = hub.env;
  assert.match((await locked(project)).read(LOCK), commit);
  hub.commit('datasets/team/corpus', { 'a.jsonl': jsonLines(['demain']) });
  rmSync(project.at('artifacts'), { recursive: true });
  await project.run('--locked');
  assert.is((await project.cat('docs', '--locked'))[0].text, 'hier');
});

test("lock needs a finished run, and replaces no other tool's file", async () => {
  const project = smallProject(SMALL_STAGES, { [LOCK]: '[[package]]\n' });
  assert.match((await project.affinage('lock', FILE)).stderr, '"docs" is not up to date');
  assert.match(await project.fail(1, '--locked'), 'pipeline.lock is not a lock file');
  await project.run();
  assert.match((await project.affinage('lock', FILE)).stderr, "is not affinage's");
  assert.is(project.read(LOCK), '[[package]]\n');
});

test.run();
