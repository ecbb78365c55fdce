import { callInChild } from '../../system/call.js';
import type { Reporter } from './install.js';
import type { RuntimeOptions } from './options.js';
import { findPython } from './pytorch/setup.js';
import type { MemorySetting, Runtime } from './runtime.js';
import { tensorFlowEnvironment } from './tensorflow/setup.js';

/** The variables that a process must start with in order to use a runtime. TensorFlow is set up if need be. */
export async function runtimeEnvironment(
  report: Reporter,
  options: RuntimeOptions = {},
): Promise<Record<string, string>> {
  if (options.runtime === 'pytorch') return { AFFINAGE_PYTHON: findPython(options.device) };
  return tensorFlowEnvironment(report, options.device);
}

/** Calls a module's function in a process that can use the runtime. The options are its last argument. */
export async function callWithRuntime<Returned>(
  module: URL,
  name: string,
  args: readonly unknown[],
  options: RuntimeOptions,
  report: Reporter,
): Promise<Returned> {
  const environment = await runtimeEnvironment(report, options);
  return callInChild({ module, name, args: [...args, options], environment });
}

/** Declare the result with `await using`, so that its devices are freed and its processes end. */
export async function startRuntime(given: RuntimeOptions = {}, memorySetting?: MemorySetting): Promise<Runtime> {
  // A job that was given GPUs must not fall back on its CPUs and leave them idle.
  const mustUseGpu = process.env.SLURM_JOB_GPUS && (given.device ?? 'auto') === 'auto';
  const options: RuntimeOptions = mustUseGpu ? { ...given, device: 'cuda' } : given;
  if (options.runtime === 'pytorch') {
    const { startPyTorch } = await import('./pytorch/runtime.js');
    return startPyTorch(options, memorySetting);
  }
  // TensorFlow looks for devices as it loads.
  if (options.device === 'cpu') process.env.CUDA_VISIBLE_DEVICES = '-1';
  const { startTensorFlow } = await import('./tensorflow/runtime.js');
  return startTensorFlow(options, memorySetting);
}
