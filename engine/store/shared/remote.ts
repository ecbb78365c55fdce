import { setMaxListeners } from 'node:events';
import { dirname } from 'node:path';
import PQueue from 'p-queue';
import { groupBy } from '../../../lib/algorithms/collections.js';
import type { Chunks } from '../../../lib/io/byte-reader.js';
import { below, type Entry, type Location, LocationError, readWhole } from '../../../lib/io/locations/index.js';
import { CACHE_FOLDER } from './layout.js';

const REQUESTS_AT_ONCE = 64;
/** Up to this many names in one folder are asked about one by one. For more, the folder is listed. */
const FEW_NAMES = 2;
/** A listing is given up once it has passed this many files for each name wanted, since asking for each is then faster. */
const FILES_PER_NAME = 200;
const MOST_DOCUMENT_BYTES = 64_000_000;

type SeenFile = Omit<Entry, 'address'>;

export interface RemoteOptions {
  readonly isReadOnly: boolean;
  readonly warn: (message: string) => void;
}

/**
 * The files of a shared cache. A command can do without them, so trouble is told once and is no error: from then on the
 * cache seems empty, or takes nothing.
 */
export class Remote {
  readonly folder: string;
  isWritable: boolean;
  /** The files that this command has seen there, by name. */
  readonly #seen = new Map<string, SeenFile>();
  readonly #requests = new PQueue({ concurrency: REQUESTS_AT_ONCE });
  readonly #closing = new AbortController();

  constructor(
    readonly address: string,
    readonly location: Location,
    private readonly options: RemoteOptions,
  ) {
    this.folder = below(address, CACHE_FOLDER);
    this.isWritable = !options.isReadOnly;
    setMaxListeners(0, this.#closing.signal);
  }

  get isOpen(): boolean {
    return !this.#closing.signal.aborted;
  }

  /** Ends every request. */
  close(): void {
    this.isWritable = false;
    this.#closing.abort();
  }

  addressOf(name: string): string {
    return below(this.folder, name);
  }

  /** What the last look at a file showed. */
  seen(name: string): SeenFile | undefined {
    return this.isOpen ? this.#seen.get(name) : undefined;
  }

  forget(name: string): void {
    this.#seen.delete(name);
  }

  /** Returns undefined if the file is missing or has just been replaced, or if the cache cannot be read. */
  async #reading<Answer>(request: (signal: AbortSignal) => Promise<Answer>): Promise<Answer | undefined> {
    try {
      return this.isOpen ? await request(this.#closing.signal) : undefined;
    } catch (error) {
      if (!this.isOpen) return undefined;
      if (!(error instanceof LocationError)) throw error;
      if (error.trouble === 'missing' || error.trouble === 'changed') return undefined;
      this.options.warn(`going on without the shared cache ${this.address}, which cannot be read: ${error.message}`);
      this.close();
      return undefined;
    }
  }

  #ask<Answer>(request: (signal: AbortSignal) => Promise<Answer>): Promise<Answer | undefined> {
    return this.#requests.add(() => this.#reading(request));
  }

  /** Finds out which of the files are there. `seen` then tells. */
  async lookUp(names: Iterable<string>): Promise<void> {
    const unseen = [...new Set(names)].filter((name) => !this.#seen.has(name));
    const inFolder = async ([folder, wanted]: [string, string[]]): Promise<void> => {
      if (wanted.length > FEW_NAMES && (await this.#ask((signal) => this.#list(folder, wanted, signal)))) return;
      await Promise.all(wanted.map((name) => this.#seen.has(name) || this.#ask((signal) => this.#stat(name, signal))));
    };
    if (this.isOpen) await Promise.all(Array.from(groupBy(unseen, dirname), inFolder));
  }

  async #stat(name: string, signal: AbortSignal): Promise<void> {
    const entry = await this.location.stat(this.addressOf(name), { signal });
    if (entry) this.#seen.set(name, entry);
  }

  /** Returns whether it saw the whole folder. */
  async #list(folder: string, names: readonly string[], signal: AbortSignal): Promise<boolean> {
    const wanted = new Set(names);
    let filesLeft = FILES_PER_NAME * names.length;
    for await (const { name, size, version, modifiedAt } of this.location.list(this.addressOf(folder), { signal })) {
      if (wanted.has(`${folder}/${name}`)) this.#seen.set(`${folder}/${name}`, { size, version, modifiedAt });
      if (--filesLeft === 0) return false;
    }
    return true;
  }

  async readText(name: string): Promise<string | undefined> {
    const range = { start: 0, end: MOST_DOCUMENT_BYTES };
    return (await this.#ask((signal) => readWhole(this.location, this.addressOf(name), { range, signal })))?.toString();
  }

  /** Gives `take` the first `size` bytes of a file. */
  read<Taken>(name: string, size: number, take: (chunks: Chunks) => Promise<Taken>): Promise<Taken | undefined> {
    const range = { start: 0, end: size };
    return this.#reading((signal) => take(this.location.read(this.addressOf(name), { range, signal })));
  }

  /** Returns whether the file was written. */
  async write(name: string, content: Uint8Array | Chunks, size: number): Promise<boolean> {
    return this.#changing(async (signal) => {
      const version = await this.location.write(this.addressOf(name), content, { size, signal });
      this.#seen.set(name, { size, version, modifiedAt: Date.now() });
    });
  }

  writeText(name: string, text: string): Promise<boolean> {
    const bytes = Buffer.from(text);
    return this.#requests.add(() => this.write(name, bytes, bytes.length));
  }

  remove(name: string): Promise<boolean> {
    this.forget(name);
    return this.#changing((signal) => this.location.remove([this.addressOf(name)], { signal }));
  }

  async #changing(request: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
    if (!this.isWritable) return false;
    try {
      await request(this.#closing.signal);
      return true;
    } catch (error) {
      if (!this.isWritable) return false;
      if (!(error instanceof LocationError)) throw error;
      this.isWritable = false;
      this.options.warn(`publishing no more to the shared cache ${this.address}: ${error.message}`);
      return false;
    }
  }
}
