/// <reference lib="es2024.string" />
import { messageOf } from '../errors.js';
import type { Chunks } from '../io/byte-reader.js';
import { type ColumnNames, documentAt, findColumns, isRow, valueAt } from './document-columns.js';
import type { SourceDocument, Tally } from './documents.js';
import { damageAt, isBlank, readLines } from './text-lines.js';

/** OSCAR's rows, the deepest among the published corpora, nest four levels. */
const MOST_DEPTH = 100;
const NOT_JSON_LINES = 'JSON Lines has one whole object on each line. For a JSON array, convert it with jq -c ".[]"';
const BACKSLASH = 0x5c;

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

/** Turns the numbers of valid JSON into strings of their digits. */
function quoteNumbers(json: string): string {
  let quoted = '';
  for (let at = 0; at < json.length; ) {
    const found = json.indexOf('"', at);
    const opening = found < 0 ? json.length : found;
    const next = closingQuote(json, opening) + 1;
    quoted += json.slice(at, opening).replace(/-?\d[\d.eE+-]*/g, '"$&"') + json.slice(opening, next);
    at = next;
  }
  return quoted;
}

function parseLine(json: string, names: ColumnNames): SourceDocument | undefined | string {
  if (isTooDeep(json)) return `it nests deeper than the limit of ${MOST_DEPTH} levels`;
  let row: unknown;
  try {
    row = JSON.parse(json);
  } catch (error) {
    if (/^\s*(\[|\{\s*$)/.test(json)) return NOT_JSON_LINES;
    return `it is not valid JSON, or is cut short (${messageOf(error)})`;
  }
  if (!isRow(row)) return NOT_JSON_LINES;
  const paths = findColumns(row, names);
  if (typeof paths === 'string') return paths;
  const document = documentAt(row, paths);
  const id = valueAt(row, paths.id);
  if (typeof document !== 'object' || typeof id !== 'number' || Number.isSafeInteger(id)) return document;
  // A double would round a 64-bit id, and make neighbours equal.
  return { ...document, id: valueAt(JSON.parse(quoteNumbers(json)), paths.id) as string };
}

export async function* readJsonLines(content: Chunks, names: ColumnNames, tally: Tally): AsyncIterable<SourceDocument> {
  for await (const lines of readLines(content, tally)) {
    for (const line of lines) {
      if (isBlank(line.bytes)) continue;
      const document = parseLine(line.bytes.toString(), names);
      if (typeof document === 'string') {
        tally.skip(damageAt(line, document));
      } else if (document === undefined) {
        tally.drop('no-text');
      } else {
        // JSON can escape half of a surrogate pair, which becomes U+FFFD in UTF-8.
        if (!(document.text as string).isWellFormed()) tally.count('documents repaired', 'lone-surrogate');
        yield document;
      }
    }
  }
}
