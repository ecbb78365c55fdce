import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { DataError, messageOf } from '../../../messages/errors.js';
import { cacheFolder } from '../../../system/cache-folder.js';
import { condaPrograms, createCondaEnvironment, execute, installOnce, isOnPath, type Reporter } from '../install.js';
import type { RuntimeOptions } from '../options.js';

/**
 * Gets TensorFlow onto this machine, once, under the cache folder. The npm package's own installer fetches a
 * library from 2022, so it is the last resort: we would rather compile the package's binding against a newer one.
 */

const PACKAGE = '@tensorflow/tfjs-node-gpu';
const PACKAGE_VERSION = '4.22.0';
const LIBRARY_VERSION = '2.19.1';
/** conda-forge's CUDA build loads these as it runs, and does not depend on them. */
const CUDA_PACKAGES = [
  ...['cuda-version=12.*', 'cuda-cudart', 'cuda-cupti', 'cuda-nvcc-tools', 'cudnn=9', 'nccl'],
  ...['libcublas', 'libcufft', 'libcurand', 'libcusolver', 'libcusparse', 'libnvjitlink'],
];
const RECORD = 'installed-1.json';
const LOAD_SCRIPT =
  'try { process.dlopen({ exports: {} }, process.argv[1]) } catch (error) { console.error(error.message); process.exit(1) }';
const WAYS_TO_GET_IT =
  process.platform === 'linux'
    ? 'Either put micromamba (https://mamba.readthedocs.io) and g++ on the PATH, or unpack libtensorflow into a ' +
      'folder and run "affinage setup --prefix FOLDER", or give the stage runtime: pytorch.'
    : 'There is no recent libtensorflow for this system, so give the stage runtime: pytorch.';

/** Each build has a folder of its own, so that a cluster's CPU jobs and GPU jobs can share a cache. */
type Build = 'cpu' | 'cuda';

export interface Installation {
  /** The folder of the npm package. */
  readonly package: string;
  readonly binding: string;
  /** The folder that holds libtensorflow's `lib` and `include`, unless the package's installer fetched it. */
  readonly prefix?: string;
}

const require = createRequire(import.meta.url);

function home(build: Build): string {
  const name = `tensorflow-${PACKAGE_VERSION}-${process.platform}-${process.arch}`;
  return join(cacheFolder(), build === 'cuda' ? `${name}-cuda` : name);
}

function condaPrefix(build: Build): string {
  return join(home(build), 'library');
}

function compiler(): string {
  return process.env.CXX || 'g++';
}

/** Node has loaded the system's C++ library before we run, and conda-forge's build needs its own, newer one. */
function preloaded(prefix: string | undefined): Record<string, string> {
  const cppLibrary = prefix && join(prefix, 'lib/libstdc++.so.6');
  if (!cppLibrary || !existsSync(cppLibrary)) return {};
  return { LD_PRELOAD: [cppLibrary, process.env.LD_PRELOAD].filter(Boolean).join(':') };
}

/** In a process of its own, since a library for another processor or system may crash the one that loads it. */
async function checkLoads(binding: string, prefix?: string): Promise<void> {
  try {
    await execute(process.execPath, ['-e', LOAD_SCRIPT, binding], preloaded(prefix));
  } catch (error) {
    throw new Error(`the binding does not load: ${messageOf(error)}`);
  }
}

function packageBesideUs(): string | undefined {
  return require.resolve
    .paths(PACKAGE)
    ?.map((folder) => join(folder, PACKAGE))
    .find((folder) => existsSync(join(folder, 'package.json')));
}

async function installPackage(build: Build, withScripts: boolean): Promise<string> {
  const folder = join(home(build), 'package');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  // npm 12 runs a dependency's install script only if the project allows it. That of core-js prints a banner.
  const allowScripts = { [PACKAGE]: withScripts, 'core-js': false };
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, allowScripts }));
  const options = ['--prefix', folder, `--ignore-scripts=${!withScripts}`, '--no-audit', '--no-fund'];
  await execute('npm', ['install', ...options, `${PACKAGE}@${PACKAGE_VERSION}`]);
  return join(folder, 'node_modules', PACKAGE);
}

