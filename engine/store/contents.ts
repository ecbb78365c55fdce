import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from './store.js';

export function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** The paths of all objects, or of all task records. */
export function everyPath(store: Store, area: 'objects' | 'tasks'): string[] {
  return pathsIn(join(store.root, area)).flatMap(pathsIn);
}
