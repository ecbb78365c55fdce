import { createHash, type Hash } from 'node:crypto';
import type { Chunks } from './byte-reader.js';

/** Passes a stream on. Only if it is read to its end does `onEnd` get its hash, in hexadecimal, and may then throw. */
export async function* hashing(
  chunks: Chunks,
  onEnd: (digest: string, size: number) => void,
  hash: Hash = createHash('sha256'),
): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
    yield chunk;
  }
  onEnd(hash.digest('hex'), size);
}

/** Reads a stream for its hash and size alone. */
export async function measure(chunks: Chunks): Promise<{ sha256: string; size: number }> {
  const measured = { sha256: '', size: 0 };
  for await (const _ of hashing(chunks, (sha256, size) => Object.assign(measured, { sha256, size })));
  return measured;
}
