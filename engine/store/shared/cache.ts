import { rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import PQueue from 'p-queue';
import { allEnded, memoised } from '../../../lib/algorithms/collections.js';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import type { Chunks } from '../../../lib/io/byte-reader.js';
import { hashing } from '../../../lib/io/hashing.js';
import { parseIfWhole } from '../../../lib/io/optional-files.js';
import { putDocument, readDocument, readIndex, writeIndex } from '../documents.js';
import type { Manifest } from '../manifest.js';
import { keptOutputsOf, type TaskRecord } from '../record.js';
import type { Store, Stored } from '../store.js';
import { isManifest, isRecord, LIST_FORMS, type ListName } from './forms.js';
import { documentName, idIn, keyedValue, objectName } from './layout.js';
import { Publisher } from './publisher.js';
import type { Remote } from './remote.js';

const DOWNLOADS_AT_ONCE = 8;

/** Reads from a shared cache into the store. Nothing is used before its hash or its form has been checked. */
export class SharedCache {
  readonly #downloads = new PQueue({ concurrency: DOWNLOADS_AT_ONCE });
  readonly #underWay = new Map<string, Promise<void>>();
  /** The version of each object that was found damaged and could not be removed, as in a read-only cache. */
  readonly #damaged: Record<string, string>;
  readonly #damagedKey: string;

  constructor(
    private readonly store: Store,
    readonly remote: Remote,
    private readonly warn: (message: string) => void,
  ) {
    this.#damagedKey = sha256(`damaged in ${remote.address}`);
    this.#damaged = readIndex(store, this.#damagedKey) ?? {};
  }

  publisher(onError: (stage: string, error: unknown) => void): Publisher {
    return new Publisher(this.store, this, onError);
  }

  /** Finds out which of the objects the cache has. `holds` then tells. */
  lookUp(items: Iterable<Stored>): Promise<void> {
    return this.remote.lookUp(Array.from(items, (item) => objectName(this.store, item)));
  }

  holds(item: Stored): boolean {
    const name = objectName(this.store, item);
    const seen = this.remote.seen(name);
    return seen !== undefined && this.store.fits(item, seen.size) && this.#damaged[name] !== seen.version;
  }

  /** Puts an object in the store, if the cache holds it and it is whole. */
  download(item: Stored): Promise<void> {
    const name = objectName(this.store, item);
    return memoised(this.#underWay, name, () =>
      this.#downloads.add(() => this.#download(item, name)).finally(() => this.#underWay.delete(name)),
    );
  }

  async #download(item: Stored, name: string): Promise<void> {
    if (!this.holds(item)) return;
    const temporary = this.store.temporaryPath();
    try {
      if (await this.readChecked(name, (chunks) => writeFile(temporary, chunks))) this.store.moveIn(temporary, item);
    } finally {
      rmSync(temporary, { force: true });
    }
  }

  /** Gives `take` the bytes of an object that has been looked up. Returns whether they match its hash. */
  async readChecked(name: string, take: (chunks: Chunks) => Promise<void>): Promise<boolean> {
    const seen = this.remote.seen(name);
    if (!seen) return false;
    const found = await this.remote.read(name, seen.size, async (chunks) => {
      let actual = '';
      await take(
        hashing(chunks, (digest) => {
          actual = digest;
        }),
      );
      return actual;
    });
    if (found === idIn(name)) return true;
    this.remote.forget(name);
    if (found === undefined) return false;
    this.#warnOfDamage(name);
    // Once it is gone, any machine that has the object publishes it again.
    if (await this.remote.remove(name)) return false;
    this.#damaged[name] = seen.version;
    writeIndex(this.store, this.#damagedKey, this.#damaged);
    return false;
  }

  #warnOfDamage(name: string): void {
    this.warn(`${this.remote.addressOf(name)} in the shared cache is damaged, so it is not used`);
  }

  async #readKeyed<Value>(name: string, isSound: (value: unknown) => value is Value): Promise<Value | undefined> {
    const text = await this.remote.readText(name);
    if (text === undefined) return undefined;
    const value = keyedValue(idIn(name), text);
    if (isSound(value)) return value;
    this.remote.forget(name);
    this.#warnOfDamage(name);
    return undefined;
  }

  readRecord(key: string): Promise<TaskRecord | undefined> {
    return this.#readKeyed(documentName('tasks', key), isRecord);
  }

  readManifest(stageKey: string): Promise<Manifest | undefined> {
    return this.#readKeyed(documentName('stages', stageKey), isManifest);
  }

  /** One piece of a manifest's list. */
  async readPiece(list: ListName, id: string): Promise<unknown[] | undefined> {
    const name = documentName('lists', id);
    const text = await this.remote.readText(name);
    if (text === undefined) return undefined;
    const piece = sha256(text) === id && parseIfWhole(text);
    if (LIST_FORMS[list].safeParse(piece).success) return piece as unknown[];
    this.#warnOfDamage(name);
    await this.remote.remove(name);
    return undefined;
  }

  /** The manifest that was published under a stage's key. Its lists are put in the store, and its objects are not. */
  async manifestOf(stageKey: string): Promise<Manifest | undefined> {
    const manifest = await this.readManifest(stageKey);
    if (!manifest) return undefined;
    const bring = async (list: ListName, id: string): Promise<boolean> => {
      // A piece that is already here may have been checked as part of another kind of list.
      const known = readDocument(this.store, 'lists', id);
      if (known) return LIST_FORMS[list].safeParse(known).success;
      const piece = await this.readPiece(list, id);
      return piece !== undefined && putDocument(this.store, 'lists', piece) === id;
    };
    const lists = Object.keys(LIST_FORMS) as ListName[];
    const brought = await allEnded(lists.flatMap((list) => manifest[list].map((id) => bring(list, id))));
    return brought.every(Boolean) ? manifest : undefined;
  }

  /** Copies to the store the records of those of the tasks that it cannot serve, if the cache has all that they made. */
  async adoptRecords(keys: readonly string[], withShards: boolean): Promise<void> {
    const { store, remote } = this;
    const usable = async (records: readonly (TaskRecord | undefined)[]): Promise<boolean[]> => {
      const outputs = records.map((record) => record && keptOutputsOf(record, withShards));
      await store.lookUp(outputs.flatMap((items) => items ?? []));
      return outputs.map((items) => items?.every((item) => store.isAvailable(item)) ?? false);
    };
    const isDone = await usable(keys.map((key) => store.readRecord(key)));
    const wanted = keys.filter((_, at) => !isDone[at]);
    await remote.lookUp(wanted.map((key) => documentName('tasks', key)));
    const published = wanted.filter((key) => remote.seen(documentName('tasks', key)));
    const records = await allEnded(published.map((key) => this.readRecord(key)));
    for (const [at, isUsable] of (await usable(records)).entries())
      if (isUsable) store.writeJson(store.recordPath(published[at]), records[at]);
  }
}
