import { DataError, UsageError, UserError } from '../lib/messages/errors.js';
import type { SelfTest } from '../lib/model/pretraining/self-test.js';
import type { RuntimeOptions } from '../lib/model/runtimes/options.js';
import { findPython, setUpPyTorch } from '../lib/model/runtimes/pytorch/setup.js';
import { callWithRuntime } from '../lib/model/runtimes/start.js';
import { isTensorFlowInstalled, setUpTensorFlow } from '../lib/model/runtimes/tensorflow/setup.js';
import { print, tell } from './terminal.js';

interface SetupOptions extends Pick<RuntimeOptions, 'runtime' | 'device'> {
  readonly prefix?: string;
  readonly check?: boolean;
}

function selfTest(options: RuntimeOptions): Promise<SelfTest> {
  return callWithRuntime(
    new URL('../lib/model/pretraining/self-test.js', import.meta.url),
    'selfTest',
    [],
    options,
    tell,
  );
}

/** A check installs nothing, so it stops short of whatever would. */
function requireInstalled({ runtime, device }: RuntimeOptions): void {
  if (runtime === 'pytorch') findPython(device);
  else if (!isTensorFlowInstalled(device)) {
    const command =
      device === 'cuda' ? 'Use runtime: pytorch, or run "affinage setup --device cuda"' : 'Run "affinage setup"';
    throw new DataError(`TensorFlow is not set up${device === 'cuda' ? ' with CUDA 12 and cuDNN' : ''}. ${command}`);
  }
}

async function trains(options: RuntimeOptions): Promise<boolean> {
  const name = `${options.runtime} on ${options.device}`;
  try {
    requireInstalled(options);
    const { description, losses } = await selfTest(options);
    const fall = `${losses[0].toFixed(2)} to ${losses.at(-1)?.toFixed(2)} in ${losses.length} steps`;
    print(`${name}: works. On ${description}, the loss fell from ${fall}.`);
    return true;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    print(`${name}: not available. ${error.message}`);
    return false;
  }
}

/** Tries each runtime on each device, or those that are named. It fails if none of them trains. */
async function check({ runtime: named, device: chosen }: SetupOptions): Promise<void> {
  const devices = chosen ? [chosen] : (['cpu', process.platform === 'darwin' ? 'mps' : 'cuda'] as const);
  const results: boolean[] = [];
  for (const runtime of named ? [named] : (['tensorflow', 'pytorch'] as const)) {
    for (const device of devices)
      if (runtime === 'pytorch' || device !== 'mps') results.push(await trains({ runtime, device }));
  }
  if (!results.includes(true)) throw new DataError('no model can be trained in this way');
}

/** Sets a runtime up, and trains a few steps to show that it works. */
export async function setup(options: SetupOptions): Promise<void> {
  const { runtime, device, prefix } = options;
  if (prefix && (runtime === 'pytorch' || options.check))
    throw new UsageError('--prefix only installs TensorFlow. To use your own PyTorch, set AFFINAGE_PYTHON');
  if (options.check) return check(options);
  if (runtime === 'pytorch') await setUpPyTorch(tell, device);
  else await setUpTensorFlow(tell, { device, prefix });
  // A cluster's login node installs for GPUs that it does not have.
  const isForElsewhere = device === 'cuda';
  const { description } = await selfTest({ runtime, device: isForElsewhere ? 'auto' : device });
  print(`Models will run on ${description}.`);
}
