import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { overall, verdictOn } from '../../bench/results/verdicts.js';

test('"better" needs an interval on one side of 0', () => {
  assert.is(verdictOn([0.1, 3], 'better'), 'agrees');
  assert.is(verdictOn([-3, -0.1], 'better'), 'disagrees');
  assert.is(verdictOn([-0.1, 3], 'better'), 'cannot tell');
  assert.is(verdictOn([0, 0], 'better'), 'cannot tell');
});

test('"the same" needs a narrow interval, not only one that holds 0', () => {
  assert.is(verdictOn([0.2, 0.9], 'the same'), 'agrees');
  assert.is(verdictOn([-2, 2], 'the same'), 'cannot tell');
  assert.is(verdictOn([0.5, 4], 'the same'), 'cannot tell');
  assert.is(verdictOn([1.1, 4], 'the same'), 'disagrees');
  assert.is(verdictOn([-4, -1.1], 'the same'), 'disagrees');
});

test('a claim needs most of its cells, and none against', () => {
  assert.is(overall(['agrees', 'agrees', 'cannot tell']), 'agrees');
  assert.is(overall(['disagrees']), 'disagrees');
  assert.is(overall(['agrees', 'cannot tell']), 'cannot tell');
  assert.is(overall(['agrees', 'agrees', 'agrees', 'disagrees']), 'cannot tell');
  assert.is(overall([]), 'cannot tell');
});

test.run();
