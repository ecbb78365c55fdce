import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { RunInfo } from '../../../engine/pipeline/stage.js';
import { BucketDestination } from '../../../engine/store/ownership/bucket-destination.js';
import { Destination, entryAt } from '../../../engine/store/ownership/destination.js';
import type { NotedFolder, OwnedFile } from '../../../engine/store/ownership/noted-folder.js';
import { type Owner, shownOwner, sortOutOwners } from '../../../engine/store/ownership/owners.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { UsageError } from '../../../lib/messages/errors.js';
import { isOnS3, shownPath, within } from '../../../lib/messages/paths.js';
import { formatBytes, formatCount, plural } from '../../../lib/messages/units.js';
import { MODEL_FILES } from '../../../lib/model/folder.js';
import { filesOfFirstNote } from './first-note.js';
import { resemblesExport } from './resemblance.js';
import { CARD_NAME, extensionOf, PART_NAME, type Style } from './style.js';

/** What an export may replace. All its files are drafted before any is replaced, so a refusal loses nothing. */

export const NOTE_NAME = '.affinage-export';
const DATA_FILE = /^[^.].*\.(jsonl?|parquet|txt)(\.\w+)?$/i;

/** Where the files of an export to `to` lie, and the name of their note. */
export function placeOf(to: string, { isOneFile }: Style): { folder: string; note: string } {
  return isOneFile ? { folder: dirname(to), note: `.${basename(to)}${NOTE_NAME}` } : { folder: to, note: NOTE_NAME };
}

/** A card or an index, which is written beside the files that hold the rows. */
function isCompanion(name: string): boolean {
  return name === CARD_NAME || /\.(idx|index|metadata)$/.test(name);
}

function rowsIn(files: readonly OwnedFile[]): number {
  return sum(files, ({ rows = 0 }) => rows);
}

/** The destination of an export as it stands when this is made. */
export class ExportDestination {
  readonly #self: Owner;
  readonly #others: readonly Owner[];

  private constructor(
    readonly place: NotedFolder,
    private readonly to: string,
    private readonly style: Style,
    private readonly run: RunInfo,
  ) {
    const { self, others } = sortOutOwners(place.owners, run.pipeline, place.folder);
    this.#self = self;
    this.#others = others;
  }

  static async open(to: string, style: Style, run: RunInfo): Promise<ExportDestination> {
    const { folder, note } = placeOf(to, style);
    const place = isOnS3(to)
      ? await BucketDestination.open(folder, note, style.isOneFile ? basename(to) : '')
      : new Destination(folder, note, (found) => (run.isPlan ? [] : filesOfFirstNote(found, run.store)));
    return new ExportDestination(place, to, style, run);
  }

  /** The user's own data files in an export's folder, which a glob would read as part of it. */
  otherDataFiles(own: object): string[] {
    return this.style.isOneFile ? [] : this.place.topNames().filter((name) => DATA_FILE.test(name) && !(name in own));
  }

