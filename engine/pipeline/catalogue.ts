import { resolve } from 'node:path';
import { messageOf } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { suggest } from '../../lib/messages/suggest.js';
import { loadStage } from '../task/load-stage.js';
import { keyword, type Located, refuse } from './located.js';
import { isFile } from './recipes.js';
import type { Stage } from './stage.js';
import { NotAStage } from './user-stage/definition.js';

/** The URL of the module behind each name that `use` accepts. */
export type Catalogue = ReadonlyMap<string, string>;

export interface LoadedStage {
  readonly stage: Stage;
  readonly module: string;
  /** The hash of a user's file, so that editing it reruns the stage. */
  readonly code?: string;
  /** The hash of all that the file imports, apart from affinage and Node's own modules. */
  readonly imports?: string;
}

async function loadUsersStage(path: string, { origin }: Located): Promise<LoadedStage> {
  if (!isFile(path)) refuse(origin, `there is no file ${shownPath(path)}`);
  // Only a pipeline with a user's stage pays for loading esbuild.
  const { bundleStage } = await import('./user-stage/bundle.js');
  try {
    const { url: module, code, imports } = await bundleStage(path);
    return { stage: await loadStage({ module, code }), module, code, imports };
  } catch (error) {
    if (error instanceof NotAStage)
      refuse(origin, `the default export of ${shownPath(path)} is not a stage: ${error.message}`);
    return refuse(origin, `${shownPath(path)} does not load: ${messageOf(error)}`);
  }
}

/** Loads the stages of one pipeline. A user's file is read once, however many stages use it. */
export class StageLoader {
  readonly #usersStages = new Map<string, LoadedStage>();

  constructor(private readonly catalogue: Catalogue) {}

  async load(use: Located): Promise<LoadedStage> {
    const name = String(use.value);
    if (/[./]/.test(name)) {
      const path = resolve(use.origin.folder, name);
      const loaded = this.#usersStages.get(path) ?? (await loadUsersStage(path, use));
      this.#usersStages.set(path, loaded);
      return loaded;
    }
    const module = this.catalogue.get(keyword(name));
    if (!module) refuse(use.origin, `"${name}" is not a kind of stage. ${suggest(name, [...this.catalogue.keys()])}`);
    return { stage: await loadStage({ module }), module };
  }
}
