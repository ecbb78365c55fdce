import { sha256 } from '../../../lib/algorithms/hashing.js';
import { data, pipeline, python, type Row, same } from '../harness.js';

/** Other tools must find in our exports the rows that `affinage cat` prints. */

const TABLE_READERS = ['datasets', 'DuckDB', 'pyarrow'];
const COLUMNS = { docs: ['id', 'url', 'text'], tokens: ['id', 'bytes', 'ids', 'line_ends'], articles: ['text'] };
const EXPORTS = [
  { from: 'docs', format: 'jsonl', compression: 'none' },
  { from: 'docs', format: 'jsonl', compression: 'gzip' },
  { from: 'docs', format: 'parquet', compression: 'snappy' },
  { from: 'docs', format: 'parquet', compression: 'zstd' },
  { from: 'tokens', format: 'jsonl', compression: 'none' },
  { from: 'tokens', format: 'parquet', compression: 'snappy' },
  { from: 'articles', format: 'text', compression: 'none' },
] as const;

const nameOf = ({ from, format, compression }: (typeof EXPORTS)[number]): string => `${from}-${format}-${compression}`;

export default async function* check(): AsyncIterable<Row> {
  const project = await pipeline({
    docs: { use: 'read', files: [data('wet/oscar-22-sample.jsonl.gz'), data('wiki/vikidia-fr.jsonl.gz')] },
    articles: { use: 'read', files: data('wiki/wikipedia-fr-piaf.jsonl.gz') },
    tokens: { use: 'tokenize', from: 'docs', tokenizer: data('models/camembert-tokenizer/tokenizer.json') },
    ...Object.fromEntries(EXPORTS.map((stage) => [nameOf(stage), { use: 'export', ...stage, to: nameOf(stage) }])),
  });
  const expected: Record<string, string> = {};
  for (const [stage, columns] of Object.entries(COLUMNS)) {
    const cells = (await project.cat(stage)).map((row) => columns.map((column) => row[column]));
    // Text holds no blank line within a document.
    const kept = stage === 'articles' ? cells.map(([text]) => [text.replace(/\n\s*\n/g, '\n')]) : cells;
    expected[stage] = sha256(JSON.stringify(kept));
  }

  const cases = EXPORTS.flatMap((stage) =>
    (stage.format === 'text' ? ['Python'] : TABLE_READERS).map((reader) => ({ reader, stage })),
  );
  const readings = cases.map(({ reader, stage }) => ({
    reader,
    folder: project.at(nameOf(stage)),
    format: stage.format,
    columns: COLUMNS[stage.from],
  }));
  const digests = python<string[]>('exports', { readings, cache: project.at('hugging-face') });
  for (const [index, { reader, stage }] of cases.entries()) {
    yield same(`export: ${reader} reads ${nameOf(stage)}`, digests[index], expected[stage.from]);
  }
}
