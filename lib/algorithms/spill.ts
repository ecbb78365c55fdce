import { appendFileSync, closeSync, existsSync, mkdirSync, openSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Sorts records of a fixed size into partitions, through the disk if they do not fit in a buffer of a fixed size. */

const BUFFER_BYTES = 16_000_000;
const LEAST_BUFFERED_RECORDS = 16;

export class Spill {
  readonly #buffer: Buffer;
  /** Each partition has this many bytes of the buffer. */
  readonly #room: number;
  readonly #filled: Int32Array;
  #folder?: string;

  /** `newFolder` is called at the first write, so a small input never touches the disk. */
  constructor(
    readonly partitions: number,
    private readonly recordBytes: number,
    private readonly newFolder: () => string,
    bufferBytes = BUFFER_BYTES,
  ) {
    this.#room = recordBytes * Math.max(LEAST_BUFFERED_RECORDS, Math.floor(bufferBytes / partitions / recordBytes));
    this.#buffer = Buffer.allocUnsafe(this.#room * partitions);
    this.#filled = new Int32Array(partitions);
  }

  /** Records with equal hashes, of 32 bits, go to one partition. */
  add(hash: number, record: Uint8Array): void {
    const partition = (hash >>> 0) % this.partitions;
    if (this.#filled[partition] === this.#room) this.#flush(partition);
    this.#buffer.set(record, partition * this.#room + this.#filled[partition]);
    this.#filled[partition] += this.recordBytes;
  }

  #buffered(partition: number): Buffer {
    return this.#buffer.subarray(partition * this.#room, partition * this.#room + this.#filled[partition]);
  }

  #flush(partition: number): void {
    this.#folder ??= this.newFolder();
    mkdirSync(this.#folder, { recursive: true });
    appendFileSync(join(this.#folder, String(partition)), this.#buffered(partition));
    this.#filled[partition] = 0;
  }

  *#chunks(partition: number): Generator<Buffer> {
    const path = this.#folder && join(this.#folder, String(partition));
    if (path && existsSync(path)) {
      const [file, chunk] = [openSync(path, 'r'), Buffer.allocUnsafe(this.#room)];
      try {
        for (let read = readSync(file, chunk); read > 0; read = readSync(file, chunk)) yield chunk.subarray(0, read);
      } finally {
        closeSync(file);
      }
      rmSync(path);
    }
    yield this.#buffered(partition);
  }

  /** A partition's records, in the order they came. It can be read once, and each record is valid until the next. */
  *take(partition: number): Generator<Buffer> {
    for (const chunk of this.#chunks(partition))
      for (let start = 0; start < chunk.length; start += this.recordBytes)
        yield chunk.subarray(start, start + this.recordBytes);
  }

  [Symbol.dispose](): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true });
  }
}
