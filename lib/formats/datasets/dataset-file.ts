import { type Chunks, parseStream } from '../../io/byte-reader.js';
import { Damage } from '../../io/damage.js';
import { DataError } from '../../messages/errors.js';
import type { Tally } from '../documents.js';
import type { CsvRow } from '../records/csv.js';
import {
  type FileRecord,
  type RecordFile,
  type RecordFormat,
  type RecordOptions,
  readRecords,
  recordFormatOf,
} from '../records.js';
import { readLines } from '../text-lines.js';
import { MOST_WORDS } from './sentence.js';

export interface Line {
  readonly number: number;
  readonly text: string;
}

/** The number of a line, or the place of a record. */
export type Place = number | string;

/** Enough to tell a table's separator and columns. */
export const SAMPLE_LINES = 200;
const HEAD_BYTES = 2 ** 16;
const JSON_START = /^\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|^\s*\[\s*\]\s*$/;

/** Looks ahead: `all` gives the first items again. */
export async function sampled<Item>(
  items: AsyncIterable<Item>,
  size = SAMPLE_LINES,
): Promise<{ sample: Item[]; all: AsyncIterable<Item> }> {
  const rest = items[Symbol.asyncIterator]();
  const sample: Item[] = [];
  while (sample.length < size) {
    const { done, value } = await rest.next();
    if (done) break;
    sample.push(value);
  }
  async function* all(): AsyncGenerator<Item> {
    try {
      yield* sample;
      yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { sample, all: all() };
}

/** A dataset's file, read once as lines, rows or records, with errors that name the file and the place. */
export class DatasetFile {
  #content?: Chunks;

  constructor(
    private readonly name: string,
    private readonly file: RecordFile,
    readonly counts: Pick<Tally, 'drop' | 'count'>,
  ) {}

  /** Datasets have any extension, so the form of a text file is known by how it begins. */
  async hasRecords(): Promise<boolean> {
    return this.#isParquet || JSON_START.test(await this.head());
  }

  /** How the text begins. Looking consumes none of it. */
  async head(): Promise<string> {
    const blocks = parseStream(this.#bytes(), (reader) => reader.blocks(HEAD_BYTES));
    const { sample, all } = await sampled(this.#named(blocks), 1);
    this.#content = all;
    return sample[0]?.toString() ?? '';
  }

  async *lines(): AsyncGenerator<Line> {
    if (this.#isParquet) this.refuse('it is a Parquet file, where lines of text are expected');
    const skip = (damage: Damage): never => this.refuse(damage.message);
    for await (const lines of this.#named(readLines(this.#bytes(), { skip }))) {
      for (const { number, bytes } of lines) yield { number, text: bytes.toString() };
    }
  }

  async *rows(isHeader: RecordOptions['isHeader']): AsyncGenerator<CsvRow> {
    const { readCsvRows } = await import('../records/csv.js');
    for await (const rows of this.#named(readCsvRows(this.#bytes(), ',', { isHeader }))) yield* rows;
  }

  /** The format that its extension names, or else JSON or CSV by how it begins. CSV finds its own separator. */
  async tableFormat(): Promise<RecordFormat> {
    return recordFormatOf(this.name) ?? ((await this.hasRecords()) ? 'json' : 'csv');
  }

  records(
    options: RecordOptions,
    format: RecordFormat = this.#isParquet ? 'parquet' : 'json',
  ): AsyncIterable<FileRecord> {
    const file = {
      path: () => this.file.path(),
      ranged: async () => this.file.ranged?.(),
      content: () => this.#bytes(),
    };
    return this.#named(readRecords(format, file, options));
  }

  refuse(cause: string): never {
    throw new DataError(`${this.name}: ${cause}`);
  }

  fail(place: Place, cause: string): never {
    this.refuse(`${typeof place === 'number' ? `line ${place}` : place}: ${cause}`);
  }

  checkLength(place: Place, words: number): void {
    if (words > MOST_WORDS) this.fail(place, `the sentence passes ${MOST_WORDS} words. Are sentence breaks missing?`);
  }

  get #isParquet(): boolean {
    return recordFormatOf(this.name) === 'parquet';
  }

  #bytes(): Chunks {
    return this.#content ?? this.file.content();
  }

  async *#named<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
    try {
      yield* items;
    } catch (error) {
      if (error instanceof Damage) this.refuse(error.message);
      throw error;
    }
  }
}
