import { parse } from 'csv-parse/sync';
import { groupBy } from '../../collections.js';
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

export interface TableForm {
  readonly separators: readonly Separator[];
  readonly leastWidth: number;
  /** Whether a quoted cell may run over several lines. If not, a quotation mark that is never closed is text. */
  readonly hasLongCells: boolean;
}

const MOST_LINES_IN_A_ROW = 100;
const QUOTED_CELL = /^"((?:[^"]|"")+)"$/;

/** Published files with tabs or spaces leave a quotation mark bare, so only a well-formed cell counts as quoted. */
function splitPlainly(text: string, separator: Separator): string[] {
  const cells = separator === ' ' ? text.trim().split(/[ \t]+/) : text.split(separator);
  return cells.map((cell) => QUOTED_CELL.exec(cell)?.[1].replaceAll('""', '"') ?? cell);
}

/** Nothing while a quoted cell is still open. */
function split(text: string, separator: Separator, { hasLongCells }: TableForm): string[] | undefined {
  if (separator === ' ' || separator === '\t' || !text.includes('"')) return splitPlainly(text, separator);
  try {
    return parse(text, { delimiter: separator, relax_quotes: true, ltrim: true })[0];
  } catch {
    return hasLongCells ? undefined : splitPlainly(text, separator);
  }
}

function rowOf({ text, number }: Line, separator: Separator, form: TableForm): Row | undefined {
  const cells = split(text, separator, form)?.map((cell) => cell.trim());
  return cells && { line: number, cells: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1) };
}

async function* allRows(file: DatasetFile, separator: Separator, form: TableForm): AsyncGenerator<Row> {
  let open: Line | undefined;
  for await (const next of file.lines()) {
    const line: Line = open ? { number: open.number, text: `${open.text} ${next.text}` } : next;
    const row = rowOf(line, separator, form);
    open = row ? undefined : line;
    if (row) yield row;
    else if (next.number - line.number >= MOST_LINES_IN_A_ROW) break;
  }
  if (open) file.fail(open.number, 'a quoted cell is never closed');
}

export async function readTable(file: DatasetFile, form: TableForm): Promise<Table> {
  const lines = await file.firstLines();
  const sampleWith = (separator: Separator): Row[] => lines.flatMap((line) => rowOf(line, separator, form) ?? []);
  let best = { separator: form.separators[0], width: form.leastWidth, count: 0 };
  for (const separator of form.separators) {
    for (const [width, { length: count }] of groupBy(sampleWith(separator), ({ cells }) => cells.length)) {
      if (width >= form.leastWidth && count > best.count) best = { separator, width, count };
    }
  }
  return { sample: sampleWith(best.separator), width: best.width, rows: allRows(file, best.separator, form) };
}
