import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { percentilesByGroup } from '../../../lib/metrics/percentiles.js';

test('percentiles are those of the sorted values', () => {
  const values = fc.array(fc.oneof(fc.double({ noNaN: true }), fc.integer({ min: -3, max: 3 })), { minLength: 1 });
  const property = fc.property(fc.array(values, { minLength: 1 }), (lists) => {
    const parts = () => lists.map((list) => ({ group: 'all', values: Float64Array.from(list) }));
    const sorted = Float64Array.from(lists.flat()).sort();
    const expected = [sorted[0], sorted[Math.ceil(sorted.length / 2) - 1], sorted.at(-1)];
    assert.equal(percentilesByGroup(parts, [0, 50, 100]).get('all'), expected);
  });
  fc.assert(property, { seed: 1 });
});

test.run();
