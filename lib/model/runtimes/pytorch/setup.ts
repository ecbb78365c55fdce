import { existsSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DataError, messageOf } from '../../../messages/errors.js';
import { cacheFolder } from '../../../system/cache-folder.js';
import { condaPrograms, createCondaEnvironment, execute, installOnce, isOnPath, type Reporter } from '../install.js';
import type { RuntimeOptions } from '../options.js';

/** Finds the Python that runs the driver: the user's own, or an environment that is made under the cache folder. */

type Build = 'cpu' | 'cuda';
type Device = RuntimeOptions['device'];

const OLDEST_VERSION = '2.6';
const SETUP = 'affinage setup --runtime pytorch';

function home(build: Build): string {
  return join(cacheFolder(), `pytorch-${process.platform}-${process.arch}-${build}`);
}

function recordOf(build: Build): string {
  return join(home(build), 'installed-1.json');
}

function environmentOf(build: Build): string {
  return join(home(build), 'environment');
}

function pythonOf(build: Build): string {
  return join(environmentOf(build), 'bin/python');
}

function installed(build: Build): string | undefined {
  return existsSync(recordOf(build)) && existsSync(pythonOf(build)) ? pythonOf(build) : undefined;
}

function namedPython(): string | undefined {
  const named = process.env.AFFINAGE_PYTHON;
  if (!named) return undefined;
  const isPath = named.includes('/');
  if (isPath ? statSync(named, { throwIfNoEntry: false })?.isFile() : isOnPath(named))
    return isPath ? resolve(named) : named;
  const cause = existsSync(named) ? 'that is a folder, in which Python may be bin/python' : 'there is no such program';
  throw new DataError(`AFFINAGE_PYTHON is ${named}, but ${cause}. Name a Python, or unset it and run "${SETUP}"`);
}

export function findPython(device: Device): string {
  const python =
    namedPython() ?? (device === 'cpu' ? installed('cpu') : undefined) ?? installed('cuda') ?? installed('cpu');
  if (python) return python;
  const own = `set AFFINAGE_PYTHON to a Python that has PyTorch ${OLDEST_VERSION} or later`;
  throw new DataError(`PyTorch is not set up. Run "${SETUP}", or ${own}`);
}

async function fromPip(build: Build): Promise<void> {
  await execute('python3', ['-m', 'venv', environmentOf(build)]);
  await execute(pythonOf(build), ['-m', 'pip', 'install', `torch>=${OLDEST_VERSION}`, 'numpy']);
}

function fromConda(build: Build, conda: string): Promise<void> {
  const variant = build === 'cuda' ? 'pytorch-gpu' : 'pytorch-cpu';
  return createCondaEnvironment(conda, environmentOf(build), ['python=3.12', `${variant}>=${OLDEST_VERSION}`, 'numpy']);
}

/** For a GPU, PyTorch's own wheel comes first. For a CPU conda-forge's build does, since it is far smaller. */
async function install(build: Build, report: Reporter): Promise<string> {
  const pip = isOnPath('python3') ? ['pip'] : [];
  const sources =
    build === 'cuda' || process.platform !== 'linux' ? [...pip, ...condaPrograms()] : [...condaPrograms(), ...pip];
  if (sources.length === 0) throw new Error('neither python3 nor micromamba is on the PATH.');
  const faults: string[] = [];
  for (const source of sources) {
    report(`installing PyTorch (${build}) with ${source} into ${environmentOf(build)}`);
    rmSync(environmentOf(build), { recursive: true, force: true });
    try {
      await (source === 'pip' ? fromPip(build) : fromConda(build, source));
      await execute(pythonOf(build), ['-c', 'import torch']);
      return source;
    } catch (error) {
      faults.push(`With ${source}: ${messageOf(error)}`);
    }
  }
  throw new Error(`no source worked.\n${faults.join('\n')}`);
}

/** Installs nothing if the user has named a Python. */
export async function setUpPyTorch(report: Reporter, device: Device = 'auto'): Promise<void> {
  if (namedPython()) return;
  const build = device === 'cuda' || (device === 'auto' && isOnPath('nvidia-smi')) ? 'cuda' : 'cpu';
  try {
    await installOnce({
      folder: home(build),
      record: recordOf(build),
      find: () => installed(build),
      install: () => install(build, report),
    });
  } catch (error) {
    const own = `If you have a Python with PyTorch ${OLDEST_VERSION} or later, set AFFINAGE_PYTHON to it.`;
    throw new DataError(`PyTorch cannot be set up: ${messageOf(error)}\n${own}`);
  }
}
