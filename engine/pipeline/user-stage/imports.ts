import { readFileSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, extname, isAbsolute, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Loader, type Location, type Plugin } from 'esbuild';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { isFile } from '../recipes.js';
import { type Fingerprint, stampOf } from './unchanged.js';

/** Finds, reads and hashes every file that a user's stage imports, at any depth. */

export interface SourceFile extends Fingerprint {
  readonly content: Buffer;
  /** The file that each of its specifiers leads to, or `AFFINAGE`. */
  readonly imports: Map<string, string>;
  /** The byte offset of each `import` or `require` whose path is only known when it runs. */
  readonly computedImports: number[];
}

/** The files by real path. */
export type ImportGraph = ReadonlyMap<string, SourceFile>;

export const AFFINAGE = 'affinage';

/** Makes esbuild find the files that Node would, and read no setting from a file that is not hashed. */
export const LIKE_NODE = {
  bundle: true,
  write: false,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  conditions: [],
  mainFields: ['main'],
  tsconfigRaw: {},
  ignoreAnnotations: true,
  logLevel: 'silent',
  absPaths: ['log'],
} satisfies BuildOptions;

const OWN_FOLDER = fileURLToPath(new URL('../../../', import.meta.url));
const REQUIRE_CALL = /(?:\brequire|\bcreateRequire\([^()]*\))\(\s*(['"])(.+?)\1\s*\)/g;

export function loaderOf(path: string): Loader {
  const extension = extname(path);
  if (/^\.[cm]?ts$/.test(extension)) return 'ts';
  if (/^(\.[cm]?js)?$/.test(extension)) return 'js';
  return extension === '.json' ? 'json' : 'empty';
}

/** The folder of the installed package that holds a file. A linked package has a real path like the user's own. */
export function packageOf(path: string): string | undefined {
  return /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+(?=[\\/])/.exec(path)?.[0];
}

function manifestIn(folder: string): { name?: string; version?: string } {
  const path = join(folder, 'package.json');
  return isFile(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
}

function isAffinage(path: string): boolean {
  return path.endsWith(`${sep}dist${sep}index.js`) && manifestIn(join(path, '../..')).name === AFFINAGE;
}

function requiredFrom(importer: string, specifier: string): string | undefined {
  try {
    return createRequire(importer).resolve(specifier);
  } catch {
    return undefined;
  }
}

/** esbuild does not follow a `require` that `createRequire` made, so those calls are spelt out for it as imports. */
function withRequiresAsImports(path: string, content: Buffer): Buffer | string {
  if (loaderOf(path) === 'json' || !content.includes('createRequire')) return content;
  const required = [...String(content).matchAll(REQUIRE_CALL)].flatMap((call) => requiredFrom(path, call[2]) ?? []);
  return [content, ...required.map((file) => `import(${JSON.stringify(file)})`)].join('\n;');
}

function reader(files: Map<string, SourceFile>): Plugin {
  return {
    name: 'read',
    setup(builder) {
      builder.onResolve({ filter: /./ }, async ({ path: specifier, importer, kind, resolveDir, pluginData }) => {
        if (pluginData === 'asked' || kind === 'entry-point') return undefined;
        if (isBuiltin(specifier) || specifier.startsWith('data:')) return { external: true };
        const named = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
        const isPath = named.startsWith('.') || isAbsolute(named);
        const path =
          named === AFFINAGE
            ? AFFINAGE
            : // Node's own resolver is the faster, but knows neither TypeScript nor a package's exports for `import`.
              (isPath && requiredFrom(importer, named)) ||
              (await builder.resolve(named, { kind, resolveDir, pluginData: 'asked' })).path;
        // Packages often name optional files, such as a binary for each platform.
        if (!path) return packageOf(importer) ? { external: true } : undefined;
        const target = isAffinage(path) ? AFFINAGE : path;
        files.get(importer)?.imports.set(specifier, target);
        return isOwn(target) ? { external: true } : { path };
      });
      builder.onLoad({ filter: /./ }, ({ path }) => {
        if (!files.has(path)) {
          const stamp = stampOf(path);
          const content = readFileSync(path);
          files.set(path, { stamp, content, sha256: sha256(content), imports: new Map(), computedImports: [] });
        }
        const loader = loaderOf(path);
        const { content } = files.get(path) as SourceFile;
        return { loader, contents: loader === 'empty' ? '' : withRequiresAsImports(path, content) };
      });
    },
  };
}

/** Whether an import leads into the affinage that is running, which is neither hashed nor bundled. */
export function isOwn(target: string): boolean {
  return target === AFFINAGE || target.startsWith(OWN_FOLDER);
}

function offsetOf(content: Buffer, { line, column }: Location): number {
  const lines = String(content).split(/(?<=\r\n|\r(?!\n)|[\n\u2028\u2029])/);
  return Buffer.byteLength(lines.slice(0, line - 1).join('')) + column;
}

export async function readImports(entry: string): Promise<ImportGraph> {
  const files = new Map<string, SourceFile>();
  const logOverride = { 'unsupported-dynamic-import': 'warning', 'unsupported-require-call': 'warning' } as const;
  const { warnings } = await build({ ...LIKE_NODE, entryPoints: [entry], logOverride, plugins: [reader(files)] });
  for (const { id, location } of warnings) {
    const file = location && id in logOverride && files.get(location.file);
    if (file) file.computedImports.push(offsetOf(file.content, location));
  }
  return files;
}

/** A hash of all but the entry's own content. Files are numbered in the order of the imports, so no path enters it. */
export function digestOfImports(entry: string, graph: ImportGraph): string | undefined {
  if (graph.size === 1) return undefined;
  const targetsOf = (path: string): string[] =>
    [...(graph.get(path)?.imports ?? [])]
      .sort(([first], [second]) => (first < second ? -1 : 1))
      .map(([, target]) => target)
      .filter((target) => graph.has(target));
  const numbers = new Map([[entry, 0]]);
  const add = (path: string): unknown => numbers.has(path) || numbers.set(path, numbers.size);
  for (const [path] of numbers) targetsOf(path).forEach(add);
  // What is left came through a pattern, such as import(`./rules/${language}.js`).
  [...graph.keys()].sort().forEach(add);
  const files = [...numbers.keys()].map((path) => [
    path === entry ? null : [basename(path), graph.get(path)?.sha256],
    targetsOf(path).map((target) => numbers.get(target)),
  ]);
  // A package's version stands for the files that it opens by itself, such as data and WebAssembly.
  const packages = new Set([...numbers.keys()].flatMap((path) => packageOf(path) ?? []));
  return sha256(JSON.stringify([files, [...packages].map((folder) => manifestIn(folder).version)]));
}
