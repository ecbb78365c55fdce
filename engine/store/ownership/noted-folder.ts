import { z } from 'zod';
import { groupBy } from '../../../lib/algorithms/collections.js';
import { parseIfWhole } from '../../../lib/io/optional-files.js';
import { DataError } from '../../../lib/messages/errors.js';
import { shownPath, within } from '../../../lib/messages/paths.js';
import type { Draft } from './drafts.js';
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
      /** While the file keeps this stamp, it need not be hashed again. In a bucket it is the ETag. */
      stamp: z.string().optional(),
    }),
  ),
});

export type OwnedFile = z.infer<typeof noteSchema>['files'][number];

/** `own` is as affinage wrote it, `changed` was written by affinage and no longer is, and `foreign` never was. */
export type FileState = 'absent' | 'own' | 'changed' | 'foreign';

/** What has a name in the folder. A link or a sub-folder has no stamp. */
export interface Found {
  readonly size: number;
  readonly stamp?: string;
}

export function noteText(files: readonly OwnedFile[], owners: readonly Owner[]): string {
  const noted = files.map(({ name, size, sha256, rows, stamp }) => ({ name, size, sha256, rows, stamp }));
  return `${JSON.stringify({ version: NOTE_VERSION, owners, files: noted }, null, 1)}\n`;
}

/**
 * A user's folder in which affinage writes, on a disk or in a bucket. A hidden note there lists what it wrote, by
 * content, and for which pipelines. Only `commit` changes the folder.
 */
export abstract class NotedFolder {
  readonly owners: readonly Owner[];
  /** Whether a later release wrote the note, so that it cannot be understood. */
  readonly isFromLaterRelease: boolean;
  /** A name has two entries while one content is replacing another. */
  protected readonly noted: ReadonlyMap<string, readonly OwnedFile[]>;

  /** Where there is no note of today's version, `recover` may tell from other evidence which files are ours. */
  constructor(
    readonly folder: string,
    protected readonly noteName: string,
    protected readonly noteFound: string | undefined,
    recover: (note: unknown) => readonly OwnedFile[] = () => [],
  ) {
    const found = parseIfWhole<{ version?: number }>(noteFound);
    const note = noteSchema.safeParse(found).data;
    this.isFromLaterRelease = (found?.version ?? 0) > NOTE_VERSION;
    this.owners = note?.owners ?? [];
    this.noted = groupBy(note?.files ?? recover(found), ({ name }) => name);
  }

  abstract found(name: string): Found | undefined;

  /** What lies directly in the folder, whoever wrote it. */
  abstract topNames(): string[];

  abstract hasDraft(file: Draft): boolean;

  /**
   * Removes the files named in `stale`, then gives each draft its name, so that two results are never mixed.
   * Meanwhile the note lists the old content and the new, so whatever a kill leaves is still known to be ours.
   */
  abstract commit(files: readonly Draft[], stale: readonly string[], owners: readonly Owner[]): void | Promise<void>;

  /** Removes the drafts of the note, and of the files that `isOwnName` accepts. */
  abstract removeDrafts(isOwnName: (name: string) => boolean): void | Promise<void>;

  /** The hash of a file whose stamp the note does not have. */
  protected abstract hashOf(name: string, stamp: string): string | undefined;

  /** The names in the note, whatever has become of the files. */
  get names(): string[] {
    return [...this.noted.keys()];
  }

  /** The files that are still as affinage wrote them. */
  get intact(): OwnedFile[] {
    return [...this.noted.values()].flatMap((entries) => entries.find((entry) => this.holds(entry)) ?? []);
  }

  /** Whether the file of that name has that content. */
  holds({ name, size, sha256 }: Draft): boolean {
    const { size: sizeFound, stamp } = this.found(name) ?? {};
    if (stamp === undefined || sizeFound !== size) return false;
    return (this.notedHash(name, stamp) ?? this.hashOf(name, stamp)) === sha256;
  }

  stateOf(name: string): FileState {
    if (!this.found(name)) return 'absent';
    const entries = this.noted.get(name);
    if (!entries) return 'foreign';
    return entries.some((entry) => this.holds(entry)) ? 'own' : 'changed';
  }

  protected notedHash(name: string, stamp: string): string | undefined {
    return this.noted.get(name)?.find((file) => file.stamp === stamp)?.sha256;
  }

  protected lostDraft(name: string): DataError {
    return new DataError(`another run changed ${shownPath(within(this.folder, name))} meanwhile. Run again.`);
  }
}
