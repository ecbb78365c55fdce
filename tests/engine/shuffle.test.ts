import { Uint32 } from 'apache-arrow';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { deliver, partition } from '../../engine/schedule/shuffle.js';
import enginePhases from '../../engine/task/engine-phases.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { schemaOf } from '../../schemas/fields.js';

// Limits this small give a few hundred rows the many passes of a real corpus. A row weighs one byte.
const limits = { bytes: 20, pieces: 4, parts: 3 };

const piece = (held) => ({ held, rows: held.length, bytes: held.length });
const rowsIn = ({ joined, firstSource }) =>
  joined.flatMap(({ held }, index) =>
    held.map((row) => (firstSource === undefined ? row : { ...row, source: firstSource + index })),
  );

/** The real scatter task, with pieces kept in memory. Reading a released piece fails. */
const shuffler = {
  async scatter(groups, params) {
    const parts = new Map();
    for (const rows of groups.map(rowsIn).filter((rows) => rows.length > 0)) {
      const schema = schemaOf(Object.fromEntries(Object.keys(rows[0]).map((name) => [name, new Uint32()])));
      const send = (batch, part) => parts.set(Number(part), [...(parts.get(Number(part)) ?? []), piece(rowsOf(batch))]);
      enginePhases.phases.scatter(batchFromRows(schema, rows), { params, send });
    }
    return parts;
  },
  release(pieces) {
    for (const released of pieces) released.held = undefined;
  },
};

const batchesOf = (value) => fc.array(fc.array(value, { maxLength: 15 }), { maxLength: 20, size: 'max' });

test('an exchange gives bounded partitions, in ascending ranges, with each row once and in order', async () => {
  const key = fc.oneof(fc.nat(0xffffffff), fc.constantFrom(0, 7, 0xffffffff));
  await fc.assert(
    fc.asyncProperty(batchesOf(key), async (batches) => {
      const sent = batches.map((keys) => piece(keys.map((key, row) => ({ key, row }))));
      const partitions = (await partition(sent, shuffler, limits)).map(rowsIn);
      const byKey = (rows) => rows.toSorted((first, second) => first.key - second.key);
      assert.equal(partitions.flatMap(byKey), byKey(rowsIn({ joined: sent, firstSource: 0 })));
      const keysOf = (rows) => new Set(rows.map((row) => row.key));
      assert.is(partitions.flatMap((rows) => [...keysOf(rows)]).length, keysOf(partitions.flat()).size);
      for (const rows of partitions) assert.ok(rows.length <= limits.bytes || keysOf(rows).size === 1);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a delivery gives each index its rows, sorted, in one piece', async () => {
  await fc.assert(
    fc.asyncProperty(batchesOf(fc.record({ to: fc.nat(11), order: fc.nat(0xffffffff) })), async (batches) => {
      const inboxes = await deliver(batches.map(piece), 12, shuffler, limits);
      for (const [index, inbox] of inboxes.entries()) {
        const expected = batches
          .flat()
          .filter(({ to }) => to === index)
          .map(({ order }) => ({ order }))
          .sort((a, b) => a.order - b.order);
        assert.equal(
          inbox.map(({ held }) => held),
          expected.length > 0 ? [expected] : [],
        );
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test.run();
