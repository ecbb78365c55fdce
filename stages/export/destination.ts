import { createHash, randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode, parseIfWhole, readIfPresent } from '../../engine/store/atomic.js';
import { DataError, messageOf, UsageError } from '../../lib/errors.js';

/**
 * The user's folder. A hidden note there lists the files that are export's own, and only those are ever replaced or
 * removed. Stale ones go before any new one comes, so an interrupted export never mixes two corpora.
 */

export type Destination = {
  readonly folder: string;
  readonly note: string;
  /** For each file's name, a digest of what goes into it. */
  readonly files: Readonly<Record<string, string>>;
};

export const NOTE_NAME = '.affinage-export';
const NOTE_VERSION = 1;
const DATA_FILE = /^[^.].*\.(jsonl?|parquet|txt)(\.\w+)?$/i;
const PARTIAL_FILE = /^\.(.+)\.[\da-f-]{36}\.partial$/;

function noteText({ files }: Destination): string {
  return `${JSON.stringify({ version: NOTE_VERSION, files }, null, 1)}\n`;
}

function ownedFiles({ folder, note }: Destination): Map<string, string> {
  const path = join(folder, note);
  const found = parseIfWhole<{ version: number; files: Record<string, string> }>(readIfPresent(path));
  if (!found) return new Map();
  if (found.version !== NOTE_VERSION) throw new DataError(`${path} was written by another version of affinage`);
  return new Map(Object.entries(found.files).filter(([name]) => name === basename(name)));
}

/** Tells a failure of the disk as a fault of the destination. */
function inFolder<Value>(folder: string, action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    throw errorCode(error) ? new DataError(`cannot write in ${folder}: ${messageOf(error)}`) : error;
  }
}

export interface Written {
  readonly size: number;
  readonly sha256: string;
}

function writeChunks(path: string, chunks: Iterable<Uint8Array>): Written {
  const file = openSync(path, 'wx');
  try {
    const hash = createHash('sha256');
    for (const chunk of chunks) {
      writeFileSync(file, chunk);
      hash.update(chunk);
    }
    fsyncSync(file);
    return { size: fstatSync(file).size, sha256: hash.digest('hex') };
  } finally {
    closeSync(file);
  }
}

/** Writes under a hidden name, which no glob of data files matches, then renames. */
export function writeWhole(folder: string, name: string, chunks: Iterable<Uint8Array>): Written {
  const partial = join(folder, `.${name}.${randomUUID()}.partial`);
  return inFolder(folder, () => {
    try {
      const written = writeChunks(partial, chunks);
      // It is gone if a run beside this one finished the same export first, and took it for a leftover.
      if (existsSync(partial)) renameSync(partial, join(folder, name));
      return written;
    } finally {
      rmSync(partial, { force: true });
    }
  });
}

export function isClaimed(destination: Destination): boolean {
  const { folder, note } = destination;
  return existsSync(join(folder, note)) && readIfPresent(join(folder, note)) === noteText(destination);
}

/** Removes what an earlier export left that is now stale, and notes the files to come. */
export function claim(destination: Destination): void {
  const { folder, note, files } = destination;
  inFolder(folder, () => {
    mkdirSync(folder, { recursive: true });
    const owned = ownedFiles(destination);
    for (const name of Object.keys(files)) {
      if (!owned.has(name) && lstatSync(join(folder, name), { throwIfNoEntry: false })) {
        throw new UsageError(`${join(folder, name)} exists, and export did not write it. Move it, or change "to".`);
      }
    }
    for (const [name, digest] of owned) if (files[name] !== digest) rmSync(join(folder, name), { force: true });
    writeWhole(folder, note, [Buffer.from(noteText(destination))]);
  });
}

/** What a killed export left half written. Once the whole file is there, nobody needs it. */
export function leftovers({ folder, note, files }: Destination): string[] {
  const isOurs = (name: string): boolean => note === NOTE_NAME || name === note || name in files;
  return readdirSync(folder).filter((entry) => {
    const name = PARTIAL_FILE.exec(entry)?.[1];
    return name !== undefined && isOurs(name);
  });
}

/** The user's own data files in an export's folder, which a glob would read as part of it. */
export function strangers({ folder, note, files }: Destination): string[] {
  return note === NOTE_NAME ? readdirSync(folder).filter((name) => DATA_FILE.test(name) && !(name in files)) : [];
}
