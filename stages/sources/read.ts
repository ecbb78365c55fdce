import type { Field } from 'apache-arrow';
import { z } from 'zod';
import { choice, sources } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { groupBy } from '../../lib/algorithms/collections.js';
import { packFields, unpackFields } from '../../lib/arrow/packed-fields.js';
import { type DocumentFormat, documentFormatOf, formatOfNumbered } from '../../lib/formats/document-files.js';
import type { SourceDocument, Tally } from '../../lib/formats/documents.js';
import { isPacked, unpackedName } from '../../lib/formats/file-names.js';
import { readPlainText } from '../../lib/formats/plain-text.js';
import { readRecordDocuments } from '../../lib/formats/record-documents.js';
import { Damage } from '../../lib/io/damage.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { DOCUMENT_COLUMNS, documents } from '../../schemas/corpus.js';
import { contentOf, emitDocuments, onError } from './documents.js';
import { typeConflicts } from './other-columns.js';
import { SourceFile } from './source-file.js';

function column(description: string): z.ZodOptional<z.ZodString> {
  return z.string().min(1).optional().describe(`${description} A dot reaches into a nested column.`);
}

const params = z.strictObject({
  files: sources().describe(
    'Files or folders of JSON, CSV, Parquet or text, plain or packed with gzip, zstd, bzip2 or xz.',
  ),
  format: choice('jsonl', 'json', 'csv', 'tsv', 'parquet', 'text')
    .optional()
    .describe("By default, each file's extension tells."),
  'text-column': column('By default `text`, `content` or `raw_content`.'),
  'id-column': column("By default `id`, or OSCAR's record id. Without any, documents are numbered."),
  'url-column': column('By default `url`, or where OSCAR or datatrove keep it.'),
  columns: z
    .union([z.literal('all'), z.string().transform((name) => [name]), z.array(z.string())], {
      error: 'expected "all", or a list of names',
    })
    .default('all')
    .describe('The other columns to keep, with their types: `all`, or a list of names, which may be empty.'),
  document: choice('line', 'paragraph', 'file')
    .default('line')
    .describe('What one document is in a text file. Blank lines part paragraphs.'),
  'on-error': onError(),
});

type Params = z.infer<typeof params>;
type ReadParams = Omit<Params, 'files' | 'format'>;
/**
 * The format that a file's name implies. A name never enters a key, so the format is passed as the source's `part`,
 * which does.
 */
type Part = { format: DocumentFormat | 'numbered'; isPacked: boolean };

/** Shorter than any compressed file, and too short to be known by its first bytes. */
const TOO_SHORT_BYTES = 6;
const OTHER_FILES: [RegExp, string][] = [
  [/\.wet$/, 'Use crawl-sample for WET files'],
  [/\.warc$/, 'Use warc for WARC files, followed by extract'],
  [/\.xml$/, 'Use wikipedia for MediaWiki dumps'],
  [/\.(tar|tgz|zip|7z|rar)$/, 'It is an archive: unpack it, and name the files that it holds'],
  [/\.(xlsx?|ods)$/, 'It is a spreadsheet: save it as CSV'],
];

function partOf({ location }: Source, given?: DocumentFormat): Part {
  const format = given ?? documentFormatOf(location);
  if (format) return { format, isPacked: isPacked(location) };
  const [, advice = 'Set format, or leave the file out with a !pattern in files'] =
    OTHER_FILES.find(([extension]) => extension.test(unpackedName(location))) ?? [];
  throw new UsageError(`${location}: its extension is none of .jsonl, .json, .csv, .tsv, .parquet and .txt. ${advice}`);
}

function documentsOf(
  format: DocumentFormat,
  source: Source,
  task: Task<ReadParams>,
  tally: Tally,
): AsyncIterable<SourceDocument> {
  const { document, 'text-column': text, 'id-column': id, 'url-column': url } = task.params;
  if (format === 'text') return readPlainText(contentOf(source, task), document, tally);
  return readRecordDocuments(format, SourceFile.of(source, task), { text, id, url }, tally, task.params.columns);
}

async function read(source: Source, task: Task<ReadParams>): Promise<void> {
  const part = source.part as Part;
  const { size = Infinity, location } = source;
  const format =
    part.format === 'numbered' ? await formatOfNumbered(() => SourceFile.of(source, task).bytes()) : part.format;
  const readDocuments = (tally: Tally): AsyncIterable<SourceDocument> => {
    if (part.isPacked && size < TOO_SHORT_BYTES) throw new Damage(`byte ${size}: the file is truncated`);
    return documentsOf(format, source, task, tally);
  };
  const others = await emitDocuments(source, task, readDocuments, documents, () => {
    task.count('files', 'empty');
    // Spark writes a file for a partition with no row. A Parquet footer proves that such a file is whole.
    if (format !== 'parquet') task.warn(`${location}: the file is empty${size > 0 ? ': it holds no record' : ''}`);
  });
  if (others.length > 0) task.summarise(packFields(others));
}

function warn(_: unknown, task: Task<{ warnings: string[] }>): void {
  for (const warning of task.params.warnings) task.warn(warning);
}

function checkChosen(chosen: Params['columns'], found: readonly Field[]): void {
  const names = [...DOCUMENT_COLUMNS, ...new Set(found.map(({ name }) => name.toLowerCase()))];
  const absent = chosen === 'all' ? undefined : chosen.find((name) => !names.includes(name.toLowerCase()));
  if (absent)
    throw new UsageError(`"columns" names "${absent}", which no file has. Leave "columns" out to see them all`);
}

export default defineStage({
  name: 'read',
  version: 3,
  corrections: {
    2: 'Parquet ids were rounded, bad pages and binary files were read, and <doc> tags stayed in the text',
    3: 'it dropped every column but the id, the URL and the text',
  },
  summary: 'Reads documents from JSON Lines, JSON, CSV, Parquet or text files.',
  params,
  output: 'documents',
  phases: { read, warn },
  async flow(flow) {
    const { files, format, ...readParams } = flow.params;
    const parts = files.map((source) => ({ ...source, part: partOf(source, format) }));
    const { shards, summaries } = await flow.source<ReadParams, string | undefined>(read, parts, readParams);
    const filled = files.find(({ size }) => size !== 0);
    if (filled && readParams['on-error'] === 'stop' && shards.every(({ rows }) => rows === 0)) {
      const others = files.length > 1 ? ', and neither does any other file' : '';
      throw new DataError(`${filled.location}: it holds no record, only a header, a schema or blank lines${others}`);
    }
    const distinct = groupBy(
      [...summaries.keys()].filter((at) => summaries[at]),
      (at) => summaries[at] as string,
    );
    const schemas = [...distinct].map(([packed, [at]]) => ({
      location: shownPath(files[at].location),
      fields: unpackFields(packed),
    }));
    if (filled && !flow.isTrial)
      checkChosen(
        readParams.columns,
        schemas.flatMap(({ fields }) => fields),
      );
    const warnings = typeConflicts(schemas);
    if (warnings.length > 0) await flow.gather(warn, [], { warnings });
    return { shards };
  },
});
