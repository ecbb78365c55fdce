import { type CsvError, type Options, Parser } from 'csv-parse';
import { groupBy } from '../../algorithms/collections.js';
import { type ByteReader, type Chunks, parseStream } from '../../io/byte-reader.js';
import { Damage } from '../../io/damage.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT } from '../documents.js';
import { linesFrom } from '../text-lines.js';
import type { FileRecord, ReaderOptions, RecordOptions, RecordRuns } from './record.js';

/** Tables in text, read by csv-parse. The first rows tell the separator, and which row is the header. */

export interface CsvRow {
  /** The line on which it begins. */
  readonly line: number;
  readonly cells: readonly string[];
  /** Set if a stray quotation mark has joined several rows, or ended a cell early. */
  readonly isRunOn?: boolean;
}

const SEPARATORS = [',', '\t', ';', '|'];
const SAMPLE_BYTES = 2 ** 16;
const MOST_TITLE_ROWS = 20;
const NEVER_CLOSED = 'a quotation mark opens a cell and never closes it. Quote that cell, and double the marks in it';
const BACKSLASH = '\\';
const LINE_FEED = Buffer.from('\n');

function filled(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1;
}

/** Steps csv-parse by hand, which keeps the rows before a fault. Rows that hold nothing are passed over. */
class RowParser {
  failure?: Damage;
  readonly #parser: Parser;
  readonly #rows: CsvRow[] = [];
  readonly #isQuoted: boolean;
  readonly #hasBackslashes: boolean;
  #line = 1;

  constructor(dialect: Options) {
    this.#isQuoted = dialect.quote !== false;
    this.#hasBackslashes = dialect.escape === BACKSLASH;
    this.#parser = new Parser({
      record_delimiter: '\n',
      relax_column_count: true,
      relax_quotes: true,
      max_record_size: MOST_RECORD_BYTES,
      raw: true,
      on_record: (parsed) => this.#add(parsed as unknown as { record: string[]; raw: string }),
      ...dialect,
    }).on('error', () => {});
  }

  #add({ record: cells, raw }: { record: string[]; raw: string }): null {
    const quoted = (cell: string): string =>
      `"${this.#hasBackslashes ? cell.replace(/["\\]/g, '\\$&') : cell.replaceAll('"', '""')}"`;
    const isSuspect = (cell: string): boolean => cell.includes('\n') || (cell[0] === '"' && cell.includes('\\"'));
    const isRunOn = this.#isQuoted && cells.some((cell) => isSuspect(cell) && !raw.includes(quoted(cell)));
    if (filled(cells) > 0) this.#rows.push({ line: this.#line, cells, isRunOn });
    for (let at = raw.indexOf('\n'); at >= 0; at = raw.indexOf('\n', at + 1)) this.#line++;
    return null;
  }

  /** The rows that these bytes complete. Without any, it ends the input. */
  async step(bytes?: Buffer): Promise<CsvRow[]> {
    const error = await new Promise<unknown>((done) =>
      bytes ? this.#parser.write(bytes, done) : this.#parser.end(done),
    );
    if (error) {
      const isLong = (error as CsvError).code === 'CSV_MAX_RECORD_SIZE';
      const cause = isLong ? `it passes ${RECORD_LIMIT}, or ${NEVER_CLOSED}` : NEVER_CLOSED;
      this.failure ??= new Damage(`line ${this.#line}: ${cause}`);
    }
    return this.#rows.splice(0);
  }
}

interface Layout {
  readonly dialect: Options;
  /** The header, or the first row below any title if the table has none. */
  readonly first?: CsvRow;
  readonly score: number;
}

async function sampleRows(sample: Buffer, dialect: Options): Promise<{ rows: CsvRow[]; isSound: boolean }> {
  const parser = new RowParser(dialect);
  const rows = await parser.step(sample);
  const isSound = !parser.failure;
  return { rows: isSound ? [...rows, ...(await parser.step())] : rows, isSound };
}

async function dialectOf(delimiter: string, sample: Buffer): Promise<Options> {
  const fits = async (dialect: Options): Promise<boolean> =>
    (await sampleRows(sample, { ...dialect, relax_quotes: false })).isSound;
  if (!sample.includes('"') || (await fits({ delimiter }))) return { delimiter };
  // Spark puts a backslash before a quotation mark in a cell, where others double the mark.
  if (await fits({ delimiter, escape: BACKSLASH })) return { delimiter, escape: BACKSLASH };
  // Most files with tabs have no quoting, and there a quotation mark is text.
  return { delimiter, quote: delimiter !== '\t' };
}

