import { ZSTDDecoder } from 'zstddec/stream';
import type { ByteReader } from './byte-reader.js';
import { corrupt, truncated } from './damage.js';

/** libzstd, from zstddec's WebAssembly build. That package's own loop cannot wait for input, and spins on an error. */

interface Libzstd {
  readonly memory: { readonly buffer: ArrayBuffer };
  malloc(bytes: number): number;
  free(pointer: number): void;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** 0 at the end of a frame, above 0 within one, or an error's code negated. */
  ZSTD_decompressStream(context: number, output: number, input: number): number;
}

const BLOCK_BYTES = 2 ** 17;
/** A `ZSTD_inBuffer`, then a `ZSTD_outBuffer`: each is a pointer, a size and a position, of 32 bits. */
const CURSOR_WORDS = 6;
const CURSOR_BYTES = 4 * CURSOR_WORDS;
const INPUT_POSITION = 2;
const OUTPUT_POSITION = 5;
const CAUSES: Record<number, string> = {
  10: 'no frame starts here',
  16: 'its window passes the limit of 128 MB: pack it without --long',
  22: 'a frame fails its checksum',
  32: 'it needs a dictionary',
};

let libzstd: Libzstd;

class Loader extends ZSTDDecoder {
  override _init(loaded: { instance: { exports: unknown } }): void {
    libzstd = loaded.instance.exports as Libzstd;
    super._init(loaded as never);
  }
}

export async function* unzstd(reader: ByteReader): AsyncGenerator<Uint8Array> {
  await new Loader().init();
  const context = libzstd.ZSTD_createDCtx();
  const cursors = libzstd.malloc(CURSOR_BYTES + 2 * BLOCK_BYTES);
  const input = cursors + CURSOR_BYTES;
  const output = input + BLOCK_BYTES;
  // Views are made afresh, since memory that grows is replaced.
  const cursorWords = (): Uint32Array => new Uint32Array(libzstd.memory.buffer, cursors, CURSOR_WORDS);
  let status = 0;
  try {
    for await (const block of reader.blocks(BLOCK_BYTES)) {
      new Uint8Array(libzstd.memory.buffer).set(block, input);
      for (let read = 0, hasMore = true; hasMore; ) {
        cursorWords().set([input, block.length, read, output, BLOCK_BYTES, 0]);
        status = libzstd.ZSTD_decompressStream(context, cursors + CURSOR_BYTES / 2, cursors);
        if (status < 0) throw corrupt('zstd', reader.position - block.length + read, CAUSES[-status] ?? 'a bad block');
        read = cursorWords()[INPUT_POSITION];
        const written = cursorWords()[OUTPUT_POSITION];
        hasMore = read < block.length || (written === BLOCK_BYTES && status > 0);
        yield new Uint8Array(libzstd.memory.buffer, output, written).slice();
      }
    }
  } finally {
    libzstd.free(cursors);
    libzstd.ZSTD_freeDCtx(context);
  }
  if (status > 0) throw truncated('zstd', reader.position);
}
