import { existsSync, readdirSync, statSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CORPUS_STAGES, crawlFiles, pages, USER_FILES } from '../support/corpus.js';
import { assertAsCalm, calmProject, killRepeatedly, shardsIn, until } from '../support/faults.js';
import { Project } from '../support/project.js';
import { wetFile } from '../support/wet.js';

const { crawl } = CORPUS_STAGES;

/** A project whose stage `odd` runs the given code on each shard. */
function projectWith(code: string, { isProcess = false, stages = {} } = {}) {
  const stage = `
import { existsSync, writeFileSync } from 'node:fs';
export default {
  name: 'odd', input: 'documents', output: 'documents', ${isProcess ? 'process: async () => ({}),' : ''}
  phases: { async map(batch, task) { ${code}; return batch; } },
};`;
  return new Project(
    { crawl, odd: { use: './odd.js', from: 'crawl' }, ...stages },
    { ...crawlFiles(1, 5), ...USER_FILES, 'odd.js': stage },
  );
}

test('runs killed at random moments, and two runs at once, end in the bytes of a calm run', async () => {
  const project = await calmProject();
  await killRepeatedly(project, 4, 4);
  await Promise.all([project.run('--artifacts', 'shared'), project.run('--artifacts', 'shared')]);
  await assertAsCalm(project, 'shared');
});

test('a huge file that is killed midway keeps the shards it had committed', async () => {
  const page = pages(1, 300).join('\n');
  const texts = Array.from({ length: Math.ceil(70e6 / page.length) }, () => page);
  const project = new Project({ crawl }, { 'crawl/huge.wet': wetFile('huge', texts) });
  const { child, ended } = project.start();
  await until(() => shardsIn(project, 'artifacts').length >= 3, 2);
  child.kill('SIGKILL');
  await ended;
  const [journal] = readdirSync(project.at('artifacts/work'));
  const [, { sha256 }] = JSON.parse(project.read(`artifacts/work/${journal}`).split('\n')[1]);
  const touched = () => statSync(project.at(`artifacts/objects/${sha256.slice(0, 2)}/${sha256}.parquet`)).mtimeMs;
  const before = touched();
  await Promise.all([project.run(), project.run('--artifacts', 'calm')]);
  assert.is(touched(), before);
  await assertAsCalm(project);
});

test('a memory budget too small for one worker is refused', async () => {
  assert.match(await projectWith('').fail(2, '--memory', '100MB'), '--memory is 100 MB, but one worker needs');
});

test('a worker that dies is replaced, and one that keeps dying is reported', async () => {
  const once = projectWith(`if (!existsSync('died')) { writeFileSync('died', ''); process.exit(3); }`);
  assert.is((await once.run()).odd.rows, 5);
  const greedy = projectWith('const kept = []; for (;;) kept.push(new Array(1e6).fill(kept.length))');
  greedy.env.NODE_OPTIONS = '--max-old-space-size=64';
  assert.match(await greedy.fail(1), /stage "odd": its worker died: .*memory/);
});

test('--keep-going finishes the other branches', async () => {
  const project = projectWith("throw new Error('no')", {
    stages: { unique: { use: 'dedup', from: 'crawl' }, below: { use: 'dedup', from: 'odd' } },
  });
  const { status, stdout, stderr } = await project.affinage('run', 'pipeline.yaml', '--keep-going', '--json');
  assert.equal([status, Object.keys(JSON.parse(stdout).stages)], [1, ['crawl', 'unique']]);
  assert.match(stderr, /stage "odd" failed in its own code: Error: no\n.*odd\.js/);
});

test('a stage that loses rows without counting them is stopped', async () => {
  assert.match(
    await projectWith('return batch.slice(0, 2)').fail(1),
    '5 rows came in, but 2 went out and 0 were dropped',
  );
});

test('Ctrl-C stops a busy thread or process, and leaves no child', async () => {
  for (const isProcess of [false, true]) {
    const project = projectWith(`writeFileSync('pid', String(process.pid)); for (;;);`, { isProcess });
    const { child, ended } = project.start();
    await until(() => existsSync(project.at('pid')) && project.read('pid'));
    child.kill('SIGINT');
    assert.is(await ended, 130);
    assert.throws(() => process.kill(Number(project.read('pid')), 0), /ESRCH/);
  }
});

test('--processes runs that many at once', async () => {
  const meet = `
    writeFileSync('pid-' + process.pid, '');
    const { readdirSync } = await import('node:fs');
    while (readdirSync('.').filter((name) => name.startsWith('pid-')).length < 2) await new Promise(setImmediate);
    return batch`;
  const project = projectWith(meet, {
    isProcess: true,
    stages: { other: { use: './odd.js', from: 'crawl', 'shard-codec': 'zstd' } },
  });
  const { odd, other } = await project.run('--processes', '2');
  assert.equal([odd.ran, other.ran], [1, 1]);
});

test('SIGTERM lets a process save its work, and the next run finds it', async () => {
  const code = `
    const checkpoint = task.workFolder() + '/checkpoint';
    if (existsSync(checkpoint)) return batch;
    writeFileSync('started', '');
    await new Promise((resolve) => task.signal.addEventListener('abort', resolve));
    writeFileSync(checkpoint, '');
    task.signal.throwIfAborted()`;
  const project = projectWith(code, { isProcess: true });
  const { child, ended } = project.start();
  await until(() => existsSync(project.at('started')));
  child.kill('SIGTERM');
  assert.is(await ended, 130);
  assert.is((await project.run()).odd.ran, 1);
});

test.run();
