import type { Chunks } from '../io/byte-reader.js';
import { unpackedName } from './file-names.js';
import { readJson } from './records/json.js';
import type { FileRecord, RangedFile, RecordOptions, RecordRuns } from './records/record.js';

/** The one way to the records of a file. What is wrong with the file is thrown, or skipped, as `Damage`. */

export type { FileRecord, RangedFile, RecordOptions, Row } from './records/record.js';

/** `jsonl` and `json` are read alike, since either name is given to files of the other kind. */
export type RecordFormat = 'jsonl' | 'json' | 'csv' | 'tsv' | 'parquet';

export interface RecordFile {
  /** Its unpacked bytes. */
  content(): Chunks;
  /** Where it lies on a disk. Only Parquet, which is read from its end, asks for this. */
  path(): string | Promise<string>;
  /** What Parquet takes in place of `path`, if the file is remote and its server gives ranges. */
  ranged?(): Promise<RangedFile | undefined>;
  /** Hears, before any row is read, that its documents have no ids of their own. */
  willNumber?(): void;
}

const EXTENSIONS: [RegExp, RecordFormat][] = [
  [/\.(jsonl|ndjson|jsonlines)$/, 'jsonl'],
  [/\.json$/, 'json'],
  [/\.csv$/, 'csv'],
  [/\.(tsv|tab)$/, 'tsv'],
  [/\.(parquet|parq|pq)$/, 'parquet'],
];

/** The format that a path or a URL names, if it is one of records. */
export function recordFormatOf(location: string): RecordFormat | undefined {
  const name = unpackedName(location);
  return EXTENSIONS.find(([extension]) => extension.test(name))?.[1];
}

/** A file's records in runs, which spare an `await` for each. */
export async function* readRecordRuns(format: RecordFormat, file: RecordFile, options: RecordOptions = {}): RecordRuns {
  const skip: RecordOptions['skip'] = (damage, records) => {
    if (!options.skip) throw damage;
    options.skip(damage, records);
  };
  if (format === 'parquet') {
    const { readParquet } = await import('./records/parquet.js');
    yield* readParquet((await file.ranged?.()) ?? (await file.path()), { ...options, skip });
  } else if (format === 'csv' || format === 'tsv') {
    const { readCsv } = await import('./records/csv.js');
    yield* readCsv(file.content(), format === 'tsv' ? '\t' : ',', { ...options, skip });
  } else {
    format satisfies 'json' | 'jsonl';
    yield* readJson(file.content(), { skip });
  }
}

export async function* readRecords(
  format: RecordFormat,
  file: RecordFile,
  options: RecordOptions = {},
): AsyncGenerator<FileRecord> {
  for await (const run of readRecordRuns(format, file, options)) yield* run;
}
