import { parse } from 'csv-parse/sync';
import { messageOf } from '../../errors.js';
import type { DatasetFile, Line } from './dataset-file.js';

/** Rows of cells, with the separator that makes the first lines most regular. */

export type Separator = '\t' | ',' | ';' | '|' | ' ';

export interface Row {
  readonly line: number;
  /** None for a blank row. */
  readonly cells: readonly string[];
}

export interface Table {
  /** The first rows, which `rows` gives again. */
  readonly sample: readonly Row[];
  /** How many cells most rows have. */
  readonly width: number;
  readonly rows: AsyncIterable<Row>;
}

const MOST_LINES_IN_A_ROW = 100;
const QUOTED_CELL = /^"((?:[^"]|"")+)"$/;

/** Published files with tabs or spaces leave a quotation mark bare, so only a well-formed cell counts as quoted. */
function unquote(cell: string): string {
  return QUOTED_CELL.exec(cell)?.[1].replaceAll('""', '"') ?? cell;
}

function split(text: string, separator: Separator): string[] {
  if (separator === ' ')
    return text
      .trim()
      .split(/[ \t]+/)
      .map(unquote);
  if (separator === '\t' || !text.includes('"')) return text.split(separator).map(unquote);
  return parse(text, { delimiter: separator, relax_quotes: true, ltrim: true })[0];
}

/** Throws while a quoted cell is still open. */
function rowOf({ text, number }: Line, separator: Separator): Row {
  const cells = split(text, separator).map((cell) => cell.trim());
  return { line: number, cells: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1) };
}

function sampleRows(lines: readonly Line[], separator: Separator): Row[] {
  return lines.flatMap((line) => {
    try {
      return [rowOf(line, separator)];
    } catch {
      return [];
    }
  });
}

async function* allRows(file: DatasetFile, separator: Separator): AsyncGenerator<Row> {
  let open: { line: Line; cause: string } | undefined;
  for await (const next of file.lines()) {
    const line = open ? { number: open.line.number, text: `${open.line.text} ${next.text}` } : next;
    let row: Row;
    try {
      row = rowOf(line, separator);
    } catch (error) {
      open = { line, cause: messageOf(error).split(':')[0].toLowerCase() };
      if (next.number - line.number < MOST_LINES_IN_A_ROW) continue;
      break;
    }
    open = undefined;
    yield row;
  }
  if (open) file.fail(open.line.number, `the row is not valid CSV: ${open.cause}`);
}

export async function readTable(file: DatasetFile, separators: Separator[], leastWidth: number): Promise<Table> {
  const lines = await file.firstLines();
  let best = { separator: separators[0], width: leastWidth, count: 0 };
  for (const separator of separators) {
    const counts = new Map<number, number>();
    for (const { cells } of sampleRows(lines, separator)) {
      const count = (counts.get(cells.length) ?? 0) + 1;
      counts.set(cells.length, count);
      if (cells.length >= leastWidth && count > best.count) best = { separator, width: cells.length, count };
    }
  }
  return { sample: sampleRows(lines, best.separator), width: best.width, rows: allRows(file, best.separator) };
}