async function compileBinding(build: Build, packageFolder: string, prefix: string): Promise<string> {
  const binding = join(home(build), 'tfjs_binding.node');
  const libraries = join(prefix, 'lib');
  await execute(compiler(), [
    ...['-O2', '-std=c++17', '-shared', '-fPIC', '-DNAPI_VERSION=8', '-DNODE_GYP_MODULE_NAME=tfjs_binding'],
    ...(process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : []),
    `-I${join(dirname(require.resolve('node-api-headers')), 'include')}`,
    `-I${join(prefix, 'include')}`,
    ...['tfjs_backend.cc', 'tfjs_binding.cc'].map((source) => join(packageFolder, 'binding', source)),
    ...[`-L${libraries}`, '-Xlinker', '-rpath', '-Xlinker', libraries, '-ltensorflow', '-ltensorflow_framework'],
    ...['-o', `${binding}.partial`],
  ]);
  await checkLoads(`${binding}.partial`, prefix);
  renameSync(`${binding}.partial`, binding);
  return binding;
}

async function fromPrefix(build: Build, prefix: string, report: Reporter): Promise<Installation> {
  const folder = packageBesideUs() ?? (await installPackage(build, false));
  report('compiling the TensorFlow binding');
  return { package: folder, binding: await compileBinding(build, folder, prefix), prefix };
}

