import { Float64, Int32, type Schema, Utf8 } from 'apache-arrow';
import { listOf, schemaOf } from './fields.js';

/** `url` is empty where the source has none. A stage may add columns, and filters pass them on. */
export const documents: Schema = schemaOf({ id: new Utf8(), url: new Utf8(), text: new Utf8() });

/** Web pages. `date` is when the crawler fetched the page, in ISO 8601. `html` is decoded, whatever charset it names. */
export const pages: Schema = schemaOf({ id: new Utf8(), url: new Utf8(), date: new Utf8(), html: new Utf8() });

/** The column that holds the bulk of a document, and that of a page. */
export const BODY_COLUMNS: readonly string[] = ['text', 'html'];

export const DOCUMENT_COLUMNS: readonly string[] = documents.fields.map(({ name }) => name);

/**
 * `bytes` is the text's UTF-8 length. `line_ends` holds, for each line, the index in `ids` just past its last token.
 * A token with line feeds belongs to the first line that it ends, so the lines together always hold every id.
 */
export const tokens: Schema = schemaOf({
  id: new Utf8(),
  bytes: new Int32(),
  ids: listOf(new Int32()),
  line_ends: listOf(new Int32()),
});

const sequenceColumns = { id: new Utf8(), split: new Utf8(), ids: listOf(new Int32()) };

/** `split` is `train` or `validation`. `ids` has its special tokens and no padding. */
export const sequences: Schema = schemaOf(sequenceColumns);

/** `ids` stays unmasked: the model sees `replacements[i]` at `positions[i]`, and must predict what `ids` has there. */
export const maskedSequences: Schema = schemaOf({
  ...sequenceColumns,
  positions: listOf(new Int32()),
  replacements: listOf(new Int32()),
});

/** A row of the paper's Table 1. Counts are doubles, exact up to 2⁵³. The quantiles are of tokens per document. */
export const corpusStatistics: Schema = schemaOf({
  documents: new Float64(),
  bytes: new Float64(),
  tokens: new Float64(),
  p5: new Int32(),
  p50: new Int32(),
  p95: new Int32(),
});

/** The spread of a column, with a row for each `group`. `bytes` is of the group's text. Percentiles are nearest-rank. */
export const columnStatistics: Schema = schemaOf({
  column: new Utf8(),
  group: new Utf8(),
  ...Object.fromEntries(
    ['documents', 'bytes', 'nulls', 'mean', 'min', 'p5', 'p25', 'p50', 'p75', 'p95', 'max'].map((name) => [
      name,
      new Float64(),
    ]),
  ),
});

/** What a filter removed: a whole document (`line` is 0), or one of its lines, counted from 1. */
export const rejects: Schema = schemaOf({
  id: new Utf8(),
  url: new Utf8(),
  line: new Int32(),
  reason: new Utf8(),
  text: new Utf8(),
});

/** The files that `export` wrote. */
export const exportedFiles: Schema = schemaOf({
  file: new Utf8(),
  rows: new Float64(),
  size: new Float64(),
  sha256: new Utf8(),
});