  #shown(name: string): string {
    return shownPath(within(this.place.folder, name));
  }

  /** Throws, unless the user gave `--overwrite`. */
  #refuse(cause: string, advice: string): void {
    if (!this.run.overwrites) throw new UsageError(`${cause}. ${advice}, or replace it with --overwrite.`);
  }

  #refuseForeign(name: string): void {
    this.#refuse(`${this.#shown(name)} exists, and export did not write it`, 'Move it, change "to"');
  }

  get #sharing(): string {
    const pipelines = this.#others.map((owner) => shownOwner(owner, this.place.folder));
    return `${shownPath(this.to)} holds the export of ${pipelines.join(' and ')}`;
  }

  /** Refuses to replace another pipeline's export, unless each of its files is one that `willStay`. */
  #checkOwners(willStay: (file: OwnedFile) => boolean): void {
    if (this.#others.length > 0 && !this.place.intact.every(willStay))
      this.#refuse(`${this.#sharing}, and this one differs`, 'Change "to"');
  }

  #checkUnchanged(names: readonly string[]): void {
    const [first, ...rest] = names.filter((name) => this.place.stateOf(name) === 'changed');
    if (first === undefined) return;
    const also = rest.length > 0 ? `, as did ${plural(rest.length, 'other file')} there` : '';
    const owner = this.#others.length > 0 ? `. ${this.#sharing}` : '';
    this.#refuse(`${this.#shown(first)} changed after export wrote it${also}${owner}`, 'Move it, change "to"');
  }

  /** Refuses what not even `--overwrite` may replace. */
  #checkKinds(names: readonly string[]): void {
    if (this.place.isFromLaterRelease)
      throw new UsageError(`a later affinage exported ${shownPath(this.to)}. Upgrade, or change "to".`);
    if (isOnS3(this.to)) return;
    let nearest = this.place.folder;
    while (!existsSync(nearest)) nearest = dirname(nearest);
    if (!statSync(nearest).isDirectory())
      throw new UsageError(`${shownPath(nearest)} is a file, where export needs a folder. Move it, or change "to".`);
    // A link in a partition's place would lead the files out of the destination.
    const blocked = [...new Set(names.map(dirname))].find(
      (step) => step !== '.' && entryAt(join(this.place.folder, step))?.isDirectory() === false,
    );
    if (blocked)
      throw new UsageError(
        `${this.#shown(blocked)} is not a folder, and export needs one there. Move it, or change "to".`,
      );
    const folder = names.find((name) => entryAt(join(this.place.folder, name))?.isDirectory());
    if (folder)
      throw new UsageError(`${this.#shown(folder)} is a folder, where export needs a file. Move it, or change "to".`);
  }

  /** Refuses what is sure to be refused, whatever the rows turn out to be. */
  async checkBeforeRun(): Promise<void> {
    const { style, place } = this;
    const isOfStyle = (name: string): boolean =>
      style.format === 'model' ? MODEL_FILES.includes(name) : style.isOneFile || name.endsWith(extensionOf(style));
    const certain = style.isOneFile ? [basename(this.to)] : [];
    this.#checkKinds([...certain, ...this.place.names]);
    this.#checkUnchanged(this.place.names);
    this.#checkOwners(({ name }) => isOfStyle(name) || isCompanion(name));
    const parts = style.isOneFile ? [] : place.topNames().filter((name) => PART_NAME.test(name));
    for (const name of [...certain, ...parts.filter(isOfStyle)]) {
      const foreign = place.stateOf(name) === 'foreign' && place.found(name);
      if (foreign && !(await resemblesExport(within(place.folder, name), foreign, style))) this.#refuseForeign(name);
    }
    const isOwner = this.#others.length < this.place.owners.length;
    if (this.#others.length > 0 && !isOwner && !this.run.overwrites && this.place.intact.length > 0)
      this.run.note(`${this.#sharing}. This export will be refused unless its files are the same.`);
  }

  /** Refuses what the names of the files already tell, before they are written. */
  checkNames(names: readonly string[]): void {
    const wanted = new Set(names);
    this.#checkKinds(names);
    this.#checkOwners(({ name }) => wanted.has(name) || isCompanion(name));
  }

  #checkFiles(files: readonly OwnedFile[]): void {
    const hashes = new Map(files.map(({ name, sha256 }) => [name, sha256]));
    this.#checkKinds([...hashes.keys(), ...this.place.names]);
    const inPlace = new Set(files.filter((file) => this.place.holds(file)).map(({ name }) => name));
    this.#checkUnchanged(this.place.names.filter((name) => !inPlace.has(name)));
    this.#checkOwners(({ name, sha256 }) => hashes.get(name) === sha256);
    for (const { name } of files)
      if (!inPlace.has(name) && this.place.stateOf(name) === 'foreign') this.#refuseForeign(name);
    const rows = rowsIn(this.place.intact);
    const held = `${shownPath(this.to)} holds ${plural(rows, 'row')}`;
    if (rows > 0 && this.style.format === 'model')
      this.#refuse(`${held}, which the model would replace`, 'Change "to"');
    else if (rows > 0 && rowsIn(files) === 0)
      this.#refuse(`${held}, and the new export is empty`, 'Look for the stage that dropped every row');
  }

  #tellShrinkage(before: readonly OwnedFile[], after: readonly OwnedFile[]): void {
    const [rowsBefore, rowsAfter] = [before, after].map(rowsIn);
    const [sizeBefore, sizeAfter] = [before, after].map((files) => sum(files, ({ size }) => size));
    const sizes = `${formatBytes(sizeBefore)} to ${formatBytes(sizeAfter)}`;
    const subject = `${shownPath(this.to)} shrinks by`;
    if (rowsAfter < rowsBefore) {
      const rows = `${formatCount(rowsBefore)} to ${formatCount(rowsAfter)}`;
      this.run.note(`${subject} ${plural(rowsBefore - rowsAfter, 'row')}, from ${rows} (${sizes})`);
    } else if (sizeAfter < sizeBefore) {
      this.run.note(
        `${subject} ${formatBytes(sizeBefore - sizeAfter)}, from ${sizes}, with ${plural(rowsAfter, 'row')}`,
      );
    }
  }

  /** Puts the drafts of `files` in place of the earlier export, or refuses to. */
  async replaceBy(files: readonly OwnedFile[]): Promise<void> {
    const names = new Set(files.map(({ name }) => name));
    const isOwnName = (name: string): boolean =>
      this.style.isOneFile ? names.has(name) : PART_NAME.test(name) || [CARD_NAME, ...MODEL_FILES].includes(name);
    if (this.place instanceof BucketDestination) await this.place.examine(files);
    try {
      this.#checkFiles(files);
    } catch (error) {
      await this.place.removeDrafts(isOwnName);
      throw error;
    }
    const before = this.place.intact;
    const stale = this.place.names.filter((name) => !names.has(name) && this.place.stateOf(name) !== 'absent');
    // Pipelines that give the same files share them, so that neither can later erase what the other relies on.
    const isAdopted = stale.length === 0 && files.every((file) => this.place.holds(file));
    const sharers = isAdopted && !this.run.overwrites ? this.#others : [];
    const owners = [...sharers, this.#self].sort((first, second) =>
      first.path + first.sha256 < second.path + second.sha256 ? -1 : 1,
    );
    await this.place.commit(files, stale, owners);
    await this.place.removeDrafts(isOwnName);
    if (this.style.format !== 'model') this.#tellShrinkage(before, files);
  }
}
