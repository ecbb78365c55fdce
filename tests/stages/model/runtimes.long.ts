import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { pretrainingProject, processesOf, withModel } from '../../support/pretraining.js';

// What needs a real PyTorch is in tests/pytorch.

const project = await pretrainingProject({ steps: 2 });
const { env } = project;
const PYTORCH = withModel({ runtime: 'pytorch' });

test.after.each(() => {
  project.env = env;
});

/** Puts a script in Python's place. */
function withPython(script: string) {
  project.write('python', `#!/bin/sh\n${script}\n`);
  chmodSync(project.at('python'), 0o755);
  project.env = { ...env, AFFINAGE_PYTHON: project.at('python') };
}

test('with no Python, the run says how to get one', async () => {
  project.env = { ...env, AFFINAGE_PYTHON: '', XDG_CACHE_HOME: project.at('empty') };
  assert.match(await project.fail(1, ...PYTORCH), 'PyTorch is not set up. Run "affinage setup --runtime pytorch"');
  project.env.AFFINAGE_PYTHON = '/no/python';
  assert.match(await project.fail(1, ...PYTORCH), 'AFFINAGE_PYTHON is /no/python, but there is no such program');
});

test('what only PyTorch can do is refused for TensorFlow', async () => {
  assert.match(await project.fail(2, ...withModel({ devices: 2 })), /devices.*runtime: pytorch/);
});

test('device: cuda on a machine with no GPU installs nothing', async () => {
  project.env = { ...env, PATH: project.at('no-programs'), XDG_CACHE_HOME: project.at('empty') };
  assert.match(
    await project.fail(1, ...withModel({ device: 'cuda' })),
    'device is cuda, but this machine has no NVIDIA GPU',
  );
});

test('fewer processes than were asked for are refused', async () => {
  const reply = (fields: string) => `read request; echo 'affinage-reply {${fields}, "sizes": []}'`;
  withPython(`${reply('"kind": "cpu", "version": "2.6"')}\n${reply('"ranks": 1')}\nexec cat >/dev/null`);
  const told = await project.fail(1, ...PYTORCH, ...withModel({ devices: 2 }));
  assert.match(told, '2 devices were asked for, and 1 joined');
  assert.equal(processesOf(project), []);
});

test('a driver that crashes shows its last lines', async () => {
  withPython('echo "a library is missing" >&2; exit 3');
  assert.match(await project.fail(1, ...PYTORCH), /PyTorch's process ended with .*3\s+a library is missing/);
});

test('init goes on from every weight of an earlier model', async () => {
  const later = { use: 'train', from: 'shards', init: 'model', steps: 0 };
  project.stages({ ...JSON.parse(project.read('pipeline.yaml')).stages, later });
  await project.run('later');
  const [first, second] = [await project.path('model'), await project.path('later')];
  for (const name of ['model.safetensors', 'config.json'])
    assert.ok(readFileSync(join(first, name)).equals(readFileSync(join(second, name))), name);
});

test('an init whose tokenizer differs from that of the shards is refused', async () => {
  cpSync(await project.path('model'), project.at('other'), { recursive: true, dereference: true });
  const tokenizer = JSON.parse(project.read('other/tokenizer.json'));
  tokenizer.model.vocab[50][0] = 'fromage';
  chmodSync(project.at('other/tokenizer.json'), 0o644);
  project.write('other/tokenizer.json', JSON.stringify(tokenizer));
  project.stages({ ...JSON.parse(project.read('pipeline.yaml')).stages, other: { use: 'pretrained', path: 'other' } });
  const told = await project.fail(2, 'later', '--set', 'later.init=other');
  assert.match(told, 'the model in init has another tokenizer than the shards: its piece 50 is "fromage"');
});

test.run();
