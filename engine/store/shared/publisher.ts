import { createReadStream, rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import PQueue from 'p-queue';
import { allEnded, memoised } from '../../../lib/algorithms/collections.js';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { Pending } from '../../../lib/algorithms/pending.js';
import type { Chunks } from '../../../lib/io/byte-reader.js';
import { hashing } from '../../../lib/io/hashing.js';
import { errorCode } from '../../../lib/messages/system-errors.js';
import { documentPath, readList } from '../documents.js';
import { type Manifest, neededObjectsOf, objectsOf, piecesOf, type StoredManifest } from '../manifest.js';
import { keptOutputsOf, type TaskRecord } from '../record.js';
import { LostObject, type Store, type Stored } from '../store.js';
import type { SharedCache } from './cache.js';
import { documentName, keyedText, objectName } from './layout.js';
import type { Remote } from './remote.js';

const TASKS_AT_ONCE = 32;
const UPLOADS_AT_ONCE = 16;
/** A larger object is streamed, and fewer of those go at once, since each holds several parts in memory. */
const SMALL_OBJECT_BYTES = 4_000_000;
const LARGE_UPLOADS_AT_ONCE = 4;
/** A manifest that a run finds is written again after this long, so that its age is the time since it was last used. */
const RENEWAL_MS = 24 * 3600 * 1000;

/** Fails at the end if the file is not what its name says, so that a damaged object is never published. */
async function* checkedChunks(path: string, expected: string): Chunks {
  yield* hashing(createReadStream(path), (actual) => {
    if (actual !== expected) throw new LostObject(path);
  });
}

/**
 * Writes a run's results to a shared cache while the run goes on. Whatever names other files is written after them:
 * objects, then their task's record, and a stage's manifest last.
 */
export class Publisher {
  /** The objects that this run has sent, and their size. */
  readonly sent = { objects: 0, bytes: 0 };
  readonly #remote: Remote;
  readonly #tasks = new PQueue({ concurrency: TASKS_AT_ONCE });
  readonly #smallUploads = new PQueue({ concurrency: UPLOADS_AT_ONCE });
  readonly #largeUploads = new PQueue({ concurrency: LARGE_UPLOADS_AT_ONCE });
  readonly #uploading = new Map<string, Promise<boolean>>();
  readonly #pending = new Pending();

  constructor(
    private readonly store: Store,
    private readonly cache: SharedCache,
    private readonly onError: (stage: string, error: unknown) => void,
  ) {
    this.#remote = cache.remote;
  }

  get isBusy(): boolean {
    return !this.#pending.isEmpty;
  }

  finish(): Promise<void> {
    return this.#pending.finish();
  }

  #inBackground(stage: string, work: () => Promise<unknown>): Promise<void> {
    if (!this.#remote.isWritable) return Promise.resolve();
    return this.#pending.add(work(), (error) => this.onError(stage, error));
  }

  /** A task that has just run. Its record replaces any other, which was of no use or it would not have run. */
  publishTask(stage: string, key: string, withShards: boolean): Promise<void> {
    const publish = async (): Promise<void> => {
      const record = this.#remote.isWritable ? this.store.readRecord(key) : undefined;
      if (record && (await this.#putObjects(keptOutputsOf(record, withShards)))) await this.#putRecord(key, record);
    };
    return this.#inBackground(stage, () => this.#tasks.add(publish));
  }

  /** A finished stage, with whatever the cache lacks of it. `isNew` replaces a manifest that the cache has. */
  publishStage(stage: string, key: string, { id: _, ...manifest }: StoredManifest, isNew: boolean): Promise<void> {
    return this.#inBackground(stage, async () => {
      // The tasks that have run go first, so that none is sent twice.
      if (isNew) await this.#tasks.add(() => {});
      else if (await this.#renew(key, manifest)) return;
      for (const piece of manifest.tasks) await this.#putTasks([...readList<string>(this.store, [piece])], manifest);
      await this.#putObjects([...objectsOf(this.store, manifest)]);
      const isWhole = [...neededObjectsOf(this.store, manifest)].every((item) => this.cache.holds(item));
      if (isWhole && (await this.#putLists(manifest)))
        await this.#remote.writeText(documentName('stages', key), keyedText(key, manifest));
    });
  }

  /** Returns whether the cache has a whole result under the key. */
  async #renew(key: string, ours: Manifest): Promise<boolean> {
    const [remote, name] = [this.#remote, documentName('stages', key)];
    const theirs = await this.cache.manifestOf(key);
    if (!theirs) return false;
    const objects = [...neededObjectsOf(this.store, theirs.digest === ours.digest ? ours : theirs)];
    await Promise.all([this.cache.lookUp(objects), remote.lookUp([name])]);
    if (!objects.every((item) => this.cache.holds(item)) || !(await this.#putLists(theirs))) return false;
    if (Date.now() - (remote.seen(name)?.modifiedAt ?? 0) > RENEWAL_MS)
      await remote.writeText(name, keyedText(key, theirs));
    return true;
  }

  #putRecord(key: string, record: TaskRecord): Promise<boolean> {
    return this.#remote.writeText(documentName('tasks', key), keyedText(key, record));
  }

  /** With the shuffle files that their stage has kept, which make one more input shard cost one more task. */
  async #putTasks(keys: readonly string[], { isStored }: Manifest): Promise<void> {
    const { store, cache } = this;
    const finished = keys.flatMap((key) => {
      const record = store.readRecord(key);
      return record ? { key, record, outputs: keptOutputsOf(record, isStored) } : [];
    });
    await this.#remote.lookUp(finished.map(({ key }) => documentName('tasks', key)));
    const shuffleFiles = finished.flatMap(({ record }) => record.sent).filter((piece) => store.has(piece));
    await this.#putObjects([...finished.flatMap(({ outputs }) => outputs), ...shuffleFiles]);
    const lacking = finished.filter(
      ({ key, outputs }) =>
        !this.#remote.seen(documentName('tasks', key)) && outputs.every((item) => cache.holds(item)),
    );
    await allEnded(lacking.map(({ key, record }) => this.#putRecord(key, record)));
  }

  async #putLists(manifest: Manifest): Promise<boolean> {
    const [remote, pieces] = [this.#remote, piecesOf(manifest)];
    await remote.lookUp(pieces.map((id) => documentName('lists', id)));
    const put = async (id: string): Promise<boolean> => {
      const [name, text] = [
        documentName('lists', id),
        this.store.readText(documentPath(this.store, 'lists', id)) ?? '',
      ];
      return (
        sha256(text) === id && (remote.seen(name)?.size === Buffer.byteLength(text) || remote.writeText(name, text))
      );
    };
    return (await allEnded(pieces.map(put))).every(Boolean);
  }

  /** Returns whether the cache now has them all. */
  async #putObjects(items: readonly Stored[]): Promise<boolean> {
    await this.cache.lookUp(items);
    const put = (item: Stored): Promise<boolean> => {
      const name = objectName(this.store, item);
      const queue = item.size > SMALL_OBJECT_BYTES || item.within ? this.#largeUploads : this.#smallUploads;
      return memoised(this.#uploading, name, () =>
        queue.add(() => this.#upload(item, name)).finally(() => this.#uploading.delete(name)),
      );
    };
    return (await allEnded(items.filter((item) => !this.cache.holds(item)).map(put))).every(Boolean);
  }

  async #upload(item: Stored, name: string): Promise<boolean> {
    if (!this.#remote.isWritable) return false;
    const [path, hash] = [this.store.objectPath(item), this.store.objectOf(item)];
    try {
      const { size } = statSync(path);
      const bytes = size <= SMALL_OBJECT_BYTES ? await readFile(path) : undefined;
      if (bytes && sha256(bytes) !== hash) throw new LostObject(path);
      if (!(await this.#remote.write(name, bytes ?? checkedChunks(path, hash), size))) return false;
      this.sent.objects++;
      this.sent.bytes += size;
      return true;
    } catch (error) {
      // The next run finds it gone, and makes it again.
      if (error instanceof LostObject) rmSync(path, { force: true });
      else if (errorCode(error) !== 'ENOENT') throw error;
      return false;
    }
  }
}
