import { copyFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { build } from 'esbuild';

// These packages are hundreds of small modules, which every command and every worker would load one by one.
// A one-file copy of each under dist/node_modules, where Node looks first, halves the start-up time.
const PACKAGES = ['apache-arrow', 'zod', 'yaml'];
/** Our modules that only pass on a few names of other packages. Each is replaced by just that code. */
const EXCERPTS = { 'dist/lib/formats/shard/thrift.js': ['hyparquet', 'hyparquet-writer'] };
const OPTIONS = { bundle: true, format: 'esm', minifyWhitespace: true, logLevel: 'error' };

function copyLicences(name, prefix) {
  for (const file of readdirSync(`node_modules/${name}`).filter((file) => /^(LICENSE|NOTICE)/.test(file)))
    copyFileSync(`node_modules/${name}/${file}`, prefix + file);
}

async function flatten(name, options) {
  const folder = `dist/node_modules/${name}`;
  await build({ ...OPTIONS, outfile: `${folder}/index.js`, ...options });
  writeFileSync(`${folder}/package.json`, JSON.stringify({ name, type: 'module', exports: './index.js' }));
  copyLicences(name, `${folder}/`);
}

// yaml's build for Node is CommonJS, whose names a bundle cannot export.
for (const name of PACKAGES)
  await flatten(name, { entryPoints: [name], platform: name === 'yaml' ? 'browser' : 'node' });

// Only htmlparser2's tokenizer is used. Its published JavaScript looks each state and character up in an object, at
// every byte of a page. Compiled from the package's TypeScript, they are constants.
const contents = "export { default as Tokenizer } from './src/Tokenizer.ts';";
await flatten('htmlparser2', { stdin: { contents, resolveDir: 'node_modules/htmlparser2' }, tsconfigRaw: {} });
copyLicences('entities', 'dist/node_modules/htmlparser2/entities.');

for (const [outfile, names] of Object.entries(EXCERPTS)) {
  await build({ ...OPTIONS, entryPoints: [outfile], outfile, allowOverwrite: true, platform: 'node' });
  for (const name of names) copyLicences(name, `${dirname(outfile)}/${name}.`);
}