async function layoutWith(delimiter: string, sample: Buffer, { isHeader }: RecordOptions): Promise<Layout> {
  const dialect = await dialectOf(delimiter, sample);
  const { rows } = await sampleRows(sample, dialect);
  const headers = rows.slice(0, MOST_TITLE_ROWS).filter(({ cells }) => isHeader?.(cells.map((cell) => cell.trim())));
  // A title may pass for a header too, but it is narrower, or has an empty row below it.
  const rank = (row: CsvRow): number =>
    2 * filled(row.cells) + Number(rows[rows.indexOf(row) + 1]?.line === row.line + 1);
  const [header] = headers.sort((one, other) => rank(other) - rank(one));
  if (header) {
    const ltrim = header.cells.length > 1 && header.cells.slice(1).every((cell) => cell.startsWith(' '));
    return { dialect: { ...dialect, ltrim }, first: header, score: SAMPLE_BYTES + filled(header.cells) };
  }
  const wide = rows.filter(({ cells }) => filled(cells) > 1);
  const [usual] = [...groupBy(wide, ({ cells }) => cells.length).values()].sort((a, b) => b.length - a.length);
  const isRegular = usual && usual.length * 2 >= rows.length - Math.min(rows.indexOf(usual[0]), 2);
  return isRegular ? { dialect, first: usual[0], score: usual.length } : { dialect, first: rows[0], score: 0 };
}

async function* parseRows(reader: ByteReader, separator: string, options: RecordOptions): AsyncGenerator<CsvRow[]> {
  await reader.fill(SAMPLE_BYTES);
  const head = reader.bytes.toString('utf8', 0, SAMPLE_BYTES);
  const sample = Buffer.from(head.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'));
  const separators = [...new Set([separator, ...SEPARATORS])];
  const layouts = await Promise.all(separators.map((one) => layoutWith(one, sample, options)));
  const [{ dialect, first }] = layouts.sort((one, other) => other.score - one.score);
  const belowTitle = (rows: CsvRow[]): CsvRow[] => rows.filter(({ line }) => line >= (first?.line ?? 0));
  const parser = new RowParser(dialect);
  // A line may be part of a cell, so none can be left out.
  const skip = (damage: Damage): void => {
    parser.failure ??= damage;
  };
  for await (const lines of linesFrom(reader, { skip })) {
    const parts: Buffer[] = [];
    for (const { bytes } of lines) if (!parser.failure) parts.push(bytes, LINE_FEED);
    if (parser.failure) parts.push(LINE_FEED, LINE_FEED);
    yield belowTitle(await parser.step(Buffer.concat(parts)));
    if (parser.failure) throw parser.failure;
  }
  yield belowTitle(await parser.step());
  if (parser.failure) throw parser.failure;
}

/** The rows of a table from its header on, or all of them if it has none. `separator` wins where others do as well. */
export function readCsvRows(content: Chunks, separator: string, options: RecordOptions = {}): AsyncIterable<CsvRow[]> {
  return parseStream(content, (reader) => parseRows(reader, separator, options));
}

function faultOf({ cells, isRunOn }: CsvRow, names: readonly string[]): string | undefined {
  if (isRunOn) return NEVER_CLOSED;
  if (filled(cells) <= names.length && cells.length >= filled(names)) return undefined;
  const advice = 'Quote any cell that holds the separator or a line break';
  return `it has ${cells.length} cell${cells.length === 1 ? '' : 's'}, and the header has ${names.length}. ${advice}`;
}

export async function* readCsv(content: Chunks, separator: string, options: ReaderOptions): RecordRuns {
  let names: string[] | undefined;
  function* recordsOf(rows: readonly CsvRow[]): Iterable<FileRecord> {
    for (const row of rows) {
      const place = `line ${row.line}`;
      if (!names) {
        names = row.cells.map((cell) => cell.trim());
        const twice = names.find((name, index, all) => name !== '' && all.indexOf(name) < index);
        if (twice) throw new Damage(`${place}: two columns are named "${twice.slice(0, 60)}". Rename one`);
        continue;
      }
      const fault = faultOf(row, names);
      if (fault) options.skip(new Damage(`${place}: ${fault}`));
      else yield { place, values: Object.fromEntries(names.map((name, index) => [name, row.cells[index] ?? ''])) };
    }
  }
  for await (const rows of readCsvRows(content, separator, options)) yield recordsOf(rows);
}
