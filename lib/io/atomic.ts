import { randomUUID } from 'node:crypto';
import {
  closeSync,
  fsync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  type WriteFileOptions,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';

export function syncToDisk(path: string): void {
  const file = openSync(path, 'r');
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** The same on another thread, so that this one can compute while the disk works. */
export function syncInBackground(path: string): Promise<void> {
  const file = openSync(path, 'r');
  return promisify(fsync)(file).finally(() => closeSync(file));
}

/** Writes a new file from parts, which spares the copy that would join them. */
export function writeParts(path: string, parts: readonly Uint8Array[], mode: number): void {
  const file = openSync(path, 'w', mode);
  try {
    for (const part of parts) writeFileSync(file, part);
  } finally {
    closeSync(file);
  }
}

/** Gives a finished file its name in one step, so that it is whole or absent. */
export function publish(temporary: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  renameSync(temporary, path);
}

/** Writes a file so that a reader finds it whole or as it was. `temporary` must be on the same file system. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  options: WriteFileOptions = {},
  temporary = `${path}.${randomUUID()}`,
): void {
  writeFileSync(temporary, content, options);
  publish(temporary, path);
}
