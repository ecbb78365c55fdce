import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';

// Compiles each AssemblyScript file at the top of SOURCES to WebAssembly.
const SOURCES = 'lib/kernels/assembly';
const OUTPUTS = 'dist/lib/kernels';
const OPTIONS = '-O3 --noAssert --runtime stub --enable simd --importMemory --noExportMemory --debug'.split(' ');
/** These run on a memory that all threads share, which one that starts must not fill with zeros again. */
const SHARING = '--enable threads --sharedMemory --maximumMemory 65536 --zeroFilledMemory'.split(' ');
const SHARED = { ngrams: SHARING, language: SHARING };

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = readdirSync(SOURCES, { recursive: true }).map((file) => `${SOURCES}/${file}`);
const lastChange = Math.max(...[...sources, 'scripts/build-kernels.js'].map(changedAt));

mkdirSync(OUTPUTS, { recursive: true });
for (const source of sources.filter((path) => dirname(path) === SOURCES && path.endsWith('.ts'))) {
  const output = `${OUTPUTS}/${basename(source, '.ts')}.wasm`;
  if (changedAt(output) > lastChange) continue;
  const { main } = await import('assemblyscript/asc');
  const { error } = await main([source, '--outFile', output, ...OPTIONS, ...(SHARED[basename(source, '.ts')] ?? [])], {
    stderr: process.stderr,
  });
  if (error) process.exit(1);
}
