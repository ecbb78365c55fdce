import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { build } from 'esbuild';
import { ROOMY_HEAP } from '../dist/engine/executors/threads.js';
import { BUNDLE_PATH, bytecodePath, compileBundle, startBundle } from '../dist/lib/system/bundle.js';
import { builtInStages } from '../dist/stages/index.js';

// Joins the compiled modules into the script that lib/system/bundle.ts runs. Each is still evaluated only when imported.

const DIST = resolve('dist');
const FOLDER = dirname(BUNDLE_PATH);
const STAGES = [...builtInStages.values()].map((url) => relative(DIST, fileURLToPath(url)));
/** These are evaluated here, so that the bytecode holds what their evaluation compiles. */
const WARMED = ['cli/commands.js', 'cli/run.js', 'engine/executors/thread-task.js', ...STAGES];
/** The modules that can be imported by their URL. */
const ENTRIES = ['cli/start.js', 'api/index.js', 'engine/task/engine-phases.js', ...WARMED];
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
  legalComments: 'none',
  write: false,
  metafile: true,
  logLevel: 'error',
});
rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
writeFileSync(BUNDLE_PATH, outputFiles[0].contents);
writeFileSync(`${FOLDER}/LICENSES.txt`, licencesOf(Object.keys(metafile.inputs)).join('\n\n'));

const script = compileBundle();
const load = await startBundle(script);
for (const entry of WARMED) await load(pathToFileURL(`${DIST}/${entry}`).href);
writeFileSync(bytecodePath(), script.createCachedData());
// Workers run with this flag, and so need bytecode of their own.
setFlagsFromString(ROOMY_HEAP);
writeFileSync(bytecodePath(), script.createCachedData());
