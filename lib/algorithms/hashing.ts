import { createHash, hash } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1 << 20;
let chunk: Buffer | undefined;

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content as Buffer);
}

export function sha256OfParts(parts: readonly Uint8Array[]): string {
  const digest = createHash('sha256');
  for (const part of parts) digest.update(part);
  return digest.digest('hex');
}

/** Hashes a file, pausing after each megabyte so that the caller can stay responsive. */
export function* sha256InSteps(path: string): Generator<void, string> {
  chunk ??= Buffer.allocUnsafe(CHUNK_BYTES);
  const digest = createHash('sha256');
  const file = openSync(path, 'r');
  try {
    for (let read = readSync(file, chunk); read > 0; read = readSync(file, chunk)) {
      digest.update(chunk.subarray(0, read));
      yield;
    }
  } finally {
    closeSync(file);
  }
  return digest.digest('hex');
}

export function sha256OfFile(path: string): string {
  const steps = sha256InSteps(path);
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
