import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import PQueue from 'p-queue';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { read } from '../dist/api/index.js';
import { sha256 } from '../lib/algorithms/hashing.js';
import { Random } from '../lib/algorithms/random.js';
import { Filled, guessesOf, hashesIn, look, lookAtAll } from './release/filled.js';
import { formatOf, hasManifests, Migration } from './release/migration.js';
import { commandWithNewDedup } from './release/next-version.js';
import { built, RELEASES } from './release/releases.js';
import { FILES, FINISHED, MODEL_STAGES, STORED, VARIANT, VIEWS } from './release/study.js';
import { examplesIn, pagesIn, runExamples } from './support/manual.js';
import { Project } from './support/project.js';

// What an upgrade promises to the users of each release. ONLY picks the tests whose names contain it.

const KILLS = 20;
const AT_LAST = ['--at', 'last'];

function assertNotTrained(stages: Record<string, { ran: number }>) {
  for (const name of MODEL_STAGES) assert.is(stages[name].ran, 0, `${name} ran again`);
}

async function assertResumes(project: Project, ...args: string[]) {
  const { status, stderr } = await project.affinage('run', 'pipeline.yaml', 'interrupted', ...args);
  assert.is(status, 0, stderr);
  assert.match(stderr, /resuming from the checkpoint of step [1-9]/);
}

async function planOf(project: Project) {
  return JSON.parse(await project.succeed('plan', 'pipeline.yaml', '--json')).stages;
}

async function rowsAtLast(project: Project, stage: string) {
  let rows = 0;
  const options = { artifacts: project.at('artifacts'), at: 'last' };
  for await (const batch of read(project.at('pipeline.yaml'), stage, options)) rows += batch.numRows;
  return rows;
}

