import { type Dirent, readdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { memoised } from '../../lib/algorithms/collections.js';
import { messageOf, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { errorCode } from '../../lib/messages/system-errors.js';
import { isWithin, realPath } from '../store/ownership/locations.js';
import { kindAt } from './patterns.js';

function entryOf(name: string, isFolder: boolean): Dirent {
  return { name, isFile: () => !isFolder, isDirectory: () => isFolder, isSymbolicLink: () => false } as Dirent;
}

/** The disk as a listing sees it: links are followed, but never round a loop. */
export class Folders {
  /** Entries that are neither files nor folders, such as links that lead nowhere. They are listed as files. */
  readonly unreadable = new Set<string>();
  readonly #entries = new Map<string, Dirent[]>();
  readonly #realFolders = new Map<string, string>();
  readonly #targets = new Map<string, string>();

  /** The files at the real paths `future` are taken to exist. */
  constructor(private readonly future: readonly string[] = []) {}

  entries(folder: string): Dirent[] {
    return memoised(this.#entries, folder, () => {
      const present = this.#present(folder);
      const real = this.#realFolder(folder);
      const coming = this.future
        .filter((file) => isWithin(dirname(file), real))
        .map((file) => relative(real, file).split(sep))
        .filter(([name]) => !present.some((entry) => entry.name === name));
      return [...present, ...coming.map((steps) => entryOf(steps[0], steps.length > 1))];
    });
  }

  /** Where a listed path leads. A crawl has tens of thousands of files, so only folders and links are resolved. */
  real(path: string): string {
    const cut = path.lastIndexOf(sep);
    const folder = path.slice(0, cut) || sep;
    const real = this.#realFolder(folder);
    return this.#targets.get(path) ?? (real === folder ? path : real + path.slice(cut));
  }

  /** Takes note of a path that was named, and so met in no folder. */
  resolve(path: string): void {
    this.#targets.set(path, realPath(path));
  }

  isComingFolder(path: string): boolean {
    return this.future.some((file) => isWithin(dirname(file), realPath(path)));
  }

  #realFolder(folder: string): string {
    return memoised(this.#realFolders, folder, () => realPath(folder));
  }

  #present(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
        entry.isFile() || entry.isDirectory() ? entry : this.#follow(folder, entry.name),
      );
    } catch (error) {
      if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return [];
      throw new UsageError(`the folder ${shownPath(folder)} cannot be read (${messageOf(error)})`);
    }
  }

  #follow(folder: string, name: string): Dirent[] {
    const path = join(folder, name);
    const target = realPath(path);
    const kind = kindAt(path) ?? (this.isComingFolder(path) ? 'folder' : undefined);
    this.#targets.set(path, target);
    if (kind === 'folder') return this.#isAbove(target, folder) ? [] : [entryOf(name, true)];
    if (kind !== 'file') this.unreadable.add(path);
    return [entryOf(name, false)];
  }

  /** Whether `target` holds a folder that the way to `folder` has passed through. */
  #isAbove(target: string, folder: string): boolean {
    const parent = dirname(folder);
    return isWithin(this.#realFolder(folder), target) || (parent !== folder && this.#isAbove(target, parent));
  }
}
