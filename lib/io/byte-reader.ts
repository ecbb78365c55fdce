export type Chunks = AsyncIterable<Uint8Array>;

const NOTHING = Buffer.alloc(0);

/** A window on a stream of bytes, for parsers that look ahead. Views of it stay valid as it moves on. */
export class ByteReader {
  /** What has arrived and is not yet consumed. */
  bytes: Buffer = NOTHING;
  /** Free memory that directly follows `bytes`. */
  #spare = 0;
  readonly #chunks: AsyncIterator<Uint8Array>;

  constructor(
    chunks: Chunks,
    /** The offset of `bytes` in the stream. */
    public position = 0,
  ) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** Widens the window by one chunk. False at the end of the stream. */
  async more(): Promise<boolean> {
    const { done, value: chunk } = await this.#chunks.next();
    if (done) return false;
    const held = this.bytes.length;
    if (held === 0) {
      this.bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      this.#spare = 0;
      return true;
    }
    if (chunk.length > this.#spare) {
      // Doubling keeps a record that spans many chunks from being copied once for each.
      const grown = Buffer.allocUnsafeSlow(2 * held + chunk.length);
      grown.set(this.bytes);
      this.bytes = grown;
      this.#spare = grown.length - held;
    }
    this.bytes = Buffer.from(this.bytes.buffer, this.bytes.byteOffset, held + chunk.length);
    this.bytes.set(chunk, held);
    this.#spare -= chunk.length;
    return true;
  }

  /** Widens the window to at least `length` bytes. False if the stream ends first. */
  async fill(length: number): Promise<boolean> {
    while (this.bytes.length < length) if (!(await this.more())) return false;
    return true;
  }

  /** Consumes up to `length` bytes of the window. */
  take(length: number): Buffer {
    const taken = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(taken.length);
    this.position += taken.length;
    return taken;
  }

  /** Consumes all that comes before `marker`, holding little of it. False if the stream ends first. */
  async skipTo(marker: string): Promise<boolean> {
    do {
      const found = this.bytes.indexOf(marker);
      this.take(found >= 0 ? found : Math.max(0, this.bytes.length - marker.length));
      if (found >= 0) return true;
    } while (await this.more());
    this.take(this.bytes.length);
    return false;
  }

  /** The rest, cut evenly, so that what a decoder salvages of a damaged file does not depend on how it arrived. */
  async *blocks(length: number): AsyncGenerator<Buffer> {
    while ((await this.fill(length)) || this.bytes.length > 0) yield this.take(length);
  }

  /** Lets go of the file or connection behind the stream. */
  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

/** Runs a parser over a stream, and closes the stream however the parser ends. */
export async function* parseStream<Item>(
  chunks: Chunks,
  parse: (reader: ByteReader) => AsyncIterable<Item>,
  position = 0,
): AsyncGenerator<Item> {
  const reader = new ByteReader(chunks, position);
  try {
    yield* parse(reader);
  } finally {
    await reader.close();
  }
}
