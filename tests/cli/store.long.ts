import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CORPUS_STAGES, crawlFiles, LENGTH_FILTER, objectOf, ran, USER_FILES } from '../support/corpus.js';
import { shardsIn, until } from '../support/faults.js';
import { Project } from '../support/project.js';

const { crawl, long, unique } = CORPUS_STAGES;

test('verify reads every shard with a second reader, and finds a flipped bit and a missing shard', async () => {
  const project = new Project(CORPUS_STAGES, { ...crawlFiles(3, 60), ...USER_FILES });
  await project.run();
  assert.match(
    await project.succeed('verify'),
    `read ${shardsIn(project, 'artifacts').length} shards back with parquetjs-lite`,
  );

  const [flipped, missing] = [await objectOf(project, 'tokens', 1), await objectOf(project, 'shards', 0)];
  const bytes = readFileSync(flipped);
  bytes[900] ^= 4;
  chmodSync(flipped, 0o644);
  writeFileSync(flipped, bytes);
  rmSync(missing);
  const { status, stdout } = await project.affinage('verify', 'pipeline.yaml', '--quick');
  assert.is(status, 1);
  assert.match(stdout, /\(stage "tokens"\): its bytes do not match its hash/);
  assert.match(stdout, /\(stage "shards"\): it is missing/);
  assert.equal(ran(await project.run()), { tokens: 1, shards: 1 });
});

test('gc shows first, then frees only what the pipeline no longer reaches', async () => {
  const project = new Project({ crawl, long, unique }, { ...crawlFiles(2, 30), ...USER_FILES });
  await project.run();
  const wanted = shardsIn(project, 'artifacts');
  await project.run('--set', 'long.min=500');
  const all = shardsIn(project, 'artifacts');
  assert.match(
    await project.succeed('gc', 'pipeline.yaml', '--all'),
    /long +pipeline.yaml --set long.min=500.*Nothing was removed/s,
  );
  assert.equal(shardsIn(project, 'artifacts'), all);
  await project.succeed('gc', 'pipeline.yaml', '--all', '--yes');
  assert.equal(shardsIn(project, 'artifacts'), wanted);
  assert.equal(ran(await project.run()), {});

  // The stages below a stale one may turn out to be cached, so their results stay.
  project.write('length-filter.js', `${LENGTH_FILTER}\n// Edited.`);
  await project.succeed('gc', 'pipeline.yaml', '--yes');
  assert.equal(ran(await project.run()), { long: 2 });
});

test('gc spares what a running job uses, whatever pipeline it is given', async () => {
  const waiting = `
import { existsSync, writeFileSync } from 'node:fs';
export default { name: 'wait', input: 'documents', output: 'documents', phases: { map(batch) {
  writeFileSync('started', '');
  while (!existsSync('go')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  return batch;
} } };`;
  const other = JSON.stringify({ stages: { other: { ...crawl, files: 'crawl/0.wet' } } });
  const project = new Project(
    { crawl, long, unique, last: { use: './wait.js', from: 'unique' } },
    { ...crawlFiles(2, 30), ...USER_FILES, 'wait.js': waiting, 'other.yaml': other },
  );
  const { ended } = project.start();
  await until(() => existsSync(project.at('started')));
  await project.succeed('gc', 'other.yaml', '--yes');
  project.write('go', '');
  assert.is(await ended, 0);
  assert.equal(ran(await project.run()), {});
});

test.run();
