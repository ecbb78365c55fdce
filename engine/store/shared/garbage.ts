import { forEachInWaves } from '../../../lib/algorithms/collections.js';
import type { ListedEntry } from '../../../lib/io/locations/index.js';
import { DataError } from '../../../lib/messages/errors.js';
import type { ShardEntry } from '../manifest.js';
import { outputsOf } from '../record.js';
import type { Store } from '../store.js';
import type { SharedCache } from './cache.js';
import { LIST_FORMS, type ListName } from './forms.js';
import { AREAS, type Area, documentName, idIn, isOwnName, objectName } from './layout.js';

const READS_AT_ONCE = 64;

type CacheFile = Pick<ListedEntry, 'name' | 'size'>;

/** What stays at any age. */
export interface Wanted {
  /** The digests of results. */
  readonly results: ReadonlySet<string>;
  /** The keys of tasks. */
  readonly tasks: readonly string[];
}

/**
 * What a shared cache holds that no recent manifest or task names. Others may work meanwhile: what they publish is
 * recent, and a record whose object has gone is only a miss.
 */
export class SharedGarbage {
  readonly files = new Map<Area, CacheFile[]>(AREAS.map((area) => [area, []]));
  readonly #kept = new Set<string>();

  /** `since` is the time from which a file is recent. */
  constructor(
    private readonly store: Store,
    private readonly cache: SharedCache,
    private readonly since: number,
  ) {}

  /** Each area names only those that come after it. */
  async find({ results, tasks }: Wanted): Promise<void> {
    for (const key of tasks) this.#kept.add(documentName('tasks', key));
    if (results.size > 0) await this.#keepResults(results);
    for (const area of AREAS) {
      const kept = await this.#sort(area);
      if (area === 'stages') await forEachInWaves(kept, READS_AT_ONCE, (name) => this.#keepStage(idIn(name)));
      if (area === 'tasks') await forEachInWaves(kept, READS_AT_ONCE, (name) => this.#keepTask(idIn(name)));
    }
    if (!this.cache.remote.isOpen) throw new DataError('gc cannot tell what to keep, so nothing was removed');
  }

  async #keepResults(digests: ReadonlySet<string>): Promise<void> {
    const { location, folder } = this.cache.remote;
    const names: string[] = [];
    for await (const { name } of location.list(folder, { startingWith: 'stages/' }))
      if (isOwnName(name) && name.endsWith('.json')) names.push(name);
    await forEachInWaves(names, READS_AT_ONCE, async (name) => {
      if (digests.has((await this.cache.readManifest(idIn(name)))?.digest ?? '')) this.#kept.add(name);
    });
  }

  /** Returns the records of an area that stay. */
  async #sort(area: Area): Promise<string[]> {
    const { location, folder } = this.cache.remote;
    const records: string[] = [];
    for await (const { name, size, modifiedAt = Infinity } of location.list(folder, { startingWith: `${area}/` })) {
      if (!isOwnName(name)) continue;
      if (modifiedAt < this.since && !this.#kept.has(name)) this.files.get(area)?.push({ name, size });
      else if (name.endsWith('.json')) records.push(name);
    }
    return records;
  }

  async #keepStage(key: string): Promise<void> {
    const manifest = await this.cache.readManifest(key);
    if (!manifest) return;
    for (const file of Object.values(manifest.files)) this.#kept.add(objectName(this.store, file));
    for (const list of Object.keys(LIST_FORMS) as ListName[]) {
      for (const id of manifest[list]) {
        if (this.#kept.has(documentName('lists', id))) continue;
        this.#kept.add(documentName('lists', id));
        const piece = list === 'sources' ? [] : await this.cache.readPiece(list, id);
        for (const entry of piece ?? []) this.#kept.add(this.#nameOf(list, entry));
      }
    }
  }

  #nameOf(list: ListName, entry: unknown): string {
    if (list === 'tasks') return documentName('tasks', entry as string);
    const [id, size, rows, bytes] = entry as ShardEntry;
    return objectName(this.store, this.store.shardOf(id, size, rows, bytes));
  }

  async #keepTask(key: string): Promise<void> {
    const record = await this.cache.readRecord(key);
    for (const item of record ? outputsOf(record) : []) this.#kept.add(objectName(this.store, item));
  }

  /** What names other files goes first, so that a gc which is cut short leaves no record without its objects. */
  async remove(): Promise<void> {
    const { remote } = this.cache;
    for (const files of this.files.values())
      await remote.location.remove(files.map(({ name }) => remote.addressOf(name)));
  }
}
