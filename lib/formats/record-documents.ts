/// <reference lib="es2024.string" />

import { Damage } from '../io/damage.js';
import { type ColumnNames, type ColumnPaths, documentAt, findColumns, labelOf, valueAt } from './document-columns.js';
import { MOST_RECORD_BYTES, RECORD_LIMIT, type RecordName, type SourceDocument, type Tally } from './documents.js';
import { type ColumnChoice, otherColumnsOf, otherNames } from './other-values.js';
import { isRow } from './records/record.js';
import { type FileRecord, type RecordFile, type RecordFormat, type Row, readRecordRuns } from './records.js';

/** Documents from the columns of records. */

function shapeOf(names: readonly string[]): Row {
  return Object.fromEntries(names.map((name) => [name, '']));
}

export function isHeaderOfDocuments(cells: readonly string[], names: ColumnNames): boolean {
  return typeof findColumns(shapeOf(cells), { text: names.text }) !== 'string';
}

/** Elasticsearch's bulk files, such as Wikimedia's Cirrus dumps, put a line with the id before each document. */
export function isBulkAction(values: Row): boolean {
  return isRow(values.index) && Object.keys(values).length === 1;
}

/** Tables that were joined end to end have a header at the start of each. */
function repeatsHeader(values: Row): boolean {
  const columns = Object.entries(values);
  return columns.length > 1 && columns.every(([name, cell]) => (cell as string).trim() === name);
}

function documentOf({ values, asWritten }: FileRecord, paths: ColumnPaths): SourceDocument | undefined | string {
  const document = documentAt(values, paths);
  if (typeof document !== 'object') return document;
  if (document.text.length > MOST_RECORD_BYTES) return `its text passes ${RECORD_LIMIT}`;
  const id = valueAt(values, paths.id);
  if (!asWritten || typeof id !== 'number' || Number.isSafeInteger(id)) return document;
  // A double would round a 64-bit id, and make neighbours equal.
  return { ...document, id: valueAt(asWritten(), paths.id) as string };
}

function nameOf(values: Row, { id, url }: ColumnPaths): RecordName {
  return { id: labelOf(valueAt(values, id)), url: labelOf(valueAt(values, url)) };
}

export async function* readRecordDocuments(
  format: RecordFormat,
  file: RecordFile,
  names: ColumnNames,
  tally: Tally,
  choice: ColumnChoice = [],
): AsyncIterable<SourceDocument> {
  const isTable = format === 'csv' || format === 'tsv';
  /** Known once, where every record has the same columns. */
  let fixedPaths: ColumnPaths | undefined;
  let bulkId: string | undefined;

  function fixPaths(shape: Row, place = ''): ColumnPaths {
    const paths = findColumns(shape, names);
    if (typeof paths === 'string') throw new Damage(place + paths);
    if (!paths.id) file.willNumber?.();
    fixedPaths = paths;
    return paths;
  }

  const runs = readRecordRuns(format, file, {
    skip: (damage, records) => tally.skip(damage, records),
    isHeader: (cells) => isHeaderOfDocuments(cells, names),
    pickColumns: (shape) => [...new Set(Object.values(fixPaths(shape)).flatMap((path) => path?.[0] ?? []))],
    typedColumns: {
      pick: (shape) => otherNames(shape, fixPaths(shape), choice),
      onFault(name, { message }) {
        tally.count('row groups with an unreadable column', name);
        tally.warn(`the column "${name}" cannot be read, and is null in ${message}. Leave it out with "columns"`);
      },
    },
    keepsBytes: true,
  });
  for await (const records of runs) {
    for (const record of records) {
      const { values, place } = record;
      const paths =
        fixedPaths ?? (isTable ? fixPaths(values, `the header above ${place}: `) : findColumns(values, names));
      if (typeof paths === 'string' && isBulkAction(values)) {
        bulkId = labelOf((values.index as Row)._id);
        continue;
      }
      const document = typeof paths === 'string' ? paths : documentOf(record, paths);
      if (typeof document === 'string') tally.skip(new Damage(`${place}: ${document}`));
      else if (document === undefined || (isTable && document.text === ''))
        tally.drop('no-text', nameOf(values, paths as ColumnPaths));
      else if (isTable && repeatsHeader(values)) tally.drop('repeated-header');
      else {
        // JSON can escape half of a surrogate pair, which becomes U+FFFD in UTF-8.
        const { text } = document;
        if (typeof text === 'string' && !text.isWellFormed()) tally.count('documents repaired', 'lone-surrogate');
        const others =
          format === 'parquet' ? record.typed : otherColumnsOf(record, paths as ColumnPaths, choice, text.length);
        yield { ...document, id: document.id || bulkId, others };
      }
      bulkId = undefined;
    }
  }
}
