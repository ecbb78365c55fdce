import { statSync } from 'node:fs';
import { sha256OfFile } from '../../../lib/algorithms/hashing.js';
import { DataError } from '../../../lib/messages/errors.js';
import { shownPath } from '../../../lib/messages/paths.js';

/** Node loads installed packages from where they lie, so each worker checks that they are still what was hashed. */

export interface Fingerprint {
  readonly sha256: string;
  /** While this is the same, the file need not be hashed again. */
  readonly stamp?: string;
}

/** What this thread has loaded. Node keeps a module for good, whatever becomes of its file. */
const loaded = new Map<string, Fingerprint>();

export function stampOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join();
}

export function changedCode(path: string, advice = 'Run again.'): DataError {
  return new DataError(`${shownPath(path)} changed while it was being read. ${advice}`);
}

export function checkUnchanged(files: Readonly<Record<string, Fingerprint>>): void {
  for (const [path, hashed] of Object.entries(files)) {
    const known = loaded.get(path) ?? hashed;
    if (known.sha256 !== hashed.sha256)
      throw changedCode(path, 'This program has loaded its earlier version: start the program again.');
    const stamp = stampOf(path);
    if (stamp !== known.stamp && (!stamp || sha256OfFile(path) !== hashed.sha256)) throw changedCode(path);
    loaded.set(path, { sha256: hashed.sha256, stamp });
  }
}
