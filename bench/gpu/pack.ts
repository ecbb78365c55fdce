import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { buildSync } from 'esbuild';

/** Packs the check, the built product and this Node into one archive, for a machine that has only PyTorch. */

const MOST_BYTES = 60_000_000;
const UNUSED = /\.(map|ts|mts|cts|md)$|__pycache__|^node_modules\/(@esbuild|@tensorflow|@types)\//;
const LAUNCHER = `#!/bin/sh
cd "$(dirname "$0")"
export AFFINAGE_PYTHON="\${AFFINAGE_PYTHON:-python3}"
exec ./node check.js
`;

if (Reflect.get(process.config.variables, 'node_shared'))
  throw new Error('This Node is a shared library, and cannot travel. Use one from nodejs.org');

const archive = resolve(process.argv[2]);
const staging = mkdtempSync(join(tmpdir(), 'affinage-pack-'));
const folder = join(staging, 'gpu-check');
const dependencies = execFileSync('npm', ['query', '.prod'], { maxBuffer: 2 ** 26, encoding: 'utf8' });
const packages: string[] = JSON.parse(dependencies)
  .map(({ path }: { path: string }) => relative('.', path))
  .filter(Boolean);

for (const path of ['package.json', 'dist', 'demo/treebank', 'pipelines', 'bench/gpu', ...packages])
  cpSync(path, join(folder, path), { recursive: true, filter: (file) => !UNUSED.test(file) });
cpSync(process.execPath, join(folder, 'node'));
writeFileSync(join(folder, 'run'), LAUNCHER, { mode: 0o755 });
buildSync({
  entryPoints: ['bench/gpu/run.ts'],
  outfile: join(folder, 'check.js'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});
mkdirSync(dirname(archive), { recursive: true });
execFileSync('tar', ['-cJf', archive, '-C', staging, 'gpu-check'], { env: { ...process.env, XZ_OPT: '-T0 -3' } });
rmSync(staging, { recursive: true });

const { size } = statSync(archive);
console.log(`${relative('.', archive)}: ${(size / 1e6).toFixed(1)} MB. Unpack it, and start gpu-check/run.`);
if (size > MOST_BYTES) throw new Error(`The archive is larger than ${MOST_BYTES / 1e6} MB`);
