import { type ByteReader, type Chunks, parseStream } from '../../io/byte-reader.js';
import { messageOf } from '../../messages/errors.js';
import { damageAt, isBlank, type Line, linesFrom, placeOf } from '../text-lines.js';
import { valuesFrom } from './json-values.js';
import { type FileRecord, isRow, type ReaderOptions, type RecordRuns } from './record.js';

/** Records from JSON Lines, from an array of objects, or from indented objects. */

/** OSCAR's rows, the deepest among the published corpora, nest four levels. */
const MOST_DEPTH = 100;
const BACKSLASH = 0x5c;
const HEAD_BYTES = 2 ** 16;
/** An array, or an object that goes on after its first line. */
const NOT_LINES = /^\s*(\[|\{([^\n]*[{[,])?[ \t\r]*\n(?!\{))/;
/** Python writes these for floats that JSON lacks. */
const NOT_FINITE = /-?Infinity|NaN/g;
const NUMBER = /-?\d[\d.eE+-]*/g;

/** The offset of the quote that closes a string, or the length. */
function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let escapes = 0;
    while (json.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return json.length;
}

/** Checked before parsing, which would spend gigabytes on a line of brackets. */
function isTooDeep(json: string): boolean {
  let depth = 0;
  for (let at = 0; at < json.length && depth <= MOST_DEPTH; at++) {
    const character = json[at];
    if (character === '"') at = closingQuote(json, at);
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return depth > MOST_DEPTH;
}

function replaceOutsideStrings(json: string, pattern: RegExp, replacement: string): string {
  let replaced = '';
  for (let at = 0; at < json.length; ) {
    const found = json.indexOf('"', at);
    const opening = found < 0 ? json.length : found;
    const next = closingQuote(json, opening) + 1;
    replaced += json.slice(at, opening).replace(pattern, replacement) + json.slice(opening, next);
    at = next;
  }
  return replaced;
}

/** A record, or what is wrong with it. */
function parse(json: string, place: string): FileRecord | string {
  let values: unknown;
  try {
    values = JSON.parse(json);
  } catch (error) {
    const finite = replaceOutsideStrings(json, NOT_FINITE, 'null');
    return finite === json ? `it is not valid JSON, or is cut short (${messageOf(error)})` : parse(finite, place);
  }
  if (!isRow(values)) return `expected a JSON object, such as {"text": "…"}, but found ${json.trim().slice(0, 40)}`;
  return { place, values, json, asWritten: () => JSON.parse(replaceOutsideStrings(json, NUMBER, '"$&"')) };
}

function* recordsOf(texts: Iterable<Line>, { skip }: ReaderOptions): Iterable<FileRecord> {
  for (const text of texts) {
    if (isBlank(text.bytes)) continue;
    const json = text.bytes.toString();
    const record = isTooDeep(json)
      ? `it nests deeper than the limit of ${MOST_DEPTH} levels`
      : parse(json, placeOf(text));
    if (typeof record === 'string') skip(damageAt(text, record));
    else yield record;
  }
}

async function* parseFile(reader: ByteReader, options: ReaderOptions): RecordRuns {
  await reader.fill(HEAD_BYTES);
  const split = NOT_LINES.test(reader.bytes.toString('utf8', 0, HEAD_BYTES)) ? valuesFrom : linesFrom;
  for await (const texts of split(reader, options)) yield recordsOf(texts, options);
}

export function readJson(content: Chunks, options: ReaderOptions): RecordRuns {
  return parseStream(content, (reader) => parseFile(reader, options));
}
