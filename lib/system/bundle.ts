import { existsSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';

/**
 * The command and each worker would find, read and compile a few hundred modules one by one, which is most of a short
 * run. So `scripts/bundle.js` joins them into one script, for which `scripts/cache-bytecode.js` keeps V8's bytecode. A
 * thread takes all of its modules from the bundle or none, since two copies of a class would not recognise each other's
 * objects.
 */

type Module = Record<string, unknown>;
type Import = (specifier: string) => Promise<Module>;
/** What the script evaluates to. It gives a function for each module that can be asked for by its URL. */
type Bundle = (dist: string, require: NodeJS.Require, load: Import) => Promise<Record<string, () => Promise<Module>>>;

const DIST = new URL('../../', import.meta.url).href;
export const BUNDLE_PATH: string = fileURLToPath(`${DIST}bundle/modules.js`);

/** Bytecode suits only one version of V8, with one set of flags, on one kind of processor. */
export function bytecodePath(): string {
  return `${BUNDLE_PATH}.${cachedDataVersionTag()}.bytecode`;
}

export function compileBundle(): Script {
  const cachedData = existsSync(bytecodePath()) ? readFileSync(bytecodePath()) : undefined;
  return new Script(readFileSync(BUNDLE_PATH, 'latin1'), { filename: BUNDLE_PATH, cachedData });
}

/** Gives a function that imports from the bundle what it has, and anything else from its own file. */
export async function startBundle(script: Script): Promise<Import> {
  const load: Import = (specifier) => modules[specifier]?.() ?? import(specifier);
  const modules = await (script.runInThisContext() as Bundle)(DIST, createRequire(import.meta.url), load);
  return load;
}

/** In a clone, `tsc` alone leaves the bundle behind the modules. */
function isBundleCurrent(): boolean {
  const changedAt = (path: string | URL): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? -1;
  return changedAt(BUNDLE_PATH) > changedAt(new URL('.tsbuildinfo', DIST));
}

/** For a thread's entry point, which must import nothing else. */
export async function importFromBundle({ href }: URL): Promise<Module> {
  return isBundleCurrent() ? (await startBundle(compileBundle()))(href) : import(href);
}
