import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { read } from '../../dist/api/index.js';
import { objectOf, ran } from '../support/corpus.js';
import { jsonLines } from '../support/prose.js';
import { filesUnder, json, MODEL_STAGES, SMALL_STAGES, smallProject } from '../support/small.js';

const FILE = 'pipeline.yaml';

test('log lists the runs, and a tag or an id opens one after the files have changed', async () => {
  const project = smallProject();
  await project.run();
  const first = await project.cat('unique');
  await project.succeed('tag', FILE, 'v1');
  await project.run('--set', 'unique.normalize=ccnet');
  const { runs } = await json(project, 'log', FILE);
  assert.equal(
    runs.map(({ tags, set, outcome }) => [tags, set, outcome]),
    [
      [[], ['unique.normalize=ccnet'], 'done'],
      [['v1'], [], 'done'],
    ],
  );
  assert.is(runs[1].stages.unique.rows, first.length);
  assert.is(runs[0].stages.unique.rows, first.length - 1);
  assert.match(await project.succeed('log', FILE), /tags: v1\n.*\n.*docs +43 /);

  project.write('in/a.jsonl', jsonLines(['tout autre chose']));
  assert.match((await project.affinage('cat', FILE, 'unique')).stderr, /not up to date.*--at last/s);
  assert.equal(await project.cat('unique', '--at', 'v1'), first);
  assert.is((await project.cat('unique', '--at', 'last')).length, first.length - 1);
  // A later run of the source alone leaves the last result of the stage below.
  await project.run('docs');
  assert.is((await project.cat('unique', '--at', 'last')).length, first.length - 1);
  let rows = 0;
  for await (const batch of read(project.at(FILE), 'unique', { at: runs[1].id, artifacts: project.at('artifacts') }))
    rows += batch.numRows;
  assert.is(rows, first.length);

  const unknown = await project.affinage('cat', FILE, 'unique', '--at', 'v2');
  assert.equal([unknown.status, /The nearest are: v1,/.test(unknown.stderr)], [2, true]);
  assert.match((await project.affinage('tag', FILE, 'v1')).stderr, 'already names the run');
  assert.match((await project.affinage('tag', FILE, '../up')).stderr, 'cannot be a tag');
  await project.succeed('tag', FILE, 'v1', '--delete');
  assert.is((await project.affinage('cat', FILE, 'unique', '--at', 'v1')).status, 2);
});

test('with the raw files and the pipeline gone, a model opens and says what made it', async () => {
  const project = smallProject({ ...SMALL_STAGES, ...MODEL_STAGES });
  const sha256 = createHash('sha256').update(project.read('in/b.jsonl')).digest('hex');
  const { unique } = await project.run();
  const folder = await project.path('model');
  rmSync(project.at('in'), { recursive: true });
  assert.match((await project.affinage('fill-mask', FILE, 'model', 'le <mask>')).stderr, /no file matches.*--at last/s);
  rmSync(project.at(FILE));

  assert.is(await project.path('model', '--at', 'last'), folder);
  assert.ok(existsSync(`${await project.path('model@0', '--at', 'last')}/model.safetensors`));
  assert.match(await project.succeed('fill-mask', FILE, 'model', 'le <mask>', '--at', 'last'), /^0\.\d{4}\t/);
  const page = (await project.succeed('report', FILE, '--at', 'last')).trim();
  assert.match(readFileSync(page, 'utf8'), /8 of 8<\/b> stages done.*model: loss/s);
  const { stages } = await json(project, 'provenance', FILE, 'model', '--at', 'last');
  assert.equal(
    stages.map(({ name }) => name),
    ['docs', 'unique', 'vocab', 'tokens', 'packed', 'masked', 'shards', 'model'],
  );
  assert.equal([stages[0].sources[1].name, stages[0].sources[1].sha256], ['in/b.jsonl', sha256]);
  assert.equal([stages[1].dropped, stages[4].parameters.length], [unique.dropped, 16]);
  assert.match(await project.succeed('provenance', FILE, 'model', '--at', 'last'), `| \`in/b.jsonl\` |`);
});

test('a project that moves keeps its history, and a pipeline of the same name elsewhere has its own', async () => {
  const project = smallProject();
  await project.run();
  await project.succeed('tag', FILE, 'v1');
  project.write(`other/${FILE}`, JSON.stringify({ stages: { docs: { use: 'read', files: '../in/a.jsonl' } } }));
  renameSync(project.at(FILE), project.at('away.yaml'));
  assert.equal(await json(project, 'log', `other/${FILE}`), { runs: [] });
  renameSync(project.at('away.yaml'), project.at(FILE));
  project.write('moved/README.md', '');
  for (const name of [FILE, 'in', 'artifacts']) renameSync(project.at(name), project.at(`moved/${name}`));
  const rows = await project.succeed('cat', `moved/${FILE}`, 'docs', '--at', 'v1', '--artifacts', 'moved/artifacts');
  assert.is(rows.split('\n').length - 1, 43);
});

test('a run that has lost shards names the stages, and a damaged record is reported or rebuilt', async () => {
  const project = smallProject();
  await project.run();
  await project.succeed('tag', FILE, 'v1');
  const rows = await project.cat('unique');
  rmSync(await objectOf(project, 'unique', 0));
  assert.match((await project.affinage('cat', FILE, 'unique', '--at', 'v1')).stderr, /has lost "unique":/);
  assert.match((await project.affinage('verify', '--quick')).stdout, 'the tag v1 has lost it');
  assert.equal(ran(await project.run()), { unique: 1 });
  assert.equal(await project.cat('unique', '--at', 'v1'), rows);
  await project.succeed('tag', FILE, 'v1', '--delete');
  await project.succeed('tag', FILE, 'v1');

  // Each edit leaves valid JSON, so only a hash can tell.
  const edit = (area: string, change = (text: string) => text.replace(/\d/, (digit) => String(9 - Number(digit)))) => {
    for (const path of filesUnder(project.at(`artifacts/${area}`)))
      writeFileSync(path, change(readFileSync(path, 'utf8')));
  };
  for (const area of ['manifests', 'lists']) {
    edit(area);
    const damaged = await project.affinage('cat', FILE, 'unique', '--at', 'v1');
    assert.equal([damaged.status, damaged.stdout], [1, '']);
    assert.equal(ran(await project.run()), {});
    assert.equal(await project.cat('unique', '--at', 'v1'), rows);
  }
  edit('log', (text) => text.replace('"name":"unique"', '"name":"docs"'));
  for (const at of ['v1', 'last'])
    assert.match((await project.affinage('cat', FILE, 'docs', '--at', at)).stderr, 'is damaged');
  assert.match((await project.affinage('gc', FILE, '--yes')).stderr, /is damaged.*Nothing was removed/);
  assert.match((await project.affinage('verify', '--quick')).stdout, /v1\.tag\.json: it is damaged/);
});

test('a tag after a rerun of one stage also holds the stages below it', async () => {
  const project = smallProject();
  await project.run();
  await project.run('docs', '--force');
  assert.match(await project.succeed('tag', 'pipeline.yaml', 'v1'), 'with 2 finished stages');
});

test.run();
