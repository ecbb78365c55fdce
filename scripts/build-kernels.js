import { mkdirSync, readdirSync, statSync } from 'node:fs';

// Compiles each AssemblyScript file at the top of kernels/ to WebAssembly, in dist/kernels.
const OPTIONS = '-O3 --noAssert --runtime stub --enable simd --importMemory --noExportMemory --debug'.split(' ');

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = readdirSync('kernels', { recursive: true }).map((file) => `kernels/${file}`);
const lastChange = Math.max(...[...sources, 'scripts/build-kernels.js'].map(changedAt));

mkdirSync('dist/kernels', { recursive: true });
for (const source of sources.filter((path) => /^kernels\/[^/]+\.ts$/.test(path))) {
  const output = `dist/${source.replace(/ts$/, 'wasm')}`;
  if (changedAt(output) > lastChange) continue;
  const { main } = await import('assemblyscript/asc');
  const { error } = await main([source, '--outFile', output, ...OPTIONS], { stderr: process.stderr });
  if (error) process.exit(1);
}
