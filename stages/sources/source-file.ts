import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import type { RangedFile, RecordFile } from '../../lib/formats/records.js';
import type { Chunks } from '../../lib/io/byte-reader.js';
import { type ByteRange, readBytes } from '../../lib/io/bytes.js';
import { decompress } from '../../lib/io/decompress.js';
import { hashing } from '../../lib/io/hashing.js';
import { locationOf } from '../../lib/io/locations/index.js';
import { isRemote, isUrl } from '../../lib/messages/paths.js';

const opened = new WeakMap<Task, SourceFile>();

/** The file that a task reads, wherever it lies. */
export class SourceFile implements RecordFile {
  /** The SHA-256 of a remote file, once it has been read to its end. */
  #sha256?: string;
  /** The download that a reader is taking its bytes from. */
  #download?: AsyncGenerator<Uint8Array>;
  /** A file that holds the part of that download which the reader had not yet taken. */
  #rest?: Promise<string>;
  /** A whole copy on the disk. */
  #copy?: Promise<string>;
  #needsHash = false;

  private constructor(
    private readonly source: Source,
    private readonly task: Task,
  ) {}

  static of(source: Source, task: Task): SourceFile {
    if (opened.get(task)?.source !== source) opened.set(task, new SourceFile(source, task));
    return opened.get(task) as SourceFile;
  }

  /** Its bytes as they are stored, with the task's progress kept up. */
  async *bytes(range?: ByteRange): Chunks {
    const total = range ? range.end - range.start : this.source.size;
    let done = 0;
    for await (const chunk of range || !isRemote(this.source.location) ? this.#read(range) : this.#streamed()) {
      yield chunk;
      done += chunk.length;
      if (total) this.task.progress(done, total);
    }
  }

  /** A part of it, for a look that is no progress. */
  range(range: ByteRange): Chunks {
    return this.#read(range);
  }

  /** Its unpacked bytes. A range must hold whole members, frames or streams. */
  content(range?: ByteRange): Chunks {
    return decompress(this.bytes(range), range?.start);
  }

  async path(): Promise<string> {
    if (!isRemote(this.source.location)) return this.source.location;
    this.#copy ??= this.#save(this.#hashed(), 'download');
    return this.#copy;
  }

  async ranged(): Promise<RangedFile | undefined> {
    const { size, version } = (await this.#extent()) ?? {};
    if (size === undefined || version === undefined) return undefined;
    const read = async (range: ByteRange): Promise<Uint8Array> => {
      const isCopied = this.#needsHash || this.#copy !== undefined;
      return buffer(isCopied ? readBytes(await this.path(), { range }) : this.#read(range, version));
    };
    return { size, read };
  }

  willNumber(): void {
    this.#needsHash = this.#isKnownByVersion;
  }

  /**
   * What generated ids are made from. A listed file has the ids of a local copy, so it must first be read to its end.
   * The reader then goes on from the disk, and no byte is downloaded twice.
   */
  async hashForIds(): Promise<string> {
    if (!this.#isKnownByVersion) return this.source.identity;
    if (!this.#sha256 && this.#download) {
      this.#rest ??= this.#save(this.#download, 'rest');
      await this.#rest;
    }
    if (!this.#sha256) await this.path();
    return this.#sha256 as string;
  }

  get #isKnownByVersion(): boolean {
    return this.source.listedVersion !== undefined && !this.source.expectedSha256;
  }

  /** Nothing for a file that must be read whole: a local one, a URL whose hash is to be checked, or one without ranges. */
  async #extent(): Promise<{ size?: number; version?: string } | undefined> {
    const { location, size, listedVersion, expectedSha256, secret } = this.source;
    const { signal } = this.task;
    if (listedVersion !== undefined) return { size, version: listedVersion };
    if (!isRemote(location) || expectedSha256) return undefined;
    if (!isUrl(location)) return (await locationOf(location)).stat(location, { signal });
    const { probe } = await import('../../lib/io/locations/http.js');
    const found = await probe(secret?.url ?? location, { headers: secret?.headers, signal });
    return found.hasRanges ? found : undefined;
  }

  #read(range?: ByteRange, version = this.source.listedVersion): Chunks {
    const { location, secret, size, expectedSha256: sha256 } = this.source;
    return readBytes(secret?.url ?? location, {
      range,
      version,
      size,
      sha256,
      headers: secret?.headers,
      signal: this.task.signal,
    });
  }

  #hashed(): AsyncGenerator<Uint8Array> {
    return hashing(this.#read(), (sha256, size) => {
      this.#sha256 = sha256;
      this.task.downloaded({ sha256, size });
    });
  }

  async *#streamed(): Chunks {
    const download = this.#hashed();
    this.#download = download;
    this.#rest = undefined;
    try {
      while (!this.#rest) {
        const { done, value } = await download.next();
        if (done) return;
        yield value;
      }
      yield* readBytes(await this.#rest);
    } finally {
      if (this.#download === download) this.#download = undefined;
      if (!this.#rest) await download.return(undefined);
    }
  }

  async #save(chunks: Chunks, name: string): Promise<string> {
    const path = join(this.task.workFolder(), name);
    await pipeline(chunks, createWriteStream(path));
    return path;
  }
}
