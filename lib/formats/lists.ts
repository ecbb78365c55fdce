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
/** A spreadsheet's row of sums. In lower case the word may well be an entry. */
const TOTAL_ROW = /^[\s,;|"]*(Totals?|TOTALS?|Subtotal|Grand [Tt]otal):?( \d[^,;|\t]*)?"? *([,;|\t]|$)/;

export interface ListForm {
  /** Matches the name that a table gives to the column of such entries. */
  readonly heading: RegExp;
  /** The members that an entry stands for. It throws a `Damage` if the entry is malformed. */
  parse(entry: string): string[];
}

interface ListLine {
  readonly number: number;
  readonly text: string;
  /** Whether it is plainly one entry, as nearly all the millions of lines in a large list are. */
  readonly isBare: boolean;
}

interface Column {
  readonly separator: string;
  readonly index: number;
  readonly header: ListLine;
  /** How many of the header's cells are filled. */
  readonly width: number;
}

function cellsOf(text: string, separator: string): string[] {
  if (!text.includes('"')) return text.split(separator);
  try {
    return parse(text, { delimiter: separator, relax_quotes: true, trim: true })[0];
  } catch {
    throw new Damage('its quotation marks do not pair up. Keep each row on one line');
  }
}

function columnIn(header: ListLine, heading: RegExp): Column | undefined {
  const separator = SEPARATORS.find((one) => header.text.includes(one)) ?? '\n';
  const cells = header.text.split(separator).map((cell) => cell.replaceAll('"', '').trim());
  const index = cells.findIndex((cell) => heading.test(cell));
  return index < 0 ? undefined : { separator, index, header, width: cells.filter(Boolean).length };
}

function isEntry({ text }: ListLine, form: ListForm): boolean {
  try {
    return !form.heading.test(text.trim()) && form.parse(entryOf(text, undefined)).length > 0;
  } catch (error) {
    if (error instanceof Damage) return false;
    throw error;
  }
}

/** The column that the header among these first lines names. A lone cell below an entry is an entry too. */
function findColumn(opening: readonly ListLine[], form: ListForm): Column | undefined {
  const lines = opening.filter(({ text }) => !holdsNoEntry(text, undefined));
  const columns = lines.flatMap((line, at) => {
    const column = columnIn(line, form.heading);
    return !column || (column.width === 1 && lines.slice(0, at).some((above) => isEntry(above, form))) ? [] : column;
  });
  // A title may pass for a header too, but it is narrower, or has an empty row below it.
  const rank = ({ width, header }: Column): number =>
    2 * width + Number(lines.some(({ number }) => number === header.number + 1));
  return columns.sort((one, other) => rank(other) - rank(one))[0];
}

/** Whether a line of a table is one of its rows, and not its title, its header or its sums. */
function isRowOf({ header }: Column, { number, text }: ListLine): boolean {
  return number > header.number && text !== header.text && !TOTAL_ROW.test(text);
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

/** Gives the members of each entry to `add`. A malformed entry throws a `Damage` that names its line. */
export async function readList(content: Chunks, form: ListForm, add: (member: string) => void): Promise<void> {
  let column: Column | undefined;
  /** The first lines wait here, since a header below them would make them a title. */
  let opening: ListLine[] | undefined = [];

  function take(line: ListLine): void {
    const { number, text, isBare } = line;
    if ((!isBare && holdsNoEntry(text, column)) || (column && !isRowOf(column, line))) return;
    try {
      const entry = isBare && !column ? text : entryOf(text, column);
      if (entry !== '') for (const member of form.parse(entry)) add(member);
    } catch (error) {
      throw error instanceof Damage ? new Damage(`line ${number}: ${error.message}`) : error;
    }
  }

  function takeOpening(lines: readonly ListLine[]): void {
    column = findColumn(lines, form);
    opening = undefined;
    lines.forEach(take);
  }

  for await (const lines of readLines(content, { skip: refuse })) {
    for (const { bytes, number } of lines) {
      const text = bytes.toString();
      const line = { number, text, isBare: BARE_ENTRY.test(text) };
      if (!opening) take(line);
      else if (opening.length === 0 && holdsNoEntry(text, undefined)) continue;
      else if (opening.push(line) > MOST_TITLE_LINES) takeOpening(opening);
    }
  }
  if (opening) takeOpening(opening);
}
