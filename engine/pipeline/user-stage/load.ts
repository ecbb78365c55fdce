import { DataType } from 'apache-arrow';
import { memoised } from '../../../lib/algorithms/collections.js';
import type { Stage } from '../stage.js';
import { adaptStage } from './adapt.js';
import { parseDefinition } from './definition.js';
import { lendAffinage } from './running.js';
import { checkUnchanged } from './unchanged.js';

/** Loads the bundle that was made of a user's stage file. */

// Stack traces then name the user's files.
process.setSourceMapsEnabled(true);

// A stage may build columns with its own copy of Arrow. Our writer would leave out their values, and say nothing.
Object.defineProperty(DataType, Symbol.hasInstance, {
  configurable: true,
  value(this: object, candidate: unknown): boolean {
    const inherited = Function.prototype[Symbol.hasInstance];
    return this === DataType ? DataType.isDataType(candidate) : inherited.call(this, candidate);
  },
});

const loaded = new Map<string, Promise<Stage>>();

async function load(url: string): Promise<Stage> {
  await lendAffinage();
  const bundle = await import(url);
  const checkCode = (): void => checkUnchanged(bundle.__unbundled);
  checkCode();
  return adaptStage(parseDefinition(bundle.default), checkCode);
}

export function loadBundle(url: string): Promise<Stage> {
  return memoised(loaded, url, () => load(url));
}
