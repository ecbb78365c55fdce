import { sum } from '../algorithms/collections.js';
import { readBytes } from '../io/bytes.js';
import { decompress } from '../io/decompress.js';
import { NGRAM_BYTES } from '../text/ngram/table.js';
import { headOf } from './document-files.js';
import { fastTextBytes } from './fasttext.js';
import { countsInNgramFile } from './ngram-file.js';

/** What a model's file takes once it is loaded. A quantised or compressed one takes many times its size. */

const HEAD_BYTES = 4096;

function countsInArpa(head: Buffer): number[] {
  return Array.from(head.toString('latin1').matchAll(/^\s*ngram\s+\d+\s*=\s*(\d+)/gim), ([, count]) => Number(count));
}

/** `isShared` says that all the workers of a run hold it once between them. */
export async function loadedSize({
  path,
  size,
}: {
  path: string;
  size: number;
}): Promise<{ size: number; isShared: boolean }> {
  // A file that cannot be read is left for its own reader to explain.
  const head = await headOf(decompress(readBytes(path)), HEAD_BYTES).catch(() => Buffer.alloc(0));
  const ngrams = sum(countsInNgramFile(head) ?? countsInArpa(head), Number);
  if (ngrams > 0) return { size: NGRAM_BYTES * ngrams, isShared: true };
  const matrices = fastTextBytes(head);
  return { size: Math.max(size, matrices), isShared: matrices > 0 };
}
