import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import glob from 'fast-glob';
import { groupBy } from '../../lib/algorithms/collections.js';
import { isNote } from '../../lib/formats/file-names.js';
import { UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { plural } from '../../lib/messages/units.js';
import { Folders } from './folders.js';
import { exclusionOf, kindAt, membersOf, type Pattern, splitGlob, unescaped, WILDCARD } from './patterns.js';

/** What marks a table whose log, and not its folder, says which files are current. */
export const TABLE_MARKS: [string, string][] = [
  ['_delta_log', 'a Delta table'],
  ['.hoodie', 'a Hudi table'],
  ['metadata/version-hint.text', 'an Iceberg table'],
];
/** pyarrow leaves these out of a folder, and Spark and Hive give such names to all that is not data. */
export const HIDDEN = /^[_.]/;

export function tableRefusal(folder: string, table: string): UsageError {
  const advice = 'Write its current rows to plain Parquet files, as with Spark or DuckDB, and read those.';
  return new UsageError(`${shownPath(folder)} is ${table}, whose files also hold rows that were removed. ${advice}`);
}

/** Turns files, folders and globs into files, each once. */
export class Listing {
  /** The real paths of the files so far. */
  readonly real = new Set<string>();
  /** The READMEs, licences and checksums that were left out of folders. */
  readonly notes: string[] = [];
  readonly #folders: Folders;
  readonly #exclusions: ((path: string) => boolean)[] = [];
  readonly #plainFolders = new Set<string>();

  /**
   * `future` holds the real paths of files that an export has yet to write. With it, the listing shows what will be
   * read then, and accepts patterns that match nothing yet.
   */
  constructor(private readonly future?: readonly string[]) {
    this.#folders = new Folders(future);
  }

  /** Applies a `!pattern` to all that is added later. */
  exclude(pattern: Pattern): void {
    this.#exclusions.push(exclusionOf(pattern));
  }

  /** The files of a pattern that were not listed before, sorted by code unit. */
  add(pattern: Pattern): string[] {
    const { folder } = pattern;
    // Braces before the first wildcard name things that must all be there. After it, they offer a choice.
    const groups = [...groupBy(membersOf(pattern), (member) => member.split(WILDCARD)[0]).values()];
    const found = groups.map((members) => members.flatMap((text) => this.#filesOf({ text, folder })));
    const missing = groups
      .map(([member]) => resolve(folder, member))
      .filter((path, index) => found[index].length === 0 && !this.#isExcluded(path));
    if (missing.length > 0 && !this.future) {
      const [first, ...others] = missing;
      const cause = kindAt(first) === 'folder' ? 'there is no data file in the folder' : 'no file matches';
      const more = others.length > 0 ? `, nor ${plural(others.length, 'other name')} in the braces` : '';
      throw new UsageError(`${cause} ${shownPath(first)}${more}`);
    }
    return found
      .flat()
      .sort()
      .filter((path) => !this.#isExcluded(path) && this.#isNew(path));
  }

  #isExcluded(path: string): boolean {
    return this.#exclusions.some((covers) => covers(path));
  }

  #isNew(path: string): boolean {
    if (this.#folders.unreadable.has(path) && !this.future) {
      const cause = kindAt(path) ? 'it is not a regular file' : 'it is a link that leads nowhere';
      throw new UsageError(`${shownPath(path)} cannot be read: ${cause}. Mend it, or leave it out with a !pattern.`);
    }
    const { size } = this.real;
    return this.real.add(this.#folders.real(path)).size > size;
  }

  #filesOf(pattern: Pattern): string[] {
    const spelt = resolve(pattern.folder, pattern.text);
    const isSpelt = kindAt(spelt) !== undefined;
    if (!isSpelt && WILDCARD.test(pattern.text)) return this.#matches(pattern);
    const path = isSpelt ? spelt : resolve(pattern.folder, unescaped(pattern.text));
    const kind = kindAt(path);
    if (kind === 'folder' || this.#folders.isComingFolder(path)) return this.#filesIn(path);
    if (kind === 'other') this.#folders.unreadable.add(path);
    this.#folders.resolve(path);
    return kind || this.future ? [path] : [];
  }

  #filesIn(folder: string): string[] {
    if (this.#isExcluded(folder)) return [];
    this.#refuseTable(folder);
    return this.#folders.entries(folder).flatMap((entry) => {
      const path = folder + (folder === sep ? '' : sep) + entry.name;
      if (HIDDEN.test(entry.name)) return [];
      if (entry.isDirectory()) return this.#filesIn(path);
      if (!isNote(entry.name)) return path;
      this.notes.push(path);
      return [];
    });
  }

  #matches(pattern: Pattern): string[] {
    const { base, rest } = splitGlob(pattern);
    const steps = rest.split('/');
    const isBare = /^\*+$/.test(steps[steps.length - 1]);
    const asksForHidden = steps.some((step) => step.startsWith('_'));
    // A file such as _preface.txt is still what "*.txt" asks for.
    const entriesOf = (folder: string): unknown[] =>
      (this.#isExcluded(folder) ? [] : this.#folders.entries(resolve(folder))).filter(
        (entry) => asksForHidden || !entry.name.startsWith('_') || !(isBare || entry.isDirectory()),
      );
    const matches = glob.sync(rest, {
      cwd: base,
      braceExpansion: false,
      onlyFiles: isBare && !pattern.text.endsWith('/'),
      markDirectories: true,
      unique: false,
      fs: { readdirSync: entriesOf as unknown as glob.FileSystemAdapter['readdirSync'] },
    });
    const prefix = base === sep ? base : base + sep;
    return matches.flatMap((match) => {
      const path = prefix + match;
      if (match.endsWith('/')) return this.#filesIn(path.slice(0, -1));
      this.#refuseTable(path.slice(0, path.lastIndexOf(sep)));
      return path;
    });
  }

  #refuseTable(folder: string): void {
    if (this.future || this.#plainFolders.has(folder) || this.#isExcluded(folder)) return;
    const [, table] = TABLE_MARKS.find(([mark]) => existsSync(join(folder, mark))) ?? [];
    if (table) throw tableRefusal(folder, table);
    this.#plainFolders.add(folder);
    if (basename(folder) !== '') this.#refuseTable(dirname(folder));
  }
}
