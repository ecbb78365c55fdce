import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { CORPUS_STAGES, crawlFiles, USER_FILES } from '../support/corpus.js';
import { CrawlServer } from '../support/crawl-server.js';
import { shardsIn, until } from '../support/faults.js';
import { assertNear } from '../support/near.js';
import { driversOf, lastCheckpointOf, pretrainingProject, withModel } from '../support/pretraining.js';
import { Project, ROOT } from '../support/project.js';

// These need a Slurm, which `make test-slurm` starts.

const SLURM = ['--executor', 'slurm'];
const queue = (format: string, ...options: string[]) =>
  execFileSync('squeue', ['--me', '--noheader', '--array', `--format=${format}`, ...options], { encoding: 'utf8' })
    .split('\n')
    .filter(Boolean);

/** A project whose stage `gate` notes each attempt, then waits for a file named `go`. */
function gatedProject(files: number, options: object = {}) {
  const gate = `
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
export default { name: 'gate', input: 'documents', output: 'documents', process: async () => ({}), phases: { async map(batch, task) {
  writeFileSync('attempts/' + process.env.SLURM_JOB_ID, '');
  while (!existsSync('go')) await setTimeout(50, undefined, { signal: task.signal });
  return batch;
} } };`;
  const stages = { crawl: CORPUS_STAGES.crawl, gate: { use: './gate.js', from: 'crawl', ...options } };
  const project = new Project(stages, {
    ...crawlFiles(files, 5),
    ...USER_FILES,
    'gate.js': gate,
    'attempts/.keep': '',
  });
  return { project, attempts: () => readdirSync(project.at('attempts')).length - 1 };
}

test("the demo gives the local run's corpus shards, although a job is cancelled midway", async () => {
  const project = new Project();
  execFileSync(process.execPath, [join(ROOT, 'dist/demo/build-crawl.js'), project.folder]);
  project.write(
    'pipeline.yaml',
    'include: { .: { pipeline: demo, vars: { files: crawl/*.gz } } }\ntargets: [table1, shards]',
  );
  await project.run('--artifacts', 'local');
  const awkward = `it's $(touch owned) %a; "x"`;
  const { ended, output } = project.start(...SLURM, '--artifacts', awkward);
  await until(() => existsSync(project.at(`${awkward}/objects`)), 20);
  execFileSync('scancel', ['--me']);
  assert.is(await ended, 0, output.stderr);
  assert.match(output.stderr, 'submitted again');
  assert.equal(shardsIn(project, awkward), shardsIn(project, 'local'));
  assert.not(existsSync(project.at('owned')));
});

test("jobs get their stage's resources, arrays keep to the limit, and Ctrl-C cancels them", async () => {
  const { project, attempts } = gatedProject(3, { resources: { cpus: 2, memory: '1GB', time: 5, partition: 'main' } });
  const { child, ended } = project.start(...SLURM);
  await until(() => attempts() > 0 && queue('%K').length === 3, 200);
  assert.equal(queue('%K %c %m %l %P').sort(), ['0 2 954M 5:00 main', '0 2 954M 5:00 main', '1 2 954M 5:00 main']);
  child.kill('SIGINT');
  assert.is(await ended, 130);
  assert.equal(queue('%i', '--states=PENDING,RUNNING'), []);
});

test('a restarted command finds its running job again', async () => {
  const { project, attempts } = gatedProject(1);
  const first = project.start(...SLURM);
  await until(() => attempts() > 0, 100);
  first.child.kill('SIGKILL');
  await first.ended;
  const second = project.start(...SLURM);
  await until(() => second.output.stderr.includes('still at work'), 100);
  project.write('go', '');
  assert.is(await second.ended, 0, second.output.stderr);
  assert.is(attempts(), 1);
});

test("Slurm's refusal, and a task's own failure, are each one message", async () => {
  const { project } = gatedProject(1, { resources: { partition: 'nowhere; true' } });
  assert.match(await project.fail(1, ...SLURM), /stage "gate": sbatch failed: .*invalid partition/is);
  project.write('crawl/0.wet', 'not a crawl');
  assert.match(await project.fail(1, ...SLURM), /stage "crawl": .*0\.wet/);
});

test('credentials reach a job although the site exports no variable', async () => {
  const server = await CrawlServer.start();
  server.files.set('a.txt', Buffer.from('Le comté vieillit.\n'));
  const project = new Project({ text: { use: 'read', files: `${server.url.replace('://', '://ana:pw@')}/a.txt` } });
  project.env = { SBATCH_EXPORT: 'NONE' };
  assert.is((await project.run(...SLURM)).text.rows, 1);
  assert.is(server.requests.at(-1)?.headers.authorization, `Basic ${btoa('ana:pw')}`);
  server.stop();
});

test('a job of two nodes trains as one process does, although the process on its second node is killed', async () => {
  const project = await pretrainingProject({ runtime: 'pytorch', device: 'cpu', 'checkpoint-seconds': 0 });
  await project.run('model', '--artifacts', 'local');
  await project.run('shards');
  Object.assign(project.env, { MASTER_ADDR: '127.0.0.1', GLOO_SOCKET_IFNAME: 'lo' });
  const resources = withModel({ resources: '{ nodes: 2, partition: both }' });
  const { child, output, ended } = project.start('model', ...SLURM, ...resources);
  await until(() => child.exitCode !== null || lastCheckpointOf(project) > 3);
  const nodeOf = (pid: number) => /SLURMD_NODENAME=(\w+)/.exec(readFileSync(`/proc/${pid}/environ`, 'utf8'))?.[1];
  const drivers = Object.fromEntries(driversOf(project).map((pid) => [nodeOf(pid), pid]));
  assert.equal(Object.keys(drivers).sort(), ['first', 'second'], output.stderr);
  process.kill(drivers.second, 'SIGKILL');
  assert.is(await ended, 0, output.stderr);
  assert.match(output.stderr, 'on the CPU of 2 nodes (2 processes');
  assert.match(output.stderr, 'resuming from the checkpoint');
  const [spread, local] = [await project.cat('model'), await project.cat('model', '--artifacts', 'local')];
  assert.is(spread.length, 10);
  for (const [row, { validation_loss }] of spread.entries())
    assertNear(validation_loss, local[row].validation_loss, 0.005);
  assert.equal(driversOf(project), []);
});

test.run();