for (const release of RELEASES) {
  let filling: Promise<Filled>;
  const promise = (name: string, check: () => Promise<void>) =>
    (name.includes(process.env.ONLY ?? '') ? test : test.skip)(`after ${release.commit}, ${name}`, check);
  const promiseOfStore = (name: string, check: (filled: Filled) => Promise<void>) =>
    promise(name, async () => {
      filling ??= Filled.by(release);
      await check(await filling);
    });

  promiseOfStore('every result opens with --at last once the raw files are gone', async (filled) => {
    const project = filled.restore();
    rmSync(project.at('raw'), { recursive: true });
    const views = await lookAtAll(project, ...AT_LAST);
    for (const view of VIEWS) assert.equal(views[view], filled.recorded.views[view], view);
    assert.equal(await guessesOf(project, ...AT_LAST), filled.recorded.guesses);

    const provenance = await project.succeed('provenance', 'pipeline.yaml', 'model', ...AT_LAST, '--json');
    assert.match(provenance, sha256(FILES['raw/crawl/1.wet']));
    for (const stage of ['crawl', 'mine', 'dedup', 'vocabulary']) assert.match(provenance, `"${stage}"`);

    const page = (await project.succeed('report', 'pipeline.yaml', ...AT_LAST)).trim();
    const report = readFileSync(resolve(project.folder, page), 'utf8');
    for (const stage of ['mine', 'model', 'tagger']) assert.match(report, stage);
    assert.equal(filled.server.requests, []);
  });

  promise('shards that were never stored are made again under the names that it gave them', async () => {
    const crawl = { use: 'crawl-sample', files: 'a.wet', store: false };
    const kept = { use: 'language-filter', from: 'crawl', language: 'fr' };
    const project = new Project({ crawl, kept }, { 'a.wet': FILES['raw/crawl/1.wet'] });
    const args = [resolve(built(release), 'dist/cli/main.js'), 'run', 'pipeline.yaml'];
    execFileSync(process.execPath, args, { cwd: project.folder, stdio: 'pipe' });
    project.stages({ crawl, kept, unique: { use: 'dedup', from: 'crawl' } });
    assert.ok((await project.run()).unique.rows > 0);
  });

  promiseOfStore('a run trains and downloads nothing again', async (filled) => {
    const project = filled.restore();
    assertNotTrained(await project.run(...FINISHED));
    assert.equal(filled.server.requests, []);
    assert.equal(await look(project, 'path model'), filled.recorded.views['path model']);
    const { model, tagger } = await project.run(...VARIANT);
    assert.equal([model.ran, tagger.ran], [0, 0]);
    assert.not.equal(await look(project, 'path model', ...VARIANT.slice(1)), filled.recorded.views['path model']);
  });

  promiseOfStore('an interrupted run resumes from its checkpoint', (filled) => assertResumes(filled.restore()));

  promiseOfStore('an interrupted run resumes on PyTorch', (filled) =>
    assertResumes(filled.restore(), '--set', 'interrupted.runtime=pytorch'),
  );

  promiseOfStore(
    'a new version of dedup reruns the corpus, while the model stands until it is forced',
    async (filled) => {
      const { views } = filled.recorded;
      const project = filled.restore();
      project.bin = commandWithNewDedup();
      // A user's filter may have a new key too, and `plan` cannot see past a stage that has to run.
      await project.run('mine');
      const { dedup, model } = await planOf(project);
      assert.is(dedup.state, 'stale');
      assert.match(String(dedup.why), /version/);
      assert.is(model.state, 'cached');
      assert.match(String(model.why), /stands/);
      assert.match(String(model.why), /dedup/);

      const stages = await project.run(...FINISHED);
      for (const name of ['dedup', 'full', 'corpus', 'remote-unique']) assert.ok(stages[name].ran > 0, `${name} stood`);
      assert.not.equal(await look(project, 'cat full'), views['cat full']);
      assertNotTrained(stages);
      assert.equal(await look(project, 'path model'), views['path model']);
      await assertResumes(project);

      assert.ok((await project.run('model', '--force')).model.ran > 0);
      assert.not.equal(await look(project, 'path model'), views['path model']);
      assert.equal(filled.server.requests, []);
    },
  );

  promiseOfStore('a migration that is killed at any moment loses nothing', async (filled) => {
    const { views } = filled.recorded;
    let project = filled.restore();
    const oldFormat = formatOf(project);
    const contentsOf = () => hashesIn(project.at('artifacts'), '{objects,work}/**');
    const contents = contentsOf();
    const unbroken = new Migration(project);
    const startUp = await unbroken.until(() => hasManifests(project));
    const writing = await unbroken.until(() => formatOf(project) > oldFormat);
    await unbroken.succeed();
    const newFormat = formatOf(project);
    assert.ok(newFormat > oldFormat, 'the store was not migrated');
    const statesOf = async () => Object.entries(await planOf(project)).map(([name, { state }]) => [name, state]);
    const states = await statesOf();

    const random = new Random(1);
    let cutShort = 0;
    for (let kill = 0; kill < KILLS; kill++) {
      project = filled.restore();
      const migration = new Migration(project);
      // Most of the command's time is start-up, so most kills wait until it writes.
      const isAnywhere = kill % 4 === 3;
      if (!isAnywhere) await migration.until(() => hasManifests(project));
      const delay = (random.below(1000) / 1000) * (isAnywhere ? startUp + writing : writing);
      await migration.until((elapsed) => elapsed >= delay);
      await migration.kill();
      if (hasManifests(project) && formatOf(project) === oldFormat) cutShort++;

      const view = VIEWS[random.below(VIEWS.length)];
      assert.equal(await look(project, view, ...AT_LAST), views[view], `kill ${kill}: ${view}`);
      assert.is(formatOf(project), newFormat, `kill ${kill}`);
      for (const stage of STORED)
        assert.is(await rowsAtLast(project, stage), views[`cat ${stage}`].length, `kill ${kill}: ${stage}`);
      assert.equal(await statesOf(), states, `kill ${kill}`);
      const left = contentsOf();
      for (const [name, hash] of Object.entries(contents)) assert.is(left[name], hash, `kill ${kill}: ${name}`);
    }
    assert.ok(cutShort > 0, 'no kill fell inside the migration');
    await assertResumes(project);
  });

  promise('the examples of its manual run', async () => {
    const pages = pagesIn(built(release));
    for (const { page, before, after } of release.replacements) {
      assert.match(pages.get(page), before);
      pages.set(page, pages.get(page).replaceAll(before, after));
    }
    const failures = [];
    const runs = [...pages]
      .filter(([, text]) => examplesIn(text).length > 0)
      .map(
        ([page, text]) =>
          () =>
            runExamples(text).catch((error) => failures.push(`${page}: ${error.message}`)),
      );
    await new PQueue({ concurrency: availableParallelism() }).addAll(runs);
    assert.is(failures.length, 0, failures.join('\n'));
  });
}

test.run();
