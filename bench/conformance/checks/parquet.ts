import { sha256 } from '../../../lib/algorithms/hashing.js';
import { data, pipeline, python, type Row, same } from '../harness.js';

/** `read` against pyarrow, on Parquet files of several writers, codecs and encodings. */

const TEXT_COLUMNS = Object.entries({
  'angry-tweets-test-00000-of-00001': 'text',
  'datapage_v2.snappy': 'a',
  delta_byte_array: 'c_email_address',
  lz4_raw_compressed_larger: 'a',
  'wikipedia-fr-piaf.gzip': 'text',
  'wikipedia-fr-piaf.snappy': 'text',
  'wikipedia-fr-piaf.zstd': 'text',
});

export default async function* check(): AsyncIterable<Row> {
  const files = TEXT_COLUMNS.map(([name, column]) => [data(`parquet/${name}.parquet`), column]);
  const stages = files.map(([path, column], index) => [
    `file${index}`,
    { use: 'read', files: path, 'text-column': column },
  ]);
  const project = await pipeline(Object.fromEntries(stages));
  const theirs = python<string[][]>('parquet_column', files);
  for (const [index, [name]] of TEXT_COLUMNS.entries()) {
    const ours = (await project.cat(`file${index}`)).map(({ text }) => text);
    yield same(`pyarrow: texts of ${name}`, sha256(JSON.stringify(ours)), sha256(JSON.stringify(theirs[index])));
  }
}
