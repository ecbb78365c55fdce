import { mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Plugin } from 'esbuild';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { writeAtomically } from '../../../lib/io/atomic.js';
import { UsageError } from '../../../lib/messages/errors.js';
import { shownPath } from '../../../lib/messages/paths.js';
import { cacheFolder } from '../../../lib/system/cache-folder.js';
import { isFile } from '../recipes.js';
import {
  AFFINAGE,
  digestOfImports,
  type ImportGraph,
  isOwn,
  LIKE_NODE,
  loaderOf,
  packageOf,
  readImports,
  type SourceFile,
} from './imports.js';
import { INDEX, runningAffinage } from './running.js';
import { changedCode } from './unchanged.js';

/** Joins the very bytes that were hashed into one module, so that an edit during a run cannot reach a worker. */

export interface Bundle {
  readonly url: string;
  readonly code: string;
  readonly imports?: string;
}

/** Each file gets its own `__source`, so that it still finds what lies beside it. */
const OWN_PLACE = {
  'import.meta': '__source',
  __dirname: '__source.dirname',
  __filename: '__source.filename',
  'require.resolve': '__source.require.resolve',
};

/** What comes before the bundled code. */
function preamble(entry: string): string {
  return `import { createRequire as __createRequire, isBuiltin as __isBuiltin } from 'node:module';
    import { pathToFileURL as __toUrl } from 'node:url';
    import { dirname as __folderOf } from 'node:path';
    const require = __createRequire(${JSON.stringify(entry)});
    function __sourceAt(filename) {
      const url = __toUrl(filename).href, require = __createRequire(filename);
      const resolve = (name) => __isBuiltin(name) ? name :
        new URL(/^(\\.|\\/|\\w+:)/.test(name) ? name : __toUrl(require.resolve(name)), url).href;
      return { url, filename, dirname: __folderOf(filename), require, resolve,
        import: (name, options) => import(resolve(String(name)), options) };
    }`;
}

/**
 * Installed packages stay where they are, since many need their own folder or hold native code. The exception is one
 * that imports affinage, which must get the copy that is running.
 */
function filesLeftInPlace(graph: ImportGraph): Set<string> {
  const needingAffinage = new Set([AFFINAGE]);
  for (const needed of needingAffinage) {
    for (const [path, { imports }] of graph) if ([...imports.values()].includes(needed)) needingAffinage.add(path);
  }
  const isLeft = (path: string): boolean =>
    loaderOf(path) === 'empty' || (loaderOf(path) === 'js' && !!packageOf(path) && !needingAffinage.has(path));
  return new Set([...graph.keys()].filter(isLeft));
}

/** Makes each computed `import(name)` or `require(name)` start from its own file, and not from the bundle. */
function withOwnImports({ content, computedImports }: SourceFile): string {
  const starts = [0, ...computedImports].sort((first, second) => first - second);
  return starts.map((start, index) => content.toString('utf8', start, starts[index + 1])).join('__source.');
}

function fromGraph(graph: ImportGraph, bundled: Set<string>): Plugin {
  const leftInPlace = filesLeftInPlace(graph);
  return {
    name: 'bundle',
    setup(builder) {
      builder.onResolve({ filter: /./ }, ({ path: specifier, importer, kind }) => {
        if (kind === 'entry-point') return { path: specifier };
        const target = graph.get(importer)?.imports.get(specifier);
        if (!target) return { external: true };
        if (target === AFFINAGE || target === fileURLToPath(INDEX)) return { path: AFFINAGE, namespace: AFFINAGE };
        if (!isOwn(target) && !leftInPlace.has(target)) return { path: target };
        return { path: kind.startsWith('require') ? target : pathToFileURL(target).href, external: true };
      });
      builder.onLoad({ filter: /./, namespace: AFFINAGE }, async () => ({ contents: await runningAffinage() }));
      builder.onLoad({ filter: /./ }, ({ path }) => {
        const file = graph.get(path);
        if (!file) throw changedCode(dirname(path));
        bundled.add(path);
        const loader = loaderOf(path);
        if (loader === 'json' || loader === 'empty') return { loader, contents: file.content };
        // It shares the first line, so that line numbers stay true.
        const source = `var __source = __sourceAt(${JSON.stringify(path)});`;
        return { loader, contents: source + withOwnImports(file).replace(/^\uFEFF?#!/, '//') };
      });
    },
  };
}

/** The URL of a module with this text: a file named by its hash or, where none can be written, the text itself. */
function moduleUrlOf(text: string, folder: string): string {
  const path = join(folder, `${sha256(text)}.mjs`);
  try {
    if (!isFile(path) || readFileSync(path, 'utf8') !== text) {
      mkdirSync(folder, { recursive: true });
      writeAtomically(path, text, { mode: 0o600 });
    }
    return pathToFileURL(path).href;
  } catch {
    return `data:text/javascript;base64,${Buffer.from(text).toString('base64')}`;
  }
}

function explain(error: BuildFailure): never {
  const [first] = error.errors ?? [];
  if (!first) throw error;
  const place = first.location ? `${shownPath(first.location.file)}:${first.location.line}: ` : '';
  throw first.detail ?? new UsageError(place + first.text);
}

export async function bundleStage(file: string): Promise<Bundle> {
  const entry = realpathSync(file);
  const graph = await readImports(entry).catch(explain);
  const bundled = new Set<string>();
  const { outputFiles } = await build({
    ...LIKE_NODE,
    entryPoints: [entry],
    // Nothing is written here. It makes the source map's paths start from the root.
    outfile: '/stage.mjs',
    sourcemap: 'inline',
    sourceRoot: 'file:///',
    sourcesContent: false,
    keepNames: true,
    define: OWN_PLACE,
    banner: { js: preamble(entry) },
    absWorkingDir: dirname(entry),
    plugins: [fromGraph(graph, bundled)],
  }).catch(explain);
  const unbundled = [...graph]
    .filter(([path]) => !bundled.has(path))
    .sort(([first], [second]) => (first < second ? -1 : 1))
    .map(([path, { sha256, stamp }]) => [path, { sha256, stamp }]);
  const text = `${outputFiles[0].text}export const __unbundled = ${JSON.stringify(Object.fromEntries(unbundled))};\n`;
  return {
    url: moduleUrlOf(text, join(cacheFolder(), 'stages')),
    code: (graph.get(entry) as SourceFile).sha256,
    imports: digestOfImports(entry, graph),
  };
}
