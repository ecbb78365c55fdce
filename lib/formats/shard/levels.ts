import { NumberBuilder } from '../../arrow/builders.js';
import { LENGTH_BYTES } from './layout.js';

/** A page's levels, in the runs of Parquet's hybrid encoding: a varint of twice the count, then the level in a byte. */

export class LevelWriter {
  readonly #bytes = new NumberBuilder(Uint8Array);
  #level = 0;
  #count = 0;

  add(level: number, count: number): void {
    if (count === 0) return;
    if (level !== this.#level) this.#endRun();
    this.#level = level;
    this.#count += count;
  }

  #endRun(): void {
    if (this.#count === 0) return;
    let header = 2 * this.#count;
    for (; header >= 0x80; header >>>= 7) this.#bytes.push((header & 0x7f) | 0x80);
    this.#bytes.push(header);
    this.#bytes.push(this.#level);
    this.#count = 0;
  }

  /** Appends the runs after their length in bytes. */
  appendTo(page: NumberBuilder<Uint8Array>): void {
    this.#endRun();
    page.append(new Uint8Array(Uint32Array.of(this.#bytes.length).buffer));
    page.append(this.#bytes.toArray());
  }
}

export class LevelReader {
  /** Where the levels end in the page. */
  readonly end: number;
  level = 0;
  /** How many of `level` are left. */
  #count = 0;
  #at: number;

  constructor(
    private readonly page: Buffer,
    start: number,
  ) {
    this.#at = start + LENGTH_BYTES;
    this.end = this.#at + page.readUInt32LE(start);
  }

  /** Takes up to `most` equal levels, and gives how many. `level` is then theirs. */
  take(most: number): number {
    if (this.#count === 0) this.#beginRun();
    const taken = Math.min(most, this.#count);
    this.#count -= taken;
    return taken;
  }

  #beginRun(): void {
    let header = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = this.page.readUInt8(this.#at++);
      header |= (byte & 0x7f) << shift;
    }
    this.#count = header >>> 1;
    this.level = this.page[this.#at++];
  }
}
