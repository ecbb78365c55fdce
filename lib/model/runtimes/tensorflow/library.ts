import { createRequire } from 'node:module';
import { join } from 'node:path';
import util from 'node:util';
import type * as TensorFlow from '@tensorflow/tfjs-node-gpu';
import type { NodeJSKernelBackend } from '@tensorflow/tfjs-node-gpu/dist/nodejs_kernel_backend.js';
import { coresForModel } from '../cores.js';

/** Importing this file loads TensorFlow, which works only in a process started with `tensorFlowEnvironment`. */

export type Tensor = TensorFlow.Tensor;
export type Binding = NodeJSKernelBackend['binding'];

/** The package's backend, with the two private methods that lead from tensors to the binding's ids and back. */
interface Backend {
  binding: Binding;
  readonly isUsingGpuDevice: boolean;
  getInputTensorIds(tensors: readonly Tensor[]): number[];
  createOutputTensor(metadata: { id: number; shape: readonly number[]; dtype: number }): Tensor;
}

const MOST_OPERATIONS_AT_ONCE = 2;

function load(): typeof TensorFlow {
  const { AFFINAGE_TENSORFLOW_PACKAGE: folder, AFFINAGE_TENSORFLOW_BINDING: binding } = process.env;
  if (!folder || !binding) throw new Error('TensorFlow loads only in a process started with tensorFlowEnvironment()');
  const cores = coresForModel();
  process.env.TF_NUM_INTRAOP_THREADS ||= String(cores);
  process.env.TF_NUM_INTEROP_THREADS ||= String(Math.min(cores, MOST_OPERATIONS_AT_ONCE));
  const require = createRequire(join(folder, 'package.json'));
  // The package still calls these two, which Node 23 removed.
  Object.assign(util, { isArray: Array.isArray, isNullOrUndefined: (value: unknown) => value == null });
  require('@mapbox/node-pre-gyp/lib/pre-binding').find = (): string => binding;
  return require(folder);
}

export const tf: typeof TensorFlow = load();

export const backend = tf.backend() as unknown as Backend;
