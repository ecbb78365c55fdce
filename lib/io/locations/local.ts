import { randomUUID } from 'node:crypto';
import { type BigIntStats, createReadStream } from 'node:fs';
import { mkdir, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../messages/errors.js';
import { errorCode } from '../../messages/system-errors.js';
import type { Chunks } from '../byte-reader.js';
import { changed, type Entry, type ListedEntry, type Location, LocationError } from './location.js';

const READ_BYTES = 2 ** 18;

function isAbsent(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
}

/** The system's own refusals get the path. Any other error comes from the caller's stream or signal. */
function explained(error: unknown, path: string, verb: string): unknown {
  if (!(error instanceof Error && 'syscall' in error)) return error;
  const trouble = verb === 'read' && isAbsent(error) ? 'missing' : 'refused';
  return new LocationError(trouble, path, `cannot be ${verb}: ${messageOf(error)}`);
}

function versionOf({ size, mtimeNs, ino }: BigIntStats): string {
  return `${size}:${mtimeNs}:${ino}`;
}

async function entryAt(address: string): Promise<Entry | undefined> {
  try {
    const stats = await stat(address, { bigint: true });
    if (!stats.isFile()) return undefined;
    return { address, size: Number(stats.size), version: versionOf(stats), modifiedAt: Number(stats.mtimeMs) };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw explained(error, address, 'read');
  }
}

/** A link to a folder is not followed. */
async function* walk(folder: string, parent: string, start: string): AsyncIterable<ListedEntry> {
  const children = await readdir(join(folder, parent), { withFileTypes: true }).catch((error) => {
    if (isAbsent(error)) return [];
    throw explained(error, join(folder, parent), 'listed');
  });
  for (const child of children) {
    const name = parent + child.name;
    if (child.isDirectory()) {
      if (name.startsWith(start) || start.startsWith(`${name}/`)) yield* walk(folder, `${name}/`, start);
    } else if (name.startsWith(start)) {
      const entry = await entryAt(join(folder, name));
      if (entry) yield { ...entry, name };
    }
  }
}

/** A killed `write` leaves a file `.NAME.ID.partial`, which `list` shows so that it can be cleaned away. */
export const local: Location = {
  list: (folder, { startingWith = '' } = {}) => walk(folder, '', startingWith),

  stat: entryAt,

  async *read(path, { range, version, signal } = {}): Chunks {
    const check = async (): Promise<void> => {
      const entry = version === undefined ? undefined : await entryAt(path);
      if (entry && entry.version !== version) throw changed(path);
    };
    if (range && range.end <= range.start) return;
    const bounds = range && { start: range.start, end: range.end - 1 };
    try {
      await check();
      yield* createReadStream(path, { ...bounds, highWaterMark: READ_BYTES, signal });
      await check();
    } catch (error) {
      signal?.throwIfAborted();
      throw explained(error, path, 'read');
    }
  },

  async write(path, content, { signal } = {}): Promise<string> {
    const partial = join(dirname(path), `.${basename(path)}.${randomUUID()}.partial`);
    try {
      await mkdir(dirname(path), { recursive: true });
      const file = await open(partial, 'wx');
      try {
        await writeFile(file, content, { signal });
        await file.sync();
        const version = versionOf(await file.stat({ bigint: true }));
        await rename(partial, path);
        return version;
      } finally {
        await file.close();
        await rm(partial, { force: true });
      }
    } catch (error) {
      throw explained(error, path, 'written');
    }
  },

  async remove(paths): Promise<void> {
    for (const path of paths) {
      await rm(path, { force: true }).catch((error) => {
        throw explained(error, path, 'removed');
      });
    }
  },
};
