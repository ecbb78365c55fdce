import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../../lib/io/optional-files.js';

/** A task's folder of checkpoints, which may outlive the version of the stage that began it. */

const VERSION_FILE = '.version';

/** Hidden files are notes about the work, and no part of it. */
export function holdsWork(folder: string): boolean {
  return existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith('.'));
}

/** The version of the stage that began the work. A store of format 1 did not note it, and had only version 1. */
export function versionOfCheckpoints(folder: string, today: number): number {
  const path = join(folder, VERSION_FILE);
  if (holdsWork(folder)) return Number(readIfPresent(path)) || 1;
  writeFileSync(path, String(today));
  return today;
}
