import type { RecordBatch } from 'apache-arrow';
import type { FileRef } from '../../../engine/task/values.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { stringAt, textColumn } from '../../../lib/arrow/columns.js';
import { DataError } from '../../../lib/messages/errors.js';
import { formatBytes } from '../../../lib/messages/units.js';
import type { EncodedDocuments, Layout } from '../../../lib/text/tokenizer/documents.js';
import type { Tokenizer } from '../../../lib/text/tokenizer/index.js';

/** What `tokenize` refuses: a document that is too long, and a tokenizer that cannot spell the text. */

/** A run of unknown characters is one token however long it is, so what is lost is measured in bytes. */
export type Coverage = { bytes: number; covered: number; unknown: number };

const MOST_UNKNOWN_SHARE = 0.5;
/** Writing a shard of ids takes many times its size in memory, and a document cannot be shared between shards. */
const MOST_DOCUMENT_BYTES = 24_000_000;

export function checkSizes(batch: RecordBatch): void {
  const { offsets } = textColumn(batch, 'text');
  for (let row = 0; row < batch.numRows; row++) {
    if (offsets[row + 1] - offsets[row] <= MOST_DOCUMENT_BYTES) continue;
    const limit = `the limit of ${formatBytes(MOST_DOCUMENT_BYTES)} for tokenizing`;
    throw new DataError(
      `the document "${stringAt(textColumn(batch, 'id'), row)}" passes ${limit}. Cut it into shorter ones.`,
    );
  }
}

/** The start and end tokens stand for no text, so they are left out. */
export function coverageOf(
  { bytes, ids }: EncodedDocuments,
  { bos, eos }: Layout,
  { pieceSizes }: Tokenizer,
): Coverage {
  const { values, offsets } = ids;
  const [before, after] = [Number(bos !== undefined), Number(eos !== undefined)];
  let [covered, unknown] = [0, 0];
  for (let row = 0; row < bytes.length; row++) {
    for (let at = offsets[row] + before; at < offsets[row + 1] - after; at++) {
      const size = pieceSizes[values[at]];
      covered += size;
      if (size === 0) unknown++;
    }
  }
  return { bytes: sum(bytes, (length) => length), covered, unknown };
}

export function checkCoverage(shards: readonly Coverage[], { name }: FileRef): void {
  const share = 1 - sum(shards, ({ covered }) => covered) / sum(shards, ({ bytes }) => bytes);
  if (share <= MOST_UNKNOWN_SHARE || shards.every(({ unknown }) => unknown === 0)) return;
  const lost = `about ${Math.round(100 * share)}% of the text becomes unknown tokens (<unk>)`;
  throw new DataError(`${lost}, since ${name} lacks its characters. Train a vocabulary on this text.`);
}
