import { accessSync, constants, lstatSync, mkdirSync, rmSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { groupBy, memoised } from '../../../lib/algorithms/collections.js';
import { sha256OfFile } from '../../../lib/algorithms/hashing.js';
import { parseIfWhole, readIfPresent } from '../../../lib/io/optional-files.js';
import { DataError } from '../../../lib/messages/errors.js';
import { shownPath } from '../../../lib/messages/paths.js';
import { errorCode } from '../../../lib/messages/system-errors.js';
import { stampOf } from '../fingerprints.js';
import { type Draft, draftPath, inFolder, removeDrafts, renameIfPresent, writeWhole } from './drafts.js';
import { removeIfEmpty } from './in-store.js';
import { type Owner, ownerSchema } from './owners.js';

const NOTE_VERSION = 2;

const noteSchema = z.object({
  version: z.literal(NOTE_VERSION),
  owners: z.array(ownerSchema),
  files: z.array(
    z.object({
      /** A file's name, which may follow that of one partition's folder. */
      name: z.string().regex(/^([^/]+=[^/]*\/)?[^/]+$/),
      size: z.number(),
      sha256: z.string(),
      rows: z.number().optional(),
      /** While the file keeps this stamp, it need not be hashed again. */
      stamp: z.string().optional(),
    }),
  ),
});

export type OwnedFile = z.infer<typeof noteSchema>['files'][number];

/** `own` is as affinage wrote it, `changed` was written by affinage and no longer is, and `foreign` never was. */
export type FileState = 'absent' | 'own' | 'changed' | 'foreign';

/** Remembers hashes, since a stage's check and its flow both ask about each file, which may be large. */
const hashesByStamp = new Map<string, string>();

/**
 * A user's folder in which affinage writes. A hidden note there lists what it wrote, by content, and for which
 * pipelines. Only `commit` changes the folder.
 */
export class Destination {
  readonly owners: readonly Owner[];
  /** Whether a later release wrote the note, so that it cannot be understood. */
  readonly isFromLaterRelease: boolean;
  /** A name has two entries while one content is replacing another. */
  readonly #files: ReadonlyMap<string, readonly OwnedFile[]>;
  readonly #noteText?: string;

  /** Where there is no note of today's version, `recover` may tell from other evidence which files are ours. */
  constructor(
    readonly folder: string,
    private readonly noteName: string,
    recover: (note: unknown) => readonly OwnedFile[] = () => [],
  ) {
    const path = join(folder, noteName);
    this.#noteText = entryAt(path)?.isFile() ? readIfPresent(path) : undefined;
    const found = parseIfWhole<{ version?: number }>(this.#noteText);
    const note = noteSchema.safeParse(found).data;
    this.isFromLaterRelease = (found?.version ?? 0) > NOTE_VERSION;
    this.owners = note?.owners ?? [];
    this.#files = groupBy(note?.files ?? recover(found), ({ name }) => name);
  }

  /** The names in the note, whatever has become of the files. */
  get names(): string[] {
    return [...this.#files.keys()];
  }

  /** The files that are still as affinage wrote them. */
  get intact(): OwnedFile[] {
    return [...this.#files.values()].flatMap((entries) => entries.find((entry) => this.holds(entry)) ?? []);
  }

  /** Whether the file of that name has that content. */
  holds({ name, size, sha256 }: Draft): boolean {
    const path = join(this.folder, name);
    const entry = entryAt(path);
    if (!entry?.isFile() || entry.size !== size) return false;
    const { stamp } = stampOf(path);
    const noted = this.#files.get(name)?.find((file) => file.stamp === stamp)?.sha256;
    return (noted ?? memoised(hashesByStamp, `${stamp} ${path}`, () => sha256OfFile(path))) === sha256;
  }

  hasDraft(file: Draft): boolean {
    return entryAt(draftPath(this.folder, file))?.size === file.size;
  }

  stateOf(name: string): FileState {
    if (!entryAt(join(this.folder, name))) return 'absent';
    const entries = this.#files.get(name);
    if (!entries) return 'foreign';
    return entries.some((entry) => this.holds(entry)) ? 'own' : 'changed';
  }

  /**
   * Removes the files named in `stale`, then gives each draft its name, so that two results are never mixed.
   * Meanwhile the note lists the old content and the new, so whatever a kill leaves is still known to be ours.
   */
  commit(files: readonly OwnedFile[], stale: readonly string[], owners: readonly Owner[]): void {
    const { folder } = this;
    const arriving = files.filter((file) => !this.holds(file));
    const lost = arriving.find((file) => !this.hasDraft(file) && !this.holds(file));
    if (lost) throw new DataError(`another run changed ${shownPath(join(folder, lost.name))} meanwhile. Run again.`);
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
    if (isChanging || (text !== this.#noteText && isWritable(folder))) writeWhole(folder, this.noteName, text);
  }

  /** Removes the drafts of the note, and of the files that `isOwnName` accepts. */
  removeDrafts(isOwnName: (name: string) => boolean): void {
    inFolder(this.folder, () => removeDrafts(this.folder, (name) => name === this.noteName || isOwnName(name)));
  }
}

function noteText(files: readonly OwnedFile[], owners: readonly Owner[]): string {
  return `${JSON.stringify({ version: NOTE_VERSION, owners, files }, null, 1)}\n`;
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
