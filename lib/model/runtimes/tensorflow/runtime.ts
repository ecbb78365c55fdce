import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { DataError } from '../../../messages/errors.js';
import { plural } from '../../../messages/units.js';
import type { RuntimeOptions } from '../options.js';
import type { Hardware, MemorySetting, Runtime } from '../runtime.js';
import { backend } from './library.js';
import { TensorFlowSession } from './session.js';

const MEBIBYTE = 2 ** 20;

/** TensorFlow's binding tells nothing of its GPU, so this asks NVIDIA's own tool, which may be absent. */
async function describeGpu(): Promise<Pick<Hardware, 'name' | 'memory'>> {
  const [first] = (process.env.CUDA_VISIBLE_DEVICES || '0').split(',');
  const query = [`--id=${first}`, '--query-gpu=name,memory.free', '--format=csv,noheader,nounits'];
  const { stdout } = await promisify(execFile)('nvidia-smi', query).catch(() => ({ stdout: '' }));
  const [name, free] = stdout.trim().split(', ');
  return Number(free) > 0 ? { name, memory: Number(free) * MEBIBYTE } : {};
}

function noGpu(): DataError {
  const cause =
    process.env.AFFINAGE_TENSORFLOW_BUILD === 'cpu'
      ? 'this TensorFlow was built without CUDA'
      : "it found no NVIDIA GPU, or not all of the GPU's driver, CUDA 12 and cuDNN";
  return new DataError(
    `device is cuda, but TensorFlow cannot use a GPU here: ${cause}. Use runtime: pytorch, or device: cpu`,
  );
}

export async function startTensorFlow({ device }: RuntimeOptions, memorySetting?: MemorySetting): Promise<Runtime> {
  const isOnGpu = backend.isUsingGpuDevice;
  if (device === 'cuda' && !isOnGpu) throw noGpu();
  const hardware: Hardware = isOnGpu ? { kind: 'cuda', ranks: 1, ...(await describeGpu()) } : { kind: 'cpu', ranks: 1 };
  const threads = plural(Number(process.env.TF_NUM_INTRAOP_THREADS), 'thread');
  const place = isOnGpu ? `the GPU${hardware.name ? ` (${hardware.name})` : ''}` : `the CPU (${threads})`;
  let session: TensorFlowSession | undefined;
  const unload = async (): Promise<void> => {
    session?.close();
    session = undefined;
  };
  return {
    hardware,
    description: `${place} with TensorFlow ${backend.binding.TF_Version}`,
    takesAnyLength: false,
    hasFusedLayers: false,
    async load(program) {
      await unload();
      session = new TensorFlowSession(program, memorySetting);
      return session;
    },
    [Symbol.asyncDispose]: unload,
  };
}
