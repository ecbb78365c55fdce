import { groupBy } from '../../algorithms/collections.js';
import { type DatasetFile, type Line, sampled } from './dataset-file.js';

/**
 * Lines with a word on each, cut into cells by the separator that makes the first lines most regular. Such files
 * leave a quotation mark bare, and their blank lines have a meaning, so they are not CSV.
 */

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

const SEPARATORS = ['\t', ',', ';', '|', ' '];
const LEAST_WIDTH = 2;
export const COMMENT = /^# ?[\w:.-]+ ?=/;
const QUOTED_CELL = /^"((?:[^"]|"")+)"$/;

/** Only a well-formed cell counts as quoted. */
function split(text: string, separator: string): string[] {
  if (separator === ' ') return text.replace(/^[ \t]+(?=[^ \t]+[ \t]+\S)/, '').split(/[ \t]+/);
  if (separator === '\t' || !text.includes('"')) return text.split(separator);
  const cell = new RegExp(`(?<=^|[${separator}])(?: *"(?:[^"]|"")+"(?=[${separator}]|$)|[^${separator}]*)`, 'g');
  return text.match(cell) ?? [];
}

export function rowOf({ text, number }: Line, separator: string): Row {
  const cells = split(text, separator).map((cell) => {
    const trimmed = cell.trim();
    return QUOTED_CELL.exec(trimmed)?.[1].replaceAll('""', '"') ?? trimmed;
  });
  return { line: number, cells: cells.slice(0, cells.findLastIndex((cell) => cell !== '') + 1) };
}

export async function readTable(file: DatasetFile): Promise<Table> {
  const { sample, all } = await sampled(file.lines());
  const sampleWith = (separator: string): Row[] => sample.map((line) => rowOf(line, separator));
  let best = { separator: SEPARATORS[0], width: LEAST_WIDTH, count: 0 };
  for (const separator of SEPARATORS) {
    const rows = sampleWith(separator).filter((_, index) => !COMMENT.test(sample[index].text));
    for (const [width, { length: count }] of groupBy(rows, ({ cells }) => cells.length)) {
      if (width >= LEAST_WIDTH && count > best.count) best = { separator, width, count };
    }
  }
  async function* rows(): AsyncGenerator<Row> {
    for await (const line of all) yield rowOf(line, best.separator);
  }
  return { sample: sampleWith(best.separator), width: best.width, rows: rows() };
}
