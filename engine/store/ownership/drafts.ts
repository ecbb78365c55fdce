import { createHash, randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { s3Location } from '../../../lib/io/locations/index.js';
import { DataError, messageOf } from '../../../lib/messages/errors.js';
import { isOnS3, shownPath, within } from '../../../lib/messages/paths.js';
import { errorCode } from '../../../lib/messages/system-errors.js';

/**
 * A file in a user's folder is first written as a draft, under a hidden name that no glob of data files matches.
 * A finished draft is named by its hash, so a run that follows a killed one can trust it.
 */

const DRAFT = /^\.(?:[\da-f]{16}=)?(.+)\.([\da-f-]{36}|[\da-f]{32})\.partial$/;

export interface Draft {
  readonly name: string;
  readonly size: number;
  readonly sha256: string;
  /** In a bucket, the id of the multipart upload that holds it. */
  readonly upload?: string;
}

/** Runs `action`, and turns a system error into a message that names the destination folder. */
export function inFolder<Value>(folder: string, action: () => Value): Value {
  try {
    return action();
  } catch (error) {
    throw errorCode(error) ? new DataError(`cannot write in ${shownPath(folder)}: ${messageOf(error)}`) : error;
  }
}

/** The drafts of files in sub-folders lie at the top too, so that a refused export leaves no folder behind. */
function flatName(name: string): string {
  return name === basename(name) ? name : `${sha256(dirname(name)).slice(0, 16)}=${basename(name)}`;
}

export function draftPath(folder: string, { name, sha256 }: Draft): string {
  return join(folder, `.${flatName(name)}.${sha256.slice(0, 32)}.partial`);
}

function writeChunks(path: string, chunks: Iterable<Uint8Array>): Omit<Draft, 'name'> {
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

/** A draft is gone if a run beside this one finished first, and took it for a leftover. */
export function renameIfPresent(draft: string, path: string): void {
  try {
    renameSync(draft, path);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }
}

export function writeDraft(folder: string, name: string, chunks: Iterable<Uint8Array>): Draft {
  const unfinished = join(folder, `.${flatName(name)}.${randomUUID()}.partial`);
  return inFolder(folder, () => {
    mkdirSync(folder, { recursive: true });
    try {
      const draft = { name, ...writeChunks(unfinished, chunks) };
      renameIfPresent(unfinished, draftPath(folder, draft));
      return draft;
    } finally {
      rmSync(unfinished, { force: true });
    }
  });
}

/** Drafts a file on a disk or in a bucket. */
export async function draftIn(
  folder: string,
  name: string,
  chunks: Iterable<Uint8Array>,
  signal: AbortSignal,
): Promise<Draft> {
  if (!isOnS3(folder)) return writeDraft(folder, name, chunks);
  const hash = createHash('sha256');
  let size = 0;
  function* measured(): Generator<Uint8Array> {
    for (const chunk of chunks) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  const { id } = await (await s3Location()).startUpload(within(folder, name), measured(), { signal });
  return { name, size, sha256: hash.digest('hex'), upload: id };
}

/** Writes a file so that it is whole or as it was. The caller has made sure that it may be replaced. */
export function writeWhole(folder: string, name: string, text: string): void {
  const draft = writeDraft(folder, name, [Buffer.from(text)]);
  inFolder(folder, () => renameIfPresent(draftPath(folder, draft), join(folder, name)));
}

/** Removes the drafts, finished or not, of the files that `isOwnName` accepts. */
export function removeDrafts(folder: string, isOwnName: (name: string) => boolean): void {
  for (const entry of existsSync(folder) ? readdirSync(folder) : []) {
    const name = DRAFT.exec(entry)?.[1];
    if (name !== undefined && isOwnName(name)) rmSync(join(folder, entry), { force: true });
  }
}
