import * as assert from 'uvu/assert';
import type { SourceDocument, Tally } from '../../lib/formats/documents.js';

/** Bytes as a stream that delivers `size` of them at a time. */
export async function* inChunks(content: string | Uint8Array, size = 2 ** 16) {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export async function bytesOf(chunks: AsyncIterable<Uint8Array>) {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return Buffer.concat(parts);
}

export async function failureOf(work: Promise<unknown>): Promise<Error> {
  const error = await work.then(
    () => undefined,
    (thrown) => thrown,
  );
  assert.instance(error, Error, 'expected a failure');
  return error;
}

/** All that a reader yields and reports, when bad records are skipped. */
export async function readAll(read: (tally: Tally) => AsyncIterable<SourceDocument>) {
  const skipped: string[] = [];
  const counted: string[] = [];
  const documents: { id?: string; url?: string; text: string }[] = [];
  const tally: Tally = {
    skip: ({ message }) => skipped.push(message),
    drop: (reason) => counted.push(reason),
    count: (_group, name) => counted.push(name),
  };
  for await (const { id, url, text } of read(tally)) documents.push({ id, url, text: Buffer.from(text).toString() });
  return { documents, texts: documents.map(({ text }) => text), skipped, counted };
}
