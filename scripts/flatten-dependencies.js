import { copyFileSync, readdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// These packages are hundreds of small modules, which every command and every worker would load one by one.
// A one-file copy of each under dist/node_modules, where Node looks first, halves the start-up time.
const PACKAGES = ['apache-arrow', 'zod', 'yaml'];

for (const name of PACKAGES) {
  const folder = `dist/node_modules/${name}`;
  await build({
    entryPoints: [name],
    outfile: `${folder}/index.js`,
    bundle: true,
    format: 'esm',
    // yaml's build for Node is CommonJS, whose names a bundle cannot export.
    platform: name === 'yaml' ? 'browser' : 'node',
    minifyWhitespace: true,
    logLevel: 'error',
  });
  writeFileSync(`${folder}/package.json`, JSON.stringify({ name, type: 'module', exports: './index.js' }));
  for (const file of readdirSync(`node_modules/${name}`).filter((file) => /^(LICENSE|NOTICE)/.test(file))) {
    copyFileSync(`node_modules/${name}/${file}`, `${folder}/${file}`);
  }
}
