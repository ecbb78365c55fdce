import { statSync } from 'node:fs';
import { findColumns } from '../../lib/formats/document-columns.js';
import { documentFormatOf, formatOfNumbered, headOf } from '../../lib/formats/document-files.js';
import { isPacked } from '../../lib/formats/file-names.js';
import { hasDocTags, type TextUnit } from '../../lib/formats/plain-text.js';
import { isBulkAction, isHeaderOfDocuments } from '../../lib/formats/record-documents.js';
import { type RecordFormat, type RecordOptions, type Row, readRecords } from '../../lib/formats/records.js';
import type { Chunks } from '../../lib/io/byte-reader.js';
import { readBytes } from '../../lib/io/bytes.js';
import { Damage } from '../../lib/io/damage.js';
import { decompress } from '../../lib/io/decompress.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';

/** Looks at the start of a local file, for the settings that `read` needs. */

export interface Survey {
  /** For text. */
  readonly unit?: TextUnit;
  /** For records: whether a column has one of the usual names for text. */
  readonly hasTextColumn?: boolean;
  /** Where none has, the column with the most text. */
  readonly longestColumn?: string;
}

const HEAD_BYTES = 2 ** 16;
const SAMPLE_RECORDS = 100;
const LONGEST_NAME = 25;
/** Prose is wrapped at 60 to 120 columns. */
const WIDEST_WRAP = 125;
const NARROWEST_WRAP = 20;
/** A long novel. Even unpacked, such a file is far below the limit for one document. */
export const MOST_BOOK_BYTES = 8_000_000;
/** Headings and dialogue, in which no detector can tell the language. */
const SHORT_BYTES = 40;
const SENTENCE_END = /[\p{Sentence_Terminal}…:;][\p{Pe}\p{Pf}\p{Pi}"'\s]*$/u;

function contentAt(path: string): Chunks {
  return decompress(readBytes(path));
}

/** Whether the lines are of one width, and the widest tend to stop within a sentence. */
function isWrapped(lines: readonly string[]): boolean {
  const widths = lines.flatMap((line) => line.length || []).sort((one, other) => one - other);
  const width = widths[Math.floor(0.9 * widths.length)];
  if (!(width >= NARROWEST_WRAP && width <= WIDEST_WRAP)) return false;
  const full = lines.filter((line, index) => line.length >= 0.8 * width && lines[index + 1]);
  const open = full.filter((line) => !SENTENCE_END.test(line));
  // A list of titles or queries ends no sentence at all.
  return open.length > full.length / 2 && /\p{Sentence_Terminal}/u.test(lines.join(''));
}

function unitOf(head: string, path: string): TextUnit {
  const lines = head
    .trim()
    .split('\n')
    .map((line) => line.trim());
  const isBook = statSync(path).size <= MOST_BOOK_BYTES;
  if (isWrapped(lines)) return isBook ? 'file' : 'paragraph';
  const paragraphs = lines.join('\n').split(/\n{2,}/);
  if (paragraphs.length === 1) return 'line';
  const short = paragraphs.filter((paragraph) => Buffer.byteLength(paragraph) < SHORT_BYTES);
  return isBook && !isPacked(path) && short.length >= paragraphs.length / 20 ? 'file' : 'paragraph';
}

async function surveyRecords(path: string, format: RecordFormat): Promise<Survey> {
  const hasText = (row: Row): boolean => typeof findColumns(row, {}) !== 'string';
  let hasTextColumn = false;
  const options: RecordOptions = {
    skip: () => {},
    isHeader: (cells) => isHeaderOfDocuments(cells, {}),
    pickColumns(shape) {
      hasTextColumn = hasText(shape);
      return hasTextColumn ? [] : Object.keys(shape);
    },
  };
  const lengths = new Map<string, number>();
  let records = 0;
  for await (const { values } of readRecords(format, { content: () => contentAt(path), path: () => path }, options)) {
    if (hasTextColumn || hasText(values) || isBulkAction(values)) return { hasTextColumn: true };
    for (const [name, value] of Object.entries(values)) {
      // A URL or a hash may be longer than the text, but has no space and no letter beyond ASCII.
      if (typeof value === 'string' && /[^!-~]/.test(value)) lengths.set(name, (lengths.get(name) ?? 0) + value.length);
    }
    if (++records === SAMPLE_RECORDS) break;
  }
  if (records === 0) return {};
  const [[longestColumn, length] = []] = [...lengths].sort((one, other) => other[1] - one[1]);
  const isTable = format === 'csv' || format === 'tsv';
  if (isTable && longestColumn && length && longestColumn.length > Math.max(LONGEST_NAME, length / records / 4))
    throw new Damage('its first row holds text, and not the names of columns. Add a header that names one "text"');
  return { hasTextColumn: false, longestColumn };
}

export async function survey(path: string): Promise<Survey> {
  try {
    const named = documentFormatOf(path);
    if (!named) throw new UsageError(`${shownPath(path)}: its format is not known`);
    const format = named === 'numbered' ? await formatOfNumbered(() => readBytes(path)) : named;
    if (format !== 'text') return await surveyRecords(path, format);
    const head = await headOf(contentAt(path), HEAD_BYTES);
    return head.length === 0 || hasDocTags(head) ? {} : { unit: unitOf(head.toString(), path) };
  } catch (error) {
    throw error instanceof Damage ? new DataError(`${shownPath(path)}: ${error.message}`) : error;
  }
}