async function fromConda(build: Build, conda: string, report: Reporter): Promise<Installation> {
  // The library is a large download, and of no use without a compiler.
  if (!compiler().includes('/') && !isOnPath(compiler())) throw new Error(`${compiler()} is not on the PATH.`);
  const prefix = condaPrefix(build);
  const what = build === 'cuda' ? 'with CUDA 12 and cuDNN, some 3 GB,' : '(cpu)';
  report(`installing libtensorflow ${LIBRARY_VERSION} ${what} from conda-forge into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const packages = [`libtensorflow=${LIBRARY_VERSION}=${build}*`, ...(build === 'cuda' ? CUDA_PACKAGES : [])];
  await createCondaEnvironment(conda, prefix, packages);
  return fromPrefix(build, prefix, report);
}

async function fromInstaller(report: Reporter): Promise<Installation> {
  report(`installing ${PACKAGE}, which fetches its own, older TensorFlow`);
  const folder = await installPackage('cpu', true);
  const binding = join(folder, 'lib/napi-v8/tfjs_binding.node');
  await checkLoads(binding);
  return { package: folder, binding };
}

/** A source that fails leads to the next. Only conda-forge has the CUDA libraries. */
async function fromAnySource(build: Build, report: Reporter): Promise<Installation> {
  const sources = [...(process.platform === 'linux' ? condaPrograms() : []), ...(build === 'cpu' ? ['npm'] : [])];
  if (sources.length === 0) throw new Error('its CUDA libraries come from conda-forge, and no conda is on the PATH.');
  const faults: string[] = [];
  for (const source of sources) {
    try {
      return await (source === 'npm' ? fromInstaller(report) : fromConda(build, source, report));
    } catch (error) {
      faults.push(`With ${source}: ${messageOf(error)}`);
      if (source !== sources.at(-1)) report(`trying the next source, since ${messageOf(error)}`);
    }
  }
  throw new Error(`no source worked.\n${faults.join('\n')}`);
}

async function fromNamedPrefix(prefix: string, report: Reporter): Promise<Installation> {
  if (existsSync(join(prefix, 'include/tensorflow/c/c_api.h'))) return fromPrefix('cpu', prefix, report);
  throw new Error(`${prefix} has no include/tensorflow/c/c_api.h.`);
}

function findInstalled(build: Build, prefix?: string): Installation | undefined {
  const path = join(home(build), RECORD);
  if (!existsSync(path)) return undefined;
  const record: Installation = JSON.parse(readFileSync(path, 'utf8'));
  // Several copies of affinage share one binding, and each has its own copy of the package.
  const found = { ...record, package: packageBesideUs() ?? record.package };
  const isWhole = Object.values(found).every((place) => existsSync(place));
  return isWhole && (prefix === undefined || prefix === found.prefix) ? found : undefined;
}

/** A library that the user has named serves every device, and is never replaced by another. */
function buildFor(device: RuntimeOptions['device']): Build {
  const { prefix } = findInstalled('cpu') ?? {};
  if (device === 'cpu' || (prefix && prefix !== condaPrefix('cpu'))) return 'cpu';
  if (device === 'cuda') return 'cuda';
  return isOnPath('nvidia-smi') && (findInstalled('cuda') || condaPrograms().length > 0) ? 'cuda' : 'cpu';
}

export async function setUpTensorFlow(
  report: Reporter,
  { device, prefix: named }: { device?: RuntimeOptions['device']; prefix?: string },
): Promise<Installation> {
  const prefix = named === undefined ? undefined : resolve(named);
  const build = prefix ? 'cpu' : buildFor(device);
  try {
    return await installOnce({
      folder: home(build),
      record: join(home(build), RECORD),
      find: () => findInstalled(build, prefix),
      install: () => (prefix ? fromNamedPrefix(prefix, report) : fromAnySource(build, report)),
    });
  } catch (error) {
    const what = build === 'cuda' ? 'TensorFlow cannot be set up for a GPU' : 'TensorFlow cannot be set up';
    const advice = build === 'cuda' ? 'Use runtime: pytorch for a GPU, or device: cpu.' : WAYS_TO_GET_IT;
    throw new DataError(`${what}: ${messageOf(error)}\n${advice} Corpus stages run without it.`);
  }
}

export function isTensorFlowInstalled(device: RuntimeOptions['device']): boolean {
  return findInstalled(buildFor(device)) !== undefined;
}

/** Sets TensorFlow up if need be, and gives the variables under which a child process can load it. */
export async function tensorFlowEnvironment(
  report: Reporter,
  device?: RuntimeOptions['device'],
): Promise<Record<string, string>> {
  if (device === 'cuda' && !isOnPath('nvidia-smi') && !isTensorFlowInstalled(device)) {
    const elsewhere =
      'If the GPUs are on other nodes, run "affinage setup --device cuda" first, or use runtime: pytorch';
    throw new DataError(`device is cuda, but this machine has no NVIDIA GPU. Use device: cpu. ${elsewhere}`);
  }
  const { package: folder, binding, prefix } = await setUpTensorFlow(report, { device });
  const hasCuda = prefix === condaPrefix('cuda');
  const defaults = {
    TF_CPP_MIN_LOG_LEVEL: '2',
    // Otherwise one process takes all the memory of every GPU.
    TF_FORCE_GPU_ALLOW_GROWTH: 'true',
    // TensorFlow turns oneDNN on only for recent Intel processors, but it is faster and leaner on AMD's too.
    ...(process.arch === 'x64' && { TF_ENABLE_ONEDNN_OPTS: '1' }),
    // A step allocates and frees the same large blocks every time. Huge pages spare most of the page faults, and
    // one arena lets each thread reuse what another has freed.
    GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1',
    // Some GPU kernels are compiled as they are first used, with the tools and the device library in this folder.
    ...(hasCuda && { XLA_FLAGS: `--xla_gpu_cuda_data_dir=${prefix}` }),
  };
  return {
    ...Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, process.env[name] || value])),
    AFFINAGE_TENSORFLOW_PACKAGE: folder,
    AFFINAGE_TENSORFLOW_BINDING: binding,
    ...(prefix === condaPrefix('cpu') && { AFFINAGE_TENSORFLOW_BUILD: 'cpu' }),
    ...(hasCuda && { LD_LIBRARY_PATH: [join(prefix, 'lib'), process.env.LD_LIBRARY_PATH].filter(Boolean).join(':') }),
    ...preloaded(prefix),
  };
}
