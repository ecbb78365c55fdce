import { DataType, type RecordBatch } from 'apache-arrow';
import { TextBuilder } from '../arrow/builders.js';
import { listColumn, rowOf, textColumn } from '../arrow/columns.js';
import { isJsonField, jsonWriter } from '../arrow/json-text.js';
import { LF, lineEnd } from '../text/lines.js';
import { isBlank } from './text-lines.js';

/** Rows as JSON Lines, and as fairseq's text: a line for each line, and an empty one after each document. */

/** U+0085, U+2028 and U+2029 as bytes. JSON allows them bare, but some readers end a line there. */
const LINE_SEPARATORS = /\xc2\x85|\xe2\x80[\xa8\xa9]/g;

function escapeSeparator(bytes: string): string {
  return `\\u${Buffer.from(bytes, 'latin1').toString().charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** A string with a character for each byte. JSON escapes only ASCII, so UTF-8 passes through it undecoded. */
function byteString(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
}

function utf8Bytes(text: string): string {
  return byteString(Buffer.from(text));
}

/** Gives each row's cell of one column, as the bytes of its JSON. */
function cellWriter(batch: RecordBatch, index: number): (row: number) => string {
  const { fields } = batch.schema;
  const { name, type } = fields[index];
  const data = batch.data.children[index];
  if (data.nullCount === 0 && DataType.isUtf8(type) && !isJsonField(fields[index])) {
    const column = textColumn(batch, name);
    return (row) => JSON.stringify(byteString(rowOf(column, row)));
  }
  if (data.nullCount === 0 && DataType.isList(type) && DataType.isInt(type.valueType) && !data.children[0].nullCount) {
    const column = listColumn(batch, name);
    return (row) => `[${rowOf(column, row).join(',')}]`;
  }
  const jsonAt = jsonWriter(data, fields[index]);
  return (row) => utf8Bytes(jsonAt(row));
}

export function encodeJsonLines(batch: RecordBatch): Uint8Array {
  const keys = batch.schema.fields.map(({ name }) => utf8Bytes(JSON.stringify(name)));
  const cells = keys.map((_, index) => cellWriter(batch, index));
  let lines = '';
  for (let row = 0; row < batch.numRows; row++) {
    lines += `{${keys.map((key, index) => `${key}:${cells[index](row)}`).join(',')}}\n`;
  }
  return Buffer.from(lines.replace(LINE_SEPARATORS, escapeSeparator), 'latin1');
}

export interface PlainText {
  readonly bytes: Uint8Array;
  /** Left out, since a reader would take each for the end of a document. */
  readonly blankLines: number;
  /** Left out, since they have no other line. */
  readonly blankDocuments: number;
}

function* textLines(batch: RecordBatch, row: number): Generator<Uint8Array> {
  const text = rowOf(textColumn(batch, 'text'), row);
  for (let start = 0, end = 0; start <= text.length; start = end + 1) {
    end = lineEnd(text, start, text.length);
    yield text.subarray(start, end);
  }
}

function* idLines(batch: RecordBatch, row: number): Generator<Uint8Array> {
  const ids = rowOf(listColumn(batch, 'ids'), row);
  let start = 0;
  for (const end of rowOf(listColumn(batch, 'line_ends'), row)) {
    yield Buffer.from(ids.subarray(start, end).join(' '));
    start = end;
  }
}

/** Documents as their text; tokens as their ids, parted by spaces. */
export function encodePlainText(batch: RecordBatch, kind: 'documents' | 'tokens'): PlainText {
  const linesOf = kind === 'tokens' ? idLines : textLines;
  const text = new TextBuilder();
  let blankLines = 0;
  let blankDocuments = 0;
  for (let row = 0; row < batch.numRows; row++) {
    const before = text.length;
    for (const bytes of linesOf(batch, row)) {
      if (isBlank(bytes)) {
        blankLines++;
      } else {
        text.append(bytes);
        text.push(LF);
      }
    }
    if (text.length > before) text.push(LF);
    else blankDocuments++;
  }
  return { bytes: text.toArray(), blankLines, blankDocuments };
}
