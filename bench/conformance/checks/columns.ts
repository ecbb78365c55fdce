import { basename } from 'node:path';
import { sha256 } from '../../../lib/algorithms/hashing.js';
import { atMost, data, pipeline, project, python, type Row, same } from '../harness.js';

/** Columns, scores, Hive folders and token files, as the tools of their users read them. */

const TEXT_COLUMNS = {
  'angry-tweets-test-00000-of-00001.parquet': 'text',
  'datapage_v2.snappy.parquet': 'a',
  'delta_byte_array.parquet': 'c_customer_id',
  'lz4_raw_compressed_larger.parquet': 'a',
  'wikipedia-fr-piaf.gzip.parquet': 'text',
  'wikipedia-fr-piaf.snappy.parquet': 'text',
  'wikipedia-fr-piaf.zstd.parquet': 'text',
};
const LABELS = ['fr', 'en', 'br'];
const WINDOW = 512;
const DETECTOR = data('models/lid.176.ftz');
const CRAWL = { use: 'crawl-sample', files: data('crawl/*00000*.warc.wet.gz') };

async function* roundTrips(): AsyncIterable<Row> {
  const everyType = project.at('every-type.parquet');
  python('columns', { call: 'write_every_type', path: everyType });
  const files = Object.entries(TEXT_COLUMNS).map(([name, text]) => [data('parquet', name), text]);
  for (const [original, text] of [...files, [everyType, 'text']]) {
    const to = `columns-${basename(original, '.parquet').replaceAll('.', '-')}`;
    await pipeline({
      docs: { use: 'read', files: original, 'text-column': text },
      prose: { use: 'quality-filter', from: 'docs', language: 'fr', thresholds: 'off' },
      named: { use: 'where', from: 'prose', keep: "id != ''" },
      unique: { use: 'dedup', from: 'named', unit: 'document' },
      out: { use: 'export', from: 'unique', format: 'parquet', to },
    });
    const differing = python('columns', { call: 'differing_columns', original, text, export: project.at(to) });
    yield same(`columns: pyarrow finds other values or types after ${basename(original)}`, differing, []);
  }
}

async function* scores(): AsyncIterable<Row> {
  const stages = LABELS.map((label, at) => [
    label,
    { use: 'classify', from: LABELS[at - 1] ?? 'crawl', model: DETECTOR, label, column: label },
  ]);
  await pipeline({ crawl: CRAWL, ...Object.fromEntries(stages) });
  // fastText's reader would end a text at this token.
  const rows = (await project.cat(LABELS[LABELS.length - 1])).filter(({ text }) => !text.includes('</s>'));
  const job = { call: 'probabilities', model: DETECTOR, labels: LABELS, texts: rows.map(({ text }) => text) };
  for (const [at, theirs] of python<number[][]>('columns', job).entries()) {
    const gap = Math.max(...rows.map((row, index) => Math.abs(row[LABELS[at]] - theirs[index])));
    yield atMost(`classify: largest gap to fastText for "${LABELS[at]}", in ${rows.length} documents`, gap, 1e-4);
  }
}

async function* hiveFolders(): AsyncIterable<Row> {
  await pipeline({
    crawl: CRAWL,
    labelled: { use: 'language-filter', from: 'crawl', language: 'all', model: DETECTOR },
    spread: { use: 'stats', from: 'labelled', by: 'language' },
    out: { use: 'export', from: 'labelled', format: 'parquet', to: 'hive', 'partition-by': 'language', card: true },
  });
  const expected = (await project.cat('spread')).map(({ group, documents }) => [group, documents]).sort();
  const job = { call: 'rows_by_partition', folder: project.at('hive'), cache: project.at('hugging-face') };
  for (const [reader, counts] of Object.entries(python<Record<string, object>>('columns', job)))
    yield same(`partition-by: ${reader} finds each language's rows`, Object.entries(counts).sort(), expected);
}

async function* tokenFiles(): AsyncIterable<Row> {
  await pipeline({
    docs: { use: 'read', files: data('wiki/wikipedia-fr-piaf.jsonl.gz') },
    tokens: { use: 'tokenize', from: 'docs', tokenizer: data('models/camembert-tokenizer/tokenizer.json'), eos: true },
    megatron: { use: 'export', from: 'tokens', format: 'megatron', to: 'megatron' },
    nanotron: { use: 'export', from: 'tokens', format: 'nanotron', to: 'nanotron' },
  });
  const documents = (await project.cat('tokens')).map(({ ids }) => ids);
  const digest = (value: unknown): string => sha256(JSON.stringify(value));
  const indexed = python('columns', { call: 'megatron_documents', folder: project.at('megatron') });
  yield same("export: Megatron's reader finds the ids of each document", digest(indexed), digest(documents));
  const ids = documents.flat();
  const windows = python<number[][]>('columns', {
    call: 'nanotron_windows',
    folder: project.at('nanotron'),
    length: WINDOW,
  });
  yield same(
    "export: datatrove's reader finds the ids",
    digest(windows.flat()),
    digest(ids.slice(0, ids.length - (ids.length % WINDOW))),
  );
}

export default async function* check(): AsyncIterable<Row> {
  for (const rows of [roundTrips, scores, hiveFolders, tokenFiles]) yield* rows();
}
