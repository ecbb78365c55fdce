import { ListBuilder } from '../../arrow/builders.js';
import { type Ragged, rowOf, type TextColumn, totalLength } from '../../arrow/columns.js';
import { lineEnd } from '../lines.js';
import type { Tokenizer } from './index.js';

/** A little under what French has, so that the ids seldom outgrow their first array. */
const BYTES_PER_TOKEN = 3;

export interface Layout {
  /** What is encoded at once: each line without its line feed, or the whole text. */
  readonly unit: 'line' | 'document';
  /** The ids that go before and after each document. They count among its first and its last line. */
  readonly bos?: number;
  readonly eos?: number;
}

export interface EncodedDocuments {
  readonly bytes: Int32Array;
  readonly ids: Ragged<Int32Array>;
  /** For each line, the index in its document's ids just past its last token. */
  readonly lineEnds: Ragged<Int32Array>;
}

type Lists = ListBuilder<Int32Array>;

/** Both of these append a document's ids, and the end of each line but its last. */
function encodeLines(text: Uint8Array, tokenizer: Tokenizer, ids: Lists, lineEnds: Lists): void {
  for (let start = 0; ; ) {
    const end = lineEnd(text, start, text.length);
    tokenizer.encodeInto(text, start, end, ids);
    if (end === text.length) return;
    lineEnds.push(ids.rowLength);
    start = end + 1;
  }
}

function encodeWhole(text: Uint8Array, tokenizer: Tokenizer, ids: Lists, lineEnds: Lists): void {
  const { lineFeeds } = tokenizer;
  const first = ids.length;
  const rowStart = first - ids.rowLength;
  tokenizer.encodeInto(text, 0, text.length, ids);
  const { values, length } = ids;
  for (let at = first; at < length; at++)
    for (let left = lineFeeds[values[at]]; left > 0; left--) lineEnds.push(at + 1 - rowStart);
}

export function encodeDocuments(
  texts: TextColumn,
  tokenizer: Tokenizer,
  { unit, bos, eos }: Layout = { unit: 'line' },
): EncodedDocuments {
  const encode = unit === 'line' ? encodeLines : encodeWhole;
  const bytes = new Int32Array(texts.offsets.length - 1);
  const ids = new ListBuilder(Int32Array, Math.ceil(totalLength(texts) / BYTES_PER_TOKEN));
  const lineEnds = new ListBuilder(Int32Array);
  for (let row = 0; row < bytes.length; row++) {
    const text = rowOf(texts, row);
    if (bos !== undefined) ids.push(bos);
    encode(text, tokenizer, ids, lineEnds);
    if (eos !== undefined) ids.push(eos);
    lineEnds.push(ids.rowLength);
    bytes[row] = text.length;
    ids.endRow();
    lineEnds.endRow();
  }
  return { bytes, ids: ids.toColumn(), lineEnds: lineEnds.toColumn() };
}
