import { Bool, Float64, Int32, Int64, Utf8 } from 'apache-arrow';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { batchFromRows, makeBatch } from '../../../lib/arrow/batches.js';
import { rowsOf } from '../../../lib/arrow/cells.js';
import { sizeInMemory } from '../../../lib/arrow/size.js';
import { concatBatches, takeRows } from '../../../lib/arrow/take.js';
import { decodeParquet, encodeParquet, fromIpc, toIpc } from '../../../lib/formats/parquet.js';
import { listOf, schemaOf } from '../../../schemas/fields.js';

const schema = schemaOf({
  text: new Utf8(),
  ids: listOf(new Int32()),
  words: listOf(new Utf8()),
  score: new Float64(),
  big: new Int64(),
  flag: new Bool(),
});
const text = fc.string({ unit: 'grapheme', maxLength: 40 });
const row = fc.record(
  {
    text,
    ids: fc.array(fc.integer(), { maxLength: 40 }),
    words: fc.array(text, { maxLength: 3 }),
    score: fc.option(fc.integer(), { freq: 20 }),
    big: fc.bigInt(2n ** 53n, 2n ** 63n - 1n),
    flag: fc.boolean(),
  },
  { noNullPrototype: true },
);

test('picking and joining rows does what it does to arrays, and survives Parquet', () => {
  fc.assert(
    fc.property(fc.array(fc.array(row), { minLength: 1, maxLength: 3 }), fc.array(fc.nat()), (parts, picks) => {
      const all = parts.flat();
      const indices = all.length > 0 ? picks.map((pick) => pick % all.length) : [];
      const taken = takeRows(concatBatches(parts.map((rows) => batchFromRows(schema, rows))), indices);
      const stored = decodeParquet(encodeParquet(taken));
      assert.equal(
        rowsOf(stored),
        indices.map((index) => all[index]),
      );
      // A stage must give the same bytes whether its input came in memory or from the disk.
      assert.equal(encodeParquet(stored), encodeParquet(taken));
      assert.is(sizeInMemory(stored), sizeInMemory(taken));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a column that one batch lacks is null there', () => {
  const titled = batchFromRows(schemaOf({ text: new Utf8(), title: new Utf8() }), [{ text: 'a', title: 'A' }]);
  const bare = batchFromRows(schemaOf({ text: new Utf8() }), [{ text: 'b' }]);
  assert.equal(rowsOf(concatBatches([bare, titled])), [
    { text: 'b', title: null },
    { text: 'a', title: 'A' },
  ]);
});

test('two columns may share a buffer', () => {
  const values = Int32Array.of(1, 2);
  const batch = makeBatch(schemaOf({ a: new Int32(), b: new Int32() }), { a: values, b: values });
  assert.equal(rowsOf(fromIpc(toIpc(batch))), [
    { a: 1, b: 1 },
    { a: 2, b: 2 },
  ]);
});

test.run();
