import { Bool, Float32, Float64, Int32, Int64, Uint8, Utf8 } from 'apache-arrow';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromRows, withColumn, withoutColumns } from '../../../lib/arrow/batches.js';
import { rowsOf } from '../../../lib/arrow/cells.js';
import { decodeParquet, encodeShard, fromIpc, parquetWasm } from '../../../lib/formats/parquet.js';
import { secondOpinion } from '../../../lib/formats/second-reader.js';
import { readPlainShard } from '../../../lib/formats/shard/reader.js';
import { listOf, schemaOf } from '../../../schemas/fields.js';

const columns = {
  text: new Utf8(),
  count: new Int32(),
  big: new Int64(),
  single: new Float32(),
  double: new Float64(),
  flag: new Bool(),
  ids: listOf(new Int32()),
  words: listOf(new Utf8()),
  flags: listOf(new Bool()),
};
const schema = schemaOf(columns);
const text = fc.string({ unit: 'grapheme', maxLength: 20 });
const row = fc.record(
  {
    text: fc.option(text),
    count: fc.option(fc.integer()),
    big: fc.option(fc.bigInt(2n ** 53n, 2n ** 63n - 1n)),
    single: fc.option(fc.float({ noNaN: true })),
    double: fc.option(fc.double({ noNaN: true })),
    flag: fc.option(fc.boolean()),
    ids: fc.array(fc.integer(), { maxLength: 200 }),
    words: fc.array(text, { maxLength: 3 }),
    flags: fc.array(fc.boolean()),
  },
  { noNullPrototype: true },
);

const fileOf = (batch, options) => Buffer.concat(encodeShard(batch, 'snappy', options));

const byArrowRs = (bytes) =>
  fromIpc(
    parquetWasm()
      .readParquet(bytes, { batchSize: 2 ** 24 })
      .intoIPCStream(),
  );

test('a plain shard reads back the same, here and in two other libraries', async () => {
  const agrees = async (rows, skipped) => {
    const bytes = fileOf(batchFromRows(schema, rows).slice(Math.min(skipped, rows.length)));
    const batch = readPlainShard(bytes);
    assert.equal([rowsOf(batch), rowsOf(byArrowRs(bytes))], [rows.slice(skipped), rows.slice(skipped)]);
    assert.equal(batch.schema.fields.map(String), schema.fields.map(String));
    assert.equal(await secondOpinion(Buffer.from(bytes)), { isRead: true, difference: undefined });
    assert.equal(fileOf(batch), bytes);
    const changed = withColumn(withoutColumns(batch, 'text'), 'count', new Int32(), new Int32Array(batch.numRows));
    assert.equal(fileOf(changed, { reusesPages: true }), fileOf(changed));
  };
  await fc.assert(fc.asyncProperty(fc.array(row, { maxLength: 30 }), fc.nat(3), agrees), {
    seed: 1,
    numRuns: 40,
    includeErrorInReport: true,
  });
});

test('so does one of many pages, with rows that are larger than a page', () => {
  const lengthAt = (at) => (at % 30_000 === 7 ? 300_000 : at % 5);
  const rows = Array.from({ length: 70_000 }, (_, at) => ({
    text: at % 11 ? 'é'.repeat(lengthAt(at)) : null,
    flag: at % 7 ? at % 3 === 0 : null,
    ids: Array.from({ length: lengthAt(at) }, (_, item) => at + item),
  }));
  const bytes = fileOf(batchFromRows(schemaOf({ text: columns.text, flag: columns.flag, ids: columns.ids }), rows));
  for (const batch of [readPlainShard(bytes), byArrowRs(bytes)])
    assert.ok(JSON.stringify(rowsOf(batch)) === JSON.stringify(rows));
});

test('a column that was changed in place and written is not given its earlier pages afterwards', () => {
  for (const compression of ['snappy', 'zstd']) {
    const batch = readPlainShard(fileOf(batchFromRows(schemaOf({ count: columns.count }), [{ count: 1 }])));
    batch.data.children[0].values[0] = 2;
    encodeShard(batch, compression);
    assert.equal(rowsOf(byArrowRs(fileOf(batch, { reusesPages: true }))), [{ count: 2 }], compression);
  }
});

test('other types, and lists with nulls, go to the general writer', () => {
  for (const [type, value] of [
    [new Uint8(), 200],
    [columns.ids, null],
    [columns.ids, [1, null]],
  ]) {
    const bytes = fileOf(batchFromRows(schemaOf({ value: type }), [{ value }]));
    assert.equal([readPlainShard(bytes), rowsOf(decodeParquet(bytes))], [undefined, [{ value }]]);
  }
});

test.run();
