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

for (const name of PACKAGES) {
  const folder = `dist/node_modules/${name}`;
  // yaml's build for Node is CommonJS, whose names a bundle cannot export.
  const platform = name === 'yaml' ? 'browser' : 'node';
  await build({ ...OPTIONS, entryPoints: [name], outfile: `${folder}/index.js`, platform });
  writeFileSync(`${folder}/package.json`, JSON.stringify({ name, type: 'module', exports: './index.js' }));
  copyLicences(name, `${folder}/`);
}

for (const [outfile, names] of Object.entries(EXCERPTS)) {
  await build({ ...OPTIONS, entryPoints: [outfile], outfile, allowOverwrite: true, platform: 'node' });
  for (const name of names) copyLicences(name, `${dirname(outfile)}/${name}.`);
}
