import { accessSync, constants, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { memoised } from '../../../lib/algorithms/collections.js';
import { sha256OfFile } from '../../../lib/algorithms/hashing.js';
import { readIfPresent } from '../../../lib/io/optional-files.js';
import { errorCode } from '../../../lib/messages/system-errors.js';
import { stampOf } from '../fingerprints.js';
import { type Draft, draftPath, inFolder, removeDrafts, renameIfPresent, writeWhole } from './drafts.js';
import { removeIfEmpty } from './in-store.js';
import { type Found, NotedFolder, noteText, type OwnedFile } from './noted-folder.js';
import type { Owner } from './owners.js';

/** Remembers hashes, since a stage's check and its flow both ask about each file, which may be large. */
const hashesByStamp = new Map<string, string>();

/** A folder on a disk, as it is at each moment. */
export class Destination extends NotedFolder {
  constructor(folder: string, noteName: string, recover?: (note: unknown) => readonly OwnedFile[]) {
    const path = join(folder, noteName);
    super(folder, noteName, entryAt(path)?.isFile() ? readIfPresent(path) : undefined, recover);
  }

  found(name: string): Found | undefined {
    const path = join(this.folder, name);
    const entry = entryAt(path);
    return entry?.isFile() ? stampOf(path) : entry && { size: entry.size };
  }

  topNames(): string[] {
    return existsSync(this.folder) ? readdirSync(this.folder) : [];
  }

  hasDraft(file: Draft): boolean {
    return entryAt(draftPath(this.folder, file))?.size === file.size;
  }

  commit(files: readonly OwnedFile[], stale: readonly string[], owners: readonly Owner[]): void {
    const { folder } = this;
    const arriving = files.filter((file) => !this.holds(file));
    const lost = arriving.find((file) => !this.hasDraft(file) && !this.holds(file));
    if (lost) throw this.lostDraft(lost.name);
    const isChanging = arriving.length + stale.length > 0;
    inFolder(folder, () => {
      if (isChanging) writeWhole(folder, this.noteName, noteText([...this.intact, ...arriving], owners));
      for (const name of stale) rmSync(join(folder, name), { force: true });
      // One file is replaced in one step. A run beside this one may have put any of several in place already.
      for (const file of files.length > 1 ? arriving : []) {
        const path = join(folder, file.name);
        if (entryAt(path) && this.hasDraft(file)) rmSync(path, { force: true });
      }
      for (const file of arriving) {
        mkdirSync(dirname(join(folder, file.name)), { recursive: true });
        renameIfPresent(draftPath(folder, file), join(folder, file.name));
      }
      for (const step of new Set(stale.map(dirname))) if (step !== '.') removeIfEmpty(join(folder, step));
    });
    const stamped = files.map((file) => ({ ...file, stamp: stampOf(join(folder, file.name)).stamp }));
    const text = noteText(stamped, owners);
    // An export that is already right may have been made read-only.
    if (isChanging || (text !== this.noteFound && isWritable(folder))) writeWhole(folder, this.noteName, text);
  }

  removeDrafts(isOwnName: (name: string) => boolean): void {
    inFolder(this.folder, () => removeDrafts(this.folder, (name) => name === this.noteName || isOwnName(name)));
  }

  protected hashOf(name: string, stamp: string): string {
    const path = join(this.folder, name);
    return memoised(hashesByStamp, `${stamp} ${path}`, () => sha256OfFile(path));
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** What is at a path. A link is not followed, since a link is the user's whatever it leads to. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
