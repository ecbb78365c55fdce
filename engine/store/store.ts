import { randomUUID } from 'node:crypto';
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { allEnded } from '../../lib/algorithms/collections.js';
import { sha256, sha256OfFile } from '../../lib/algorithms/hashing.js';
import { publish, syncInBackground, syncToDisk, writeAtomically, writeParts } from '../../lib/io/atomic.js';
import { parseIfWhole, readIfPresent } from '../../lib/io/optional-files.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { errorCode } from '../../lib/messages/system-errors.js';
import type { FileRef, Shard } from '../task/values.js';
import { checkVacant, removeOwnFolder, repairAdvice } from './ownership/in-store.js';
import type { StoredFile, TaskRecord } from './record.js';
import type { SharedCache } from './shared/cache.js';

/** The version of the layout and of the records. */
export const STORE_FORMAT = 2;

/** Objects are shared with stages' folders through hard links, so an edit there must not reach them. */
const READ_ONLY = 0o444;

const OBJECT_NAME = /^[\da-f]{64}(?:\.parquet|\.arrow)?$/;

export type Stored = StoredFile & Partial<Shard>;

/** A stored object is gone or is not what its name says. The scheduler makes it again. */
export class LostObject extends DataError {
  constructor(readonly path: string) {
    super(`${shownPath(path)} is missing or damaged. The next run makes it again.`);
  }
}

/** An artifacts folder: objects named by their SHA-256, a record for each finished task, and a manifest for each finished stage. */
export class Store {
  /** Where the command looks for what the store lacks. A worker never has one: its inputs are fetched for it. */
  shared?: SharedCache;
  #exists = false;
  #isReadOnly?: boolean;
  /** The manifests and lists that this command has written, or checked against their hashes. */
  readonly wholeDocuments = new Set<string>();
  /** What would have been written, if the store is read-only. It lasts as long as the command. */
  readonly #unwritten = new Map<string, string>();

  /** `runId` names the run on whose behalf temporary files are written. */
  constructor(
    readonly root: string,
    readonly runId: string,
  ) {}

