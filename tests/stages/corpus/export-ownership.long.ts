import { cpSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Project } from '../../support/project.js';
import { jsonLines } from '../../support/prose.js';

const CHEESES = ['Le comté vieillit en cave.', 'Le brie coule.', 'La tomme sèche.'];
const PART = 'out/part-00000-of-00001.jsonl';
const docs = { use: 'read', files: 'data/*.jsonl' };
const exportTo = (to: string) => ({ use: 'export', from: 'docs', to });

function projectWith(to: string, files = {}) {
  return new Project({ docs, out: exportTo(to) }, { 'data/a.jsonl': jsonLines(CHEESES), ...files });
}

/** Runs a pipeline on one worker, and gives what it said. */
async function run(project: Project, status: number, file = 'pipeline.yaml', ...args: string[]) {
  const result = await project.affinage('run', file, '--workers', '1', ...args);
  assert.is(result.status, status, result.stderr);
  return result.stderr;
}

test('a destination that overlaps an input, the store or another one is refused before anything runs', async () => {
  const project = projectWith('out', { 'words.txt': '', 'elsewhere/keep.md': '' });
  symlinkSync('data', project.at('alias'));
  symlinkSync('../elsewhere', project.at('data/more'));
  symlinkSync('out', project.at('later'));
  const cases: [object, string][] = [
    [{ docs, out: exportTo('alias/clean.jsonl') }, 'would read data/clean.jsonl'],
    [{ docs: { ...docs, files: 'data/**/*.jsonl' }, out: exportTo('elsewhere/new') }, 'would read elsewhere/new/part-'],
    [{ docs, out: exportTo('words.txt'), ids: { use: 'tokenize', from: 'docs', tokenizer: 'words.txt' } }, '"ids"'],
    [{ docs, out: exportTo('artifacts/objects/mine') }, 'overlaps the store'],
    [{ docs, out: exportTo('out'), other: exportTo('later/all.txt') }, 'where stage "other" writes'],
    [{ docs, out: exportTo('hf://dairy/out') }, 'the scheme hf:// is not supported'],
    [{ docs: { ...docs, files: 'gs://dairy/*.jsonl' }, out: exportTo('out') }, 'the scheme gs:// is not supported'],
    [{ docs, out: exportTo('all.jsonl.zst') }, 'ends in .jsonl.zst, which export cannot write'],
    [{ docs, out: exportTo('all.CSV') }, 'ends in .csv, which export cannot write'],
  ];
  for (const [stages, message] of cases) {
    project.stages(stages);
    assert.match(await project.fail(2, 'out', '--overwrite'), message);
  }
  assert.not.ok(existsSync(project.at('artifacts/tasks')));
});

test('a file that the user changed or wrote is replaced only with --overwrite, and blocks no other command', async () => {
  const project = projectWith('all.txt', { 'all.txt': 'my thesis' });
  assert.match(await run(project, 2), 'all.txt exists, and export did not write it');
  assert.not.ok(existsSync(project.at('artifacts/tasks')));
  await run(project, 0, 'pipeline.yaml', '--overwrite');
  const edited = project.read('all.txt').replace('brie', 'bleu');
  project.write('all.txt', edited);
  assert.match(await run(project, 2), /all.txt changed after export wrote it.*--overwrite/);
  await project.succeed('plan', 'pipeline.yaml');
  assert.is(project.read('all.txt'), edited);
});

test('a stale part that the user changed stays', async () => {
  const project = projectWith('out');
  await run(project, 0);
  project.write(PART, 'corrected');
  assert.match(await run(project, 2, 'pipeline.yaml', '--set', 'out.format=text'), 'changed after export wrote it');
  assert.is(project.read(PART), 'corrected');
});

test('an export belongs to its pipeline, wherever the project goes, and equal files are shared', async () => {
  const first = projectWith('out');
  await run(first, 0);
  const project = new Project();
  cpSync(first.folder, project.folder, { recursive: true });
  project.stages({ docs, renamed: exportTo('out') });
  project.write('data/a.jsonl', jsonLines(CHEESES.slice(1)));
  assert.match(await run(project, 0), 'out shrinks by 1 row, from 3 to 2');

  const exported = project.read(PART);
  project.write('goats.jsonl', jsonLines(['Le crottin durcit.']));
  project.write('twin.yaml', project.read('pipeline.yaml'));
  await run(project, 0, 'twin.yaml');
  const refusal = await run(project, 2, 'twin.yaml', '--set', 'docs.files=goats.jsonl');
  assert.match(refusal, 'out holds the export of pipeline.yaml, and this one differs');
  assert.is(project.read(PART), exported);
  assert.equal(readdirSync(project.at('out')), ['.affinage-export', 'part-00000-of-00001.jsonl']);
});

test('a project that moves away from its export still owns it', async () => {
  const project = new Project(undefined, { 'old/data/a.jsonl': jsonLines(CHEESES) });
  project.write('old/p.yaml', JSON.stringify({ stages: { docs, out: exportTo(project.at('out')) } }));
  await run(project, 0, 'old/p.yaml');
  renameSync(project.at('old'), project.at('new'));
  project.write('new/data/b.jsonl', jsonLines(['Le munster sent.']));
  await run(project, 0, 'new/p.yaml');
  assert.match(project.read(PART), 'munster');
});

test('an empty export replaces a full one only with --overwrite, and is valid gzip', async () => {
  const project = projectWith('all.jsonl.gz');
  const text = () => gunzipSync(readFileSync(project.at('all.jsonl.gz'))).toString();
  await run(project, 0);
  project.write('data/a.jsonl', '');
  assert.match(await run(project, 2), 'holds 3 rows, and the new export is empty');
  assert.match(text(), 'comté');
  assert.match(await run(project, 0, 'pipeline.yaml', '--overwrite'), 'shrinks by 3 rows');
  assert.ok(readFileSync(project.at('all.jsonl.gz')).length > 0);
  assert.is(text(), '');
});

test('an export that is killed as it puts its files in place goes on', async () => {
  const killer = `const fs = require('node:fs'), rename = fs.renameSync;
    fs.renameSync = (from, to) => { rename(from, to); if (to.endsWith('.jsonl')) process.kill(process.pid, 'SIGKILL'); };
    require('node:module').syncBuiltinESMExports();`;
  const project = projectWith('out', { 'killer.cjs': killer });
  project.env = { NODE_OPTIONS: '--require ./killer.cjs' };
  await run(project, -1);
  project.env = {};
  project.write('data/b.jsonl', jsonLines(['Le munster sent.']));
  await run(project, 0);
  assert.match(project.read(PART), 'munster');
});

test('the files of a note of version 1 are known by the record that listed them', async () => {
  const project = projectWith('out');
  await run(project, 0);
  const [{ name, size, sha256, rows }] = JSON.parse(project.read('out/.affinage-export')).files;
  const files = { [name]: 'c'.repeat(64) };
  const description = { params: { files, rows: [{ file: name, size, sha256, rows }] } };
  project.write(`artifacts/tasks/00/${'0'.repeat(64)}.json`, JSON.stringify({ description }));
  project.write('out/.affinage-export', JSON.stringify({ version: 1, files }));
  const exported = project.read(PART);
  project.write('data/b.jsonl', jsonLines(['Le munster sent.']));
  project.write(PART, exported.replace('brie', 'bleu'));
  assert.match(await run(project, 2), 'changed after export wrote it');
  project.write(PART, exported);
  await run(project, 0);
  assert.match(project.read(PART), 'munster');
});

test.run();
