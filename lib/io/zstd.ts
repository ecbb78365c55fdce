import { ZSTDDecoder } from 'zstddec/stream';
import type { ByteReader } from './byte-reader.js';
import { corrupt, truncated } from './damage.js';

const INPUT_BYTES = 2 ** 17;

/** Unpacks every frame with libzstd, which checks their checksums. */
export async function* unzstd(reader: ByteReader): AsyncGenerator<Uint8Array> {
  const decoder = new ZSTDDecoder();
  await decoder.init();

  // The decoder cannot wait for input, but takes at most one block in a step, so one is always made ready.
  function* input(): Generator<Uint8Array> {
    while (reader.bytes.length > 0) yield reader.take(INPUT_BYTES);
  }
  const output = decoder.decodeStreaming(input());
  const step = (): IteratorResult<Uint8Array> => {
    try {
      return output.next();
    } catch {
      throw truncated('zstd', reader.position);
    }
  };

  for (;;) {
    await reader.fill(INPUT_BYTES);
    const before = reader.position;
    const { done, value } = step();
    if (done) return;
    // The package passes on none of libzstd's errors: they show as a step that neither reads nor writes.
    if (value.length === 0 && reader.position === before) {
      throw corrupt('zstd', before, 'a bad block or checksum, or a window above 128 MB');
    }
    yield value;
  }
}
