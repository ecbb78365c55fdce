import type { Chunks } from '../../io/byte-reader.js';
import type { ByteRange } from '../../io/bytes.js';
import { findStreamStart } from '../../io/bzip2.js';
import { Damage } from '../../io/damage.js';
import { decompress } from '../../io/decompress.js';
import { DumpReader, type Site } from './dump.js';

/** Cuts a multistream bzip2 dump into parts that can be read apart. It needs no index file. */

export type DumpParts = { site: Site; starts: number[] };

type Read = (range: ByteRange) => Chunks;

function unpack(read: Read, range: ByteRange): Chunks {
  return decompress(read(range), range.start);
}

/** Parallel compressors also write many streams, but cut them anywhere. */
async function beginsWithPage(chunks: Chunks): Promise<boolean> {
  for await (const chunk of chunks) return /^\s*<page>/.test(new TextDecoder().decode(chunk.subarray(0, 100)));
  return false;
}

/** Parts of at least `partBytes`. A file that cannot be cut, or a damaged stretch, is left for the reader to judge. */
export async function findDumpParts(read: Read, size: number, partBytes: number): Promise<DumpParts> {
  const reader = new DumpReader();
  const starts = [0];
  try {
    for await (const _ of reader.pages(unpack(read, { start: 0, end: size }))) break;
    for (let start = await findStreamStart(read, partBytes); start !== undefined; ) {
      if (await beginsWithPage(unpack(read, { start, end: size }))) starts.push(start);
      start = await findStreamStart(read, start + partBytes);
    }
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
  }
  return { site: reader.site, starts };
}
