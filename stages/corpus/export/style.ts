import { basename } from 'node:path';
import type { TokenFormat } from '../../../lib/formats/token-files.js';
import { UsageError } from '../../../lib/messages/errors.js';
import { DOCUMENT_COLUMNS } from '../../../schemas/corpus.js';

/** The format of an export and the names of its files, from what the user asked for. */

export interface Style {
  readonly format: 'jsonl' | 'parquet' | 'text' | 'model' | TokenFormat;
  readonly compression: 'none' | 'gzip' | 'snappy' | 'zstd';
  readonly isOneFile: boolean;
}

export const MODEL_STYLE: Style = { format: 'model', compression: 'none', isOneFile: false };

export type Asked = Partial<
  Pick<Style, 'format' | 'compression'> & { to: string; 'partition-by': string; card: boolean }
>;

const EXTENSIONS = {
  jsonl: 'jsonl',
  parquet: 'parquet',
  text: 'txt',
  megatron: 'bin',
  nanotron: 'ds',
  model: 'safetensors',
} as const;
const FORMATS = { json: 'jsonl', jsonl: 'jsonl', parquet: 'parquet', txt: 'text' } as const;
const COMPRESSIONS = {
  jsonl: ['none', 'gzip'],
  parquet: ['snappy', 'zstd'],
  text: ['none', 'gzip'],
  megatron: ['none'],
  nanotron: ['none'],
  model: ['none'],
} as const;
const WRITTEN_ENDING = /\.(jsonl?|txt|parquet)(\.gz)?$/;
/** A folder may have a dot in its name, as in `corpus.fr`, so only the endings of known kinds of file are refused. */
const OTHER_ENDINGS = [
  /\.(jsonl?|txt|parquet)\.[a-z][a-z\d]{0,5}$/,
  /(\.[a-z]+)?\.(gz|gzip|zstd?|bz2?|bzip2|xz|lz4|lzma|lzo|snappy|zip|7z|rar|tar|tgz)$/,
  /\.([ctp]sv|ndjson|jsonlines|ldjson|jl|text|xml|html?|ya?ml|conllu?|warc|wet|xlsx?|ods|docx?|pdf)$/,
  /\.(arrow|feather|ipc|pq|parq|orc|avro|lance|db|sqlite3?|duckdb|sql|h5|hdf5|np[yz]|pkl|pickle|bin|idx|tfrecords?)$/,
];

export const PART_NAME = /^part-\d{5,}-of-\d{5,}\.((jsonl|parquet|txt)(\.gz)?|bin|idx|ds(\.index|\.metadata)?)$/;
export const CARD_NAME = 'README.md';

export function isTokenFormat(format: Style['format']): format is TokenFormat {
  return format === 'megatron' || format === 'nanotron';
}

function endingOf(to: string): { ending?: string; format?: Style['format']; isGzip: boolean } {
  const [ending, extension, gz] = WRITTEN_ENDING.exec(to.toLowerCase()) ?? [];
  return { ending, format: FORMATS[extension as keyof typeof FORMATS], isGzip: gz !== undefined };
}

/** The ending of a name in lower case, if it is that of a known kind of file. */
export function fileEndingOf(name: string): string | undefined {
  return [WRITTEN_ENDING, ...OTHER_ENDINGS].map((ending) => ending.exec(name)?.[0]).find(Boolean);
}

export function styleOf(asked: Asked): Style {
  const named = endingOf(asked.to ?? '');
  const format = asked.format ?? named.format ?? 'jsonl';
  const compression = asked.compression ?? (named.isGzip ? 'gzip' : COMPRESSIONS[format][0]);
  return { format, compression, isOneFile: named.format !== undefined && format !== 'parquet' };
}

/** Refuses a style that cannot be written, or that the name of the destination contradicts. */
export function checkStyle(asked: Asked): void {
  const { format, compression, isOneFile } = styleOf(asked);
  const forTables = (['partition-by', 'card'] as const).find((parameter) => asked[parameter]);
  if (forTables && (isOneFile || (format !== 'jsonl' && format !== 'parquet')))
    throw new UsageError(`"${forTables}" needs a folder as "to", and the format jsonl or parquet`);
  if (DOCUMENT_COLUMNS.includes(asked['partition-by'] ?? ''))
    throw new UsageError('"partition-by" takes its column out of the files, so it cannot be id, url or text');
  const name = basename(asked.to ?? '').toLowerCase();
  const named = endingOf(name);
  const other = named.ending ? undefined : fileEndingOf(name);
  if (other) {
    throw new UsageError(
      `"to" ends in ${other}, which export cannot write. ` +
        'Name a folder, or a file that ends in .jsonl, .txt, .jsonl.gz or .txt.gz.',
    );
  }
  const allowed: readonly string[] = COMPRESSIONS[format];
  if (!allowed.includes(compression)) {
    throw new UsageError(`the compression of ${format} is ${allowed.join(' or ')}, not ${compression}`);
  }
  if (named.format && (named.format !== format || named.isGzip !== (compression === 'gzip'))) {
    throw new UsageError(`"to" ends in ${named.ending}, but the format is ${format}, with compression ${compression}`);
  }
}

export function extensionOf({ format, compression }: Style): string {
  return `.${EXTENSIONS[format]}${compression === 'gzip' ? '.gz' : ''}`;
}

/** A name tells how many files a whole export has. */
export function partName(index: number, count: number, style: Style): string {
  const padded = (number: number): string => String(number).padStart(5, '0');
  return `part-${padded(index)}-of-${padded(count)}${extensionOf(style)}`;
}
