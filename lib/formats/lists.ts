import { parse } from 'csv-parse/sync';
import type { Chunks } from '../io/byte-reader.js';
import { Damage } from '../io/damage.js';
import { readLines } from './text-lines.js';

/** Lists as people keep them: an entry on each line among comments, or a column of a table with a header. */

/** Hosts files, Adblock lists, zone files and the public suffix list each have their own mark. */
const COMMENT_LINE = /^(#|!|;|\/\/(\s|$)|\[adblock|sep=.$)/i;
const COMMENT_AT_END = /\s#.*/;
const EMPTY_ROW = /^[\s,;|"]*$/;
const BARE_ENTRY = /^[\w.-]+$/;
const SEPARATORS = ['\t', ',', ';', '|'];
const MOST_TITLE_LINES = 20;

interface ListLine {
  readonly number: number;
  readonly text: string;
  /** Whether it is plainly one entry, as nearly all the millions of lines in a large list are. */
  readonly isBare: boolean;
}

interface Column {
  readonly separator: string;
  readonly index: number;
}

function cellsOf(text: string, separator: string): string[] {
  if (!text.includes('"')) return text.split(separator);
  try {
    return parse(text, { delimiter: separator, relax_quotes: true, trim: true })[0];
  } catch {
    throw new Damage('its quotation marks do not pair up. Keep each row on one line');
  }
}

/** A lone cell is a header only on the first line, since further down it may be an entry. */
function columnIn(text: string, heading: RegExp, isFirst: boolean): Column | undefined {
  const separator = SEPARATORS.find((one) => text.includes(one)) ?? (isFirst ? '\n' : undefined);
  if (separator === undefined) return undefined;
  const index = text.split(separator).findIndex((cell) => heading.test(cell.replaceAll('"', '').trim()));
  return index < 0 ? undefined : { separator, index };
}

/** A row of a table may start with an empty cell, and so with a semicolon. */
function holdsNoEntry(text: string, column: Column | undefined): boolean {
  return EMPTY_ROW.test(text) || (COMMENT_LINE.test(text.trimStart()) && text[0] !== column?.separator);
}

function entryOf(text: string, column: Column | undefined): string {
  const cell = column ? (cellsOf(text, column.separator)[column.index] ?? '') : text;
  const entry = cell.replace(COMMENT_AT_END, '').trim();
  return /^".*"$/.test(entry) ? entry.slice(1, -1).trim() : entry;
}

function refuse(damage: Damage): never {
  throw damage;
}

/**
 * Gives each entry to `add`, which may throw a `Damage` that this function completes with the line. `heading` matches
 * the name of the column to read, if the list is a table.
 */
export async function readList(content: Chunks, heading: RegExp, add: (entry: string) => void): Promise<void> {
  let column: Column | undefined;
  /** The first lines wait here, since a header below them would make them a title. */
  let opening: ListLine[] | undefined = [];

  function take({ number, text, isBare }: ListLine): void {
    try {
      const entry = isBare && !column ? text : entryOf(text, column);
      if (entry !== '') add(entry);
    } catch (error) {
      throw error instanceof Damage ? new Damage(`line ${number}: ${error.message}`) : error;
    }
  }

  for await (const lines of readLines(content, { skip: refuse })) {
    for (const { bytes, number } of lines) {
      const text = bytes.toString();
      const line = { number, text, isBare: BARE_ENTRY.test(text) };
      if (!line.isBare && holdsNoEntry(text, column)) continue;
      if (!opening) {
        take(line);
        continue;
      }
      column = columnIn(text, heading, opening.length === 0);
      if (column) opening = undefined;
      else if (opening.push(line) > MOST_TITLE_LINES) {
        opening.forEach(take);
        opening = undefined;
      }
    }
  }
  opening?.forEach(take);
}
