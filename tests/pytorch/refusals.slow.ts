import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { pretrainingProject, processesOf, withModel } from '../support/pretraining.js';

const project = await pretrainingProject({ runtime: 'pytorch', steps: 2 });
const { env } = project;

test.after.each(() => {
  assert.equal(processesOf(project), []);
  project.env = env;
});

/** Puts a module in PyTorch's place. */
function withTorch(name: string, source: string) {
  project.write(`${name}/torch.py`, source);
  project.env = { ...env, PYTHONPATH: project.at(name) };
}

test('a Python without PyTorch, or with an old one, is one message', async () => {
  withTorch('absent', 'raise ImportError("No module named torch")');
  assert.match(await project.fail(1), /has no PyTorch that loads.*affinage setup --runtime pytorch/);
  withTorch('old', '__version__ = "2.5.1+cu124"');
  const told = await project.fail(1);
  assert.match(told, 'has PyTorch 2.5.1+cu124, and affinage needs 2.6 or later');
  assert.not.match(told, 'Traceback');
});

test('a GPU that is not there is one message, in a run and in setup --check', async () => {
  project.env = { ...env, CUDA_VISIBLE_DEVICES: '' };
  assert.match(
    await project.fail(1, ...withModel({ device: 'cuda' })),
    /device is cuda, but PyTorch .*Use device: cpu/,
  );
  const report = await project.succeed('setup', '--check', '--runtime', 'pytorch');
  assert.match(report, /pytorch on cpu: works.*\npytorch on (cuda|mps): /);
});

test('more devices than exist is one message', async () => {
  const oneGpu = 'import torch\ntorch.cuda.device_count = lambda: 1\n';
  project.write('site/sitecustomize.py', oneGpu);
  project.env = { ...env, PYTHONPATH: project.at('site') };
  const told = await project.fail(1, ...withModel({ device: 'cuda', devices: 2 }));
  assert.match(told, 'devices is 2, but PyTorch finds only 1');
});

test('a batch that is too small to share is refused', async () => {
  const told = await project.fail(2, ...withModel({ device: 'cpu', devices: 2, batch: 1 }));
  assert.match(told, /batch.*at least one sequence for each of the devices/);
});

test.run();