  get #marker(): string {
    return join(this.root, 'store.json');
  }

  /** Returns undefined if there is no store yet. Refuses a folder that is something else, or that a later release wrote. */
  format(): number | undefined {
    if (!existsSync(this.#marker)) checkVacant(this.root);
    const text = readIfPresent(this.#marker);
    if (text === undefined) return undefined;
    const format = parseIfWhole<{ format?: number } | null>(text)?.format;
    if (typeof format !== 'number' || !Number.isInteger(format) || format < 1)
      throw new UsageError(
        `${shownPath(this.#marker)} is damaged, or is not affinage's: it gives no format. ${repairAdvice(this.root) ?? ''}`.trim(),
      );
    if (format <= STORE_FORMAT) return format;
    throw new UsageError(
      `${shownPath(this.root)} has format ${format}, and this affinage reads up to ${STORE_FORMAT}. Upgrade it.`,
    );
  }

  /** Marks the folder as a store of today's format. The draft is hidden, so that the folder still counts as empty. */
  markFormat(): void {
    const draft = join(this.root, `.store.json.${this.runId}`);
    mkdirSync(this.root, { recursive: true });
    writeAtomically(this.#marker, `${JSON.stringify({ format: STORE_FORMAT })}\n`, { flush: true }, draft);
  }

  get isReadOnly(): boolean {
    try {
      if (this.#isReadOnly === undefined) accessSync(this.root, constants.W_OK);
      this.#isReadOnly ??= false;
    } catch (error) {
      this.#isReadOnly = errorCode(error) !== 'ENOENT';
    }
    return this.#isReadOnly;
  }

  create(): void {
    if (!this.#exists && this.format() === undefined) this.markFormat();
    this.#exists = true;
  }

  get #temporaryFolder(): string {
    return join(this.root, 'tmp', this.runId);
  }

  removeTemporaries(): void {
    if (!this.isReadOnly) removeOwnFolder(this.#temporaryFolder, 'tmp');
  }

  temporaryPath(): string {
    this.create();
    mkdirSync(this.#temporaryFolder, { recursive: true });
    return join(this.#temporaryFolder, randomUUID());
  }

  workPath(key: string): string {
    return join(this.root, 'work', key);
  }

  recordPath(key: string): string {
    return `${this.root}/tasks/${key.slice(0, 2)}/${key}.json`;
  }

  /** The hash of the object that holds the item. */
  objectOf({ sha256, within }: Stored): string {
    return within?.sha256 ?? sha256;
  }

  objectPath(item: Stored): string {
    const name = `${this.objectOf(item)}${item.format ? `.${item.format}` : ''}`;
    // A record from a shared cache may name an object anywhere in its summary.
    if (!OBJECT_NAME.test(name))
      throw new DataError(`a record names an object ${JSON.stringify(name)}, which is no hash`);
    return `${this.root}/objects/${name.slice(0, 2)}/${name}`;
  }

  /** What a manifest calls a shard. */
  idOf(shard: Shard): string {
    return shard.sha256;
  }

  shardOf(id: string, size: number, rows: number, bytes: number, folder?: string): Shard {
    const shard = { format: 'parquet', sha256: id, size, rows, bytes } as const;
    return folder ? { ...shard, folder } : shard;
  }

  /** Whether it belongs in the store, and is not a user's file. */
  holds(file: FileRef | Shard): boolean {
    return !('path' in file) || file.path === this.objectPath(file);
  }

  locate({ sha256, size }: StoredFile, name: string): FileRef {
    return { sha256, size, name, path: this.objectPath({ sha256, size }) };
  }

  /** A quick look that notices a deleted or truncated object. Reading one checks its hash. */
  has(item: Stored): boolean {
    return this.fits(item, statSync(this.objectPath(item), { throwIfNoEntry: false })?.size ?? -1);
  }

  /** Whether an object of that size can hold the item. */
  fits({ size, within }: Stored, objectSize: number): boolean {
    return within ? objectSize >= within.offset + size : objectSize === size;
  }

  /** Asks the shared cache about those of the objects that are not here, so that `isAvailable` can tell. */
  async lookUp(items: Iterable<Stored>): Promise<void> {
    await this.shared?.lookUp([...items].filter((item) => !this.has(item)));
  }

  /** Whether it is here, or is known to be in the shared cache. */
  isAvailable(item: Stored): boolean {
    return this.shared?.holds(item) || this.has(item);
  }

  /** Downloads from the shared cache those of the objects that are not here. Returns whether all of them now are. */
  async fetch(items: readonly Stored[]): Promise<boolean> {
    const { shared } = this;
    const absent = items.filter((item) => !this.has(item));
    if (!shared || absent.length === 0) return absent.length === 0;
    await shared.lookUp(absent);
    await allEnded(absent.map((item) => shared.download(item)));
    return absent.every((item) => this.has(item));
  }

  readRecord(key: string): TaskRecord | undefined {
    const path = this.recordPath(key);
    const record = existsSync(path) ? parseIfWhole<TaskRecord | null>(readIfPresent(path)) : undefined;
    return Array.isArray(record?.shards) ? record : undefined;
  }

  /** Not synced: a torn record reads as absent, and the objects that it names were synced before it. */
  writeJson(path: string, value: unknown): void {
    this.writeText(path, `${JSON.stringify(value)}\n`);
  }

  readText(path: string): string | undefined {
    return this.#unwritten.get(path) ?? readIfPresent(path);
  }

  writeText(path: string, text: string, options: { flush?: boolean } = {}): void {
    if (this.isReadOnly) {
      this.#unwritten.set(path, text);
      return;
    }
    writeAtomically(path, text, options, this.temporaryPath());
  }

  #keepIfPresent(item: Stored, parts: readonly Uint8Array[]): boolean {
    const path = this.objectPath(item);
    const isPresent = this.has(item) && readFileSync(path).equals(Buffer.concat(parts));
    // A fresh time tells `gc` that a running job wants it.
    if (isPresent) utimesSync(path, new Date(), new Date());
    return isPresent;
  }

  putBytes(item: Stored, parts: readonly Uint8Array[]): void {
    if (this.#keepIfPresent(item, parts)) return;
    const temporary = this.temporaryPath();
    writeParts(temporary, parts, READ_ONLY);
    // A shuffle's files seldom outlive the run. One that a power cut tears fails its hash, and is made again.
    if (item.format !== 'arrow') syncToDisk(temporary);
    publish(temporary, this.objectPath(item));
  }

  /** Like `putBytes`, but the caller can go on while the bytes reach the disk. */
  async putInBackground(item: Stored, parts: readonly Uint8Array[]): Promise<void> {
    if (this.#keepIfPresent(item, parts)) return;
    const temporary = this.temporaryPath();
    writeParts(temporary, parts, READ_ONLY);
    await syncInBackground(temporary);
    publish(temporary, this.objectPath(item));
  }

  /** Moves a finished temporary file into the store. */
  putFile(temporary: string): StoredFile {
    const stored = { sha256: sha256OfFile(temporary), size: statSync(temporary).size };
    this.moveIn(temporary, stored);
    return stored;
  }

  /** The same for a file whose hash has been checked. */
  moveIn(temporary: string, item: Stored): void {
    syncToDisk(temporary);
    chmodSync(temporary, READ_ONLY);
    publish(temporary, this.objectPath(item));
  }

  readShard(shard: Shard): Uint8Array {
    const path = this.objectPath(shard);
    const bytes = Buffer.allocUnsafeSlow(shard.size);
    try {
      const file = openSync(path, 'r');
      readSync(file, bytes, 0, shard.size, shard.within?.offset ?? 0);
      closeSync(file);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') throw error;
      throw new LostObject(path);
    }
    if (sha256(bytes) !== shard.sha256) this.#discard(path);
    return bytes;
  }

  checkFile(file: FileRef): void {
    if (!this.has(file) || sha256OfFile(file.path) !== file.sha256) this.#discard(file.path);
  }

  #discard(path: string): never {
    rmSync(path, { force: true });
    throw new LostObject(path);
  }
}
