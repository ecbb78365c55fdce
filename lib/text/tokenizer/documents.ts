import { ListBuilder } from '../../arrow/builders.js';
import { type Ragged, type TextColumn, totalLength } from '../../arrow/columns.js';
import { lineEnd } from '../lines.js';
import type { Tokenizer } from './index.js';

/** A little under what French has, so that the ids seldom outgrow their first array. */
const BYTES_PER_TOKEN = 3;

export interface EncodedDocuments {
  readonly bytes: Int32Array;
  readonly ids: Ragged<Int32Array>;
  /** For each line, the index in its document's ids just past its last token. */
  readonly lineEnds: Ragged<Int32Array>;
}

/** Encodes each line alone. */
export function encodeDocuments(texts: TextColumn, tokenizer: Tokenizer): EncodedDocuments {
  const { values, offsets } = texts;
  const bytes = new Int32Array(offsets.length - 1);
  const ids = new ListBuilder(Int32Array, Math.ceil(totalLength(texts) / BYTES_PER_TOKEN));
  const lineEnds = new ListBuilder(Int32Array);
  for (let row = 0; row < bytes.length; row++) {
    for (let start = offsets[row]; start <= offsets[row + 1]; ) {
      const end = lineEnd(values, start, offsets[row + 1]);
      tokenizer.encodeInto(values, start, end, ids);
      lineEnds.push(ids.rowLength);
      start = end + 1;
    }
    bytes[row] = offsets[row + 1] - offsets[row];
    ids.endRow();
    lineEnds.endRow();
  }
  return { bytes, ids: ids.toColumn(), lineEnds: lineEnds.toColumn() };
}
