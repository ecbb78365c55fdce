import { Crash, DataError, messageOf } from '../../../messages/errors.js';
import type { NamedFile } from '../../config-file.js';
import { Drivers } from './drivers.js';
import { launchesFor } from './launch.js';
import { findPython } from './setup.js';

/** Weights in PyTorch's own format are a pickle, which only PyTorch's restricted loader is trusted to read. */

async function askDriver(files: readonly { from: string; to: string }[]): Promise<void> {
  await using drivers = new Drivers(launchesFor(findPython('cpu'), 1, 1));
  await drivers.ask(0, { unpickle: files });
}

/** Throws unless there is a PyTorch that is recent enough. */
export function checkCanUnpickle(): Promise<void> {
  return askDriver([]);
}

/** Writes the file's tensors as safetensors at `path`, which it returns. */
export async function unpickle(file: NamedFile, path: string): Promise<string> {
  await askDriver([{ from: file.path, to: path }]).catch((error) => {
    throw error instanceof Crash ? error : new DataError(`${file.name}: ${messageOf(error)}`);
  });
  return path;
}
