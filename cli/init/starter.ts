/** The pipeline that `init` writes. */

export type Reader = 'crawl-sample' | 'warc' | 'read' | 'wikipedia';

/** The values that go into the template. All but `reader` are already written as YAML. */
interface Starter {
  readonly reader: Reader;
  readonly document?: string;
  readonly textColumn?: string;
  readonly schema: string;
  readonly files: string;
  readonly language: string;
  readonly detector: string;
  readonly to: string;
}

const READER_NOTES: Record<Reader, string> = {
  'crawl-sample': 'The pages of WET files. With "on-error: skip", a damaged file is counted and passed over.',
  warc: 'The HTML of WARC files, which is too large to store twice. With "on-error: skip", a damaged file is passed over.',
  read: '"text-column" names the column of the text. In a text file, "document" may be line, paragraph or file.',
  wikipedia: 'The articles of a dump, as plain text.',
};

const BY_LINE = `# Keeps the lines of 100 characters or more that are surely in your language, as OSCAR does.
  # With "level: document", whole pages are kept or dropped, as in CCNet.`;
const BY_DOCUMENT = `# Keeps the documents that are in your language. With "level: line", each line is judged alone.`;
const EXTRACT = `
  # Takes each page's main text, without its menus and footers. "favor" may be precision or recall.
  texts: { use: extract, from: pages }
`;

export function starterPipeline(starter: Starter): string {
  const { reader, document, textColumn, schema, files, language, detector, to } = starter;
  const settings = (document ? `, document: ${document}` : '') + (textColumn ? `, text-column: ${textColumn}` : '');
  const isHtml = reader === 'warc';
  const isCrawl = reader === 'crawl-sample';
  return `# yaml-language-server: $schema=${schema}
# "affinage stages" lists the kinds of stage, and "affinage stages dedup" gives the parameters of one.

# Change one for a single run with --set, as in --set language=de. Paths are relative to this file.
vars:
  files: ${files}
  language: ${language}
  # A fastText model such as lid.176.bin. Without one, a slower built-in detector knows 60 languages.
  ${`detector: ${detector}`.trim()}

stages:
  # ${READER_NOTES[reader]}
  pages: { use: ${reader}, files: "\${files}"${settings}${isHtml ? ', store: false' : ''} }
${isHtml ? EXTRACT : ''}
  ${isCrawl ? BY_LINE : BY_DOCUMENT}
  filtered: { use: language-filter, from: ${isHtml ? 'texts' : 'pages'}, language: "\${language}", level: ${isCrawl ? 'line' : 'document'}, model: "\${detector}" }

  # Joins the thin shards that a filter leaves.
  full: { use: compact, from: filtered }

  # Keeps the first copy of each ${isCrawl ? 'line' : 'document'}. "use: near-dedup" finds documents that are nearly the same.
  unique: { use: dedup, from: full, unit: ${isCrawl ? 'line' : 'document'} }

  # For a filter of your own, uncomment this, and let "corpus" read from it.
  # mine: { use: ./my-filter.js, from: unique, keep-rejected: true }

  # A folder for DuckDB, pandas or Hugging Face datasets. The format may also be jsonl or text.
  corpus: { use: export, from: unique, format: parquet, to: ${to} }
`;
}
