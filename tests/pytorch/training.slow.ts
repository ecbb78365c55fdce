import { readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { until } from '../support/faults.js';
import { assertNear } from '../support/near.js';
import {
  checkpointsOf,
  driversOf,
  lastCheckpointOf,
  pretrainingProject,
  processesOf,
  withModel,
} from '../support/pretraining.js';
import type { Project } from '../support/project.js';

const ONE = { runtime: 'pytorch', device: 'cpu' };
const TWO = { ...ONE, devices: 2 };

async function trained(project: Project, settings: object) {
  const { status, stderr } = await project.affinage('run', 'pipeline.yaml', 'model', ...withModel(settings));
  assert.is(status, 0, stderr);
  const folder = await project.path('model', ...withModel(settings));
  const log = await project.cat('model', ...withModel(settings));
  return { told: stderr, log, weights: readFileSync(join(folder, 'model.safetensors')) };
}

function assertSameLosses(log, expected, tolerance: number) {
  assert.is(log.length, expected.length);
  for (const [row, { validation_loss, loss, tokens }] of expected.entries()) {
    assertNear(log[row].validation_loss, validation_loss, tolerance, `row ${row}:`);
    assertNear(log[row].loss, loss, tolerance, `row ${row}:`);
    assert.is(log[row].tokens, tokens);
  }
}

const project = await pretrainingProject();
let reference: Awaited<ReturnType<typeof trained>>;

test.before(async () => {
  reference = await trained(project, {});
});

test('TensorFlow, PyTorch and two PyTorch processes give the same losses over 60 steps', async () => {
  assert.ok(reference.log[9].loss < reference.log[0].loss - 0.3);
  for (const [settings, place] of [
    [ONE, /on the CPU \(\d+ threads?\) with PyTorch/],
    [TWO, /on the CPU \(2 processes of .*\) with PyTorch/],
  ] as const) {
    const { told, log } = await trained(project, settings);
    assert.match(told, place);
    assertSameLosses(log, reference.log, 0.005);
  }
  assert.equal(processesOf(project), []);
});

test('bf16 and compile stay near those losses', async () => {
  const narrow = await trained(project, { ...ONE, precision: 'bf16' });
  assert.not.equal(narrow.log, reference.log);
  assertSameLosses(narrow.log, reference.log, 0.05);
  assertSameLosses((await trained(project, { ...ONE, compile: true })).log, reference.log, 0.005);
});

test('each validation sequence counts once, also where a process has none', async () => {
  for (const [sequences, counts] of [
    [7, [1, 2, 4]],
    [1, [1, 2]],
  ] as const) {
    const losses: number[] = [];
    for (const devices of counts) {
      const { log } = await trained(project, { ...ONE, devices, steps: 0, 'validation-sequences': sequences });
      losses.push(log[0].validation_loss);
    }
    assert.ok(losses[0] > 1);
    for (const loss of losses) assertNear(loss, losses[0], 1e-5);
  }
});

test('a checkpoint passes from one runtime to the other, and to another number of devices', async () => {
  const relay = await pretrainingProject({ 'checkpoint-seconds': 0 });
  for (const settings of [{}, TWO, ONE]) {
    const from = lastCheckpointOf(relay);
    const { child, output, ended } = relay.start('model', ...withModel(settings));
    await until(() => child.exitCode !== null || lastCheckpointOf(relay) > from + 4);
    child.kill('SIGTERM');
    assert.is.not(await ended, 0, output.stderr);
    if (from > 0) assert.match(output.stderr, `resuming from the checkpoint of step ${from}`);
    assert.equal(processesOf(relay), []);
  }
  const { told, log } = await trained(relay, {});
  assert.match(told, 'resuming from the checkpoint');
  assertSameLosses(log, reference.log, 0.005);
});

/** The addresses that a process listens on, as /proc writes them. */
function listenersOf(pid: number) {
  const sockets = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  const rows = ['tcp', 'tcp6'].flatMap((name) => readFileSync(`/proc/net/${name}`, 'utf8').split('\n'));
  return rows
    .map((row) => row.trim().split(/ +/))
    .filter((cells) => cells[3] === '0A' && sockets.includes(`socket:[${cells[9]}]`))
    .map((cells) => cells[1].split(':')[0]);
}

test('two processes with dropout end as if unbroken, whichever is killed, in the second epoch or during a save', async () => {
  const broken = await pretrainingProject({ ...TWO, dropout: 0.1, 'checkpoint-seconds': 0 });
  const unbroken = await trained(broken, {});
  const sequences = (await broken.cat('shards')).filter(({ split }) => split === 'train').length;
  const midway = Math.round((1.5 * sequences) / 6);
  assert.ok(midway > 3 && midway < 45, `${sequences} sequences`);
  const moments = [
    { rank: 1, isTime: () => lastCheckpointOf(broken) >= midway },
    { rank: 0, isTime: () => lastCheckpointOf(broken) > 2 && checkpointsOf(broken, 'checkpoint.partial').length > 0 },
  ];
  for (const { rank, isTime } of moments) {
    rmSync(broken.at('artifacts'), { recursive: true });
    const { child, output, ended } = broken.start('model');
    await until(() => child.exitCode !== null || lastCheckpointOf(broken) > 0);
    const drivers = driversOf(broken);
    assert.equal([...new Set(drivers.flatMap(listenersOf))], ['0100007F']);
    await until(() => child.exitCode !== null || isTime(), 1);
    process.kill(drivers[rank], 'SIGKILL');
    assert.is(await ended, 0, output.stderr);
    assert.match(output.stderr, `PyTorch's process ${rank + 1} of 2 ended with SIGKILL`);
    assert.match(output.stderr, /resuming from the checkpoint of step [1-9]/);
    const resumed = await trained(broken, {});
    assert.equal(resumed.log, unbroken.log);
    assert.ok(resumed.weights.equals(unbroken.weights));
    assert.equal(processesOf(broken), []);
  }
});

test('no process outlives a command that is killed', async () => {
  const endless = await pretrainingProject({ ...TWO, steps: 100_000, 'checkpoint-seconds': 0 });
  const { child, ended } = endless.start('model');
  await until(() => child.exitCode !== null || lastCheckpointOf(endless) > 0);
  assert.is(driversOf(endless).length, 2);
  child.kill('SIGKILL');
  await ended;
  const deadline = Date.now() + 30_000;
  await until(() => processesOf(endless).length === 0 || Date.now() > deadline, 100);
  assert.equal(processesOf(endless), []);
});

test.run();
