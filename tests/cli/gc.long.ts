import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { objectOf, ran } from '../support/corpus.js';
import { jsonLines } from '../support/prose.js';
import { filesUnder, json, SMALL_STAGES, smallProject } from '../support/small.js';

const FILE = 'pipeline.yaml';
const pipelineOf = (stages: object) => JSON.stringify({ stages });

test('a folder that holds other things is no store, for any command, and stays as it was', async () => {
  const project = smallProject(SMALL_STAGES, { 'mine/work/plan.txt': 'a', 'mine/tmp/draft.txt': 'b' });
  const before = filesUnder(project.at('mine'));
  for (const command of [['run', FILE], ['gc', FILE, '--yes'], ['verify'], ['report', FILE]]) {
    const { status, stderr } = await project.affinage(...command, '--artifacts', 'mine');
    assert.equal([status, /mine is not a store/.test(stderr)], [2, true]);
  }
  assert.equal(filesUnder(project.at('mine')), before);
  assert.match(await project.fail(2, '--artifacts', 'gs://bucket/store'), 'gs:// is not supported');
  assert.not(existsSync(project.at('gs:')));
});

test('gc names what it would remove, and keeps tags, variants and other pipelines until --all', async () => {
  const other = pipelineOf({ notes: { use: 'read', files: 'notes.txt' } });
  const project = smallProject(SMALL_STAGES, { 'other.yaml': other, 'notes.txt': 'une note' });
  const runWith = async (text: string) => {
    project.write('in/b.jsonl', jsonLines([text, text.toUpperCase()]));
    await project.run();
  };
  await runWith('premier');
  await project.succeed('tag', FILE, 'first');
  await runWith('second');
  const [{ id: second }] = (await json(project, 'log', FILE)).runs;
  await runWith('dernier');
  await project.run('--set', 'unique.normalize=ccnet');
  await project.succeed('run', 'other.yaml');

  const stored = filesUnder(project.at('artifacts/objects'));
  assert.match(await project.succeed('gc', FILE), new RegExp(`docs +${FILE} +${second} .*Nothing was removed`, 's'));
  assert.equal(filesUnder(project.at('artifacts/objects')), stored);
  await project.succeed('gc', FILE, '--yes');
  assert.match((await project.affinage('cat', FILE, 'docs', '--at', second)).stderr, 'has lost "docs", "unique"');
  assert.match(await project.succeed('provenance', FILE, 'unique', '--at', second), 'in/b.jsonl');
  assert.equal(ran(await project.run('--set', 'unique.normalize=ccnet')), {});
  assert.match(await project.succeed('cat', 'other.yaml', 'notes'), 'une note');

  assert.match(await project.succeed('gc', FILE, '--all', '--yes'), /notes +other\.yaml/);
  assert.is((await project.affinage('cat', 'other.yaml', 'notes')).status, 1);
  assert.is((await project.cat('unique', '--at', 'first')).at(-1).text, 'PREMIER');
  assert.equal(ran(await project.run()), {});
});

test('gc keeps what an interrupted run of another pipeline had done', async () => {
  const broken = pipelineOf({ docs: { use: 'read', files: 'other/*.jsonl' } });
  const files = { 'other.yaml': broken, 'other/1.jsonl': jsonLines(['bon']), 'other/2.jsonl': '{' };
  const project = smallProject(SMALL_STAGES, files);
  await project.run();
  assert.is((await project.affinage('run', 'other.yaml', '--workers', '1')).status, 1);
  await project.succeed('gc', FILE, '--yes');
  assert.is((await json(project, 'plan', 'other.yaml')).stages.docs.cached, 1);
});

test("store: false in one pipeline leaves another's shards, and gc frees them once nobody stores them", async () => {
  const unstored = { ...SMALL_STAGES, docs: { ...SMALL_STAGES.docs, store: false } };
  const project = smallProject(SMALL_STAGES, { 'other.yaml': pipelineOf(unstored) });
  await project.run();
  const shard = await objectOf(project, 'docs', 0);
  await project.succeed('run', 'other.yaml', '--force');
  assert.ok(existsSync(shard));
  project.stages(unstored);
  await project.succeed('gc', FILE, '--yes');
  assert.not(existsSync(shard));
  assert.equal(ran(await project.run()), {});
});

test("a file put in a stage's folder is never removed, and never passes for the stage's", async () => {
  const project = smallProject();
  await project.run();
  const folder = await project.path('docs');
  rmSync(`${folder}/part-00000.parquet`);
  writeFileSync(`${folder}/part-00000.parquet`, 'mine');
  assert.is.not(await project.path('docs'), folder);
  for (const name of ['a', 'b']) project.write(`in/${name}.jsonl`, jsonLines([name]));
  await project.run();
  await project.succeed('gc', FILE, '--all', '--yes');
  assert.equal(filesUnder(project.at('artifacts/folders')), [`${folder}/part-00000.parquet`]);
  assert.is(readFileSync(`${folder}/part-00000.parquet`, 'utf8'), 'mine');
});

test.run();
