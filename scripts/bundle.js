import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { BUNDLE_PATH } from '../dist/lib/system/bundle.js';
import { builtInStages } from '../dist/stages/index.js';

// Joins the compiled modules into the script that lib/system/bundle.ts runs. Each is still evaluated only when imported.

const DIST = resolve('dist');
const FOLDER = dirname(BUNDLE_PATH);
/** The modules that can be imported by their URL: the entry points, the stages, and what cache-bytecode.js runs. */
const ENTRIES = [
  ...['cli/start.js', 'api/index.js', 'engine/executors/thread-task.js', 'engine/task/engine-phases.js'],
  ...[...builtInStages.values()].map((url) => relative(DIST, fileURLToPath(url))),
  ...['cli/commands.js', 'cli/run.js', 'api/open.js', 'engine/schedule/run.js'],
];
/** The packages that nearly every run needs. The others stay in their folders, where many keep files of their own. */
const INCLUDED =
  'apache-arrow brace-expansion commander fast-glob fastest-levenshtein p-queue picomatch yaml zod'.split(' ');

const isIncluded = (specifier) => isBuiltin(specifier) || specifier.startsWith('.') || INCLUDED.includes(specifier);

/** A script can have no `import` statement, so one that leads out of the bundle becomes a call. */
function asCall(statement, names, specifier) {
  if (isIncluded(specifier)) return statement;
  const module = `await __load('${specifier}')`;
  if (names.startsWith('{')) return `const ${names.replaceAll(' as ', ': ')} = ${module};`;
  if (names.startsWith('*')) return `const ${names.slice('* as '.length)} = ${module};`;
  return `const ${names} = (${module}).default;`;
}

function forScript(code, path) {
  return code
    .replace(/^import ?(\{[^}]*\}|\* as \w+|\w+) ?from ?['"]([^'"]+)['"];/gm, asCall)
    .replace(/\bimport\('([^']+)'\)/g, (call, specifier) => (isIncluded(specifier) ? call : `__load('${specifier}')`))
    .replace(/\bawait import\((?!')/g, 'await __load(')
    .replaceAll('import.meta.url', `(__dist + '${relative(DIST, path)}')`);
}

const ownModules = {
  name: 'own-modules',
  setup(builder) {
    builder.onResolve({ filter: /./ }, ({ path, kind }) => {
      if (!isBuiltin(path)) return undefined;
      return kind === 'require-call' ? { external: true } : { path, namespace: 'built-in' };
    });
    builder.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
    builder.onLoad({ filter: /\.js$/ }, ({ path }) =>
      path.startsWith(DIST) && !relative(DIST, path).startsWith('node_modules')
        ? { contents: forScript(readFileSync(path, 'utf8'), path) }
        : undefined,
    );
  },
};

/** One character beyond ASCII, in a regular expression, would double what each thread holds of the script. */
function inAscii(code) {
  return code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function licencesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return [...folders].flatMap((folder) =>
    readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`),
  );
}

const table = ENTRIES.map((entry) => `[__dist + '${entry}']: () => import('./${entry}')`);
const { outputFiles, metafile } = await build({
  stdin: { contents: `__modules = { ${table.join(',\n')} };`, resolveDir: DIST },
  banner: { js: `(async (__dist, require, __load) => { 'use strict'; let __modules;` },
  footer: { js: 'return __modules; })' },
  plugins: [ownModules],
  bundle: true,
  format: 'esm',
  platform: 'node',
  // A tagged template would take the escapes of `inAscii` as they are written.
  supported: { 'template-literal': false },
  legalComments: 'none',
  write: false,
  metafile: true,
  logLevel: 'error',
});
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
writeFileSync(BUNDLE_PATH, inAscii(outputFiles[0].text));
writeFileSync(`${FOLDER}/LICENSES.txt`, licencesOf(Object.keys(metafile.inputs)).join('\n\n'));
