import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import type { RuntimeOptions } from '../../../lib/model/runtimes/options.js';
import { callWithRuntime } from '../../../lib/model/runtimes/start.js';
import { assertNear } from '../../support/near.js';
import type { measure } from './probes.js';

/** What every runtime must do with a program. */
export function testPrograms(options: RuntimeOptions) {
  const test = suite(`programs on ${options.runtime}`);
  let measured: Awaited<ReturnType<typeof measure>>;

  test.before(async () => {
    measured = await callWithRuntime(new URL('probes.ts', import.meta.url), 'measure', [], options, console.error);
  });

  test("steps give the losses and weights of fairseq's Adam, with and without clip", () => {
    assert.ok(measured.clipped.norms.every((norm) => norm > 0.6));
    for (const { losses, expected, weightGap, meanGap } of [measured.adam, measured.clipped]) {
      assert.is(new Set(losses).size, 5);
      for (const [step, loss] of losses.entries()) assertNear(loss, expected[step], 1e-5);
      assertNear(weightGap, 0, 1e-3);
      assertNear(meanGap, 0, 1e-5);
    }
  });

  test('every gradient passes a numerical check', () => {
    assert.is(measured.slopes.length, 42);
    assert.is(measured.modernBert.slopes.length, 14);
    for (const { name, computed, numerical } of [...measured.slopes, ...measured.modernBert.slopes]) {
      assertNear(computed, numerical, 3e-4 + 0.01 * Math.abs(numerical), name);
    }
  });

  test("ModernBERT's states and their means are those of plain loops, however the texts are laid out", () => {
    assert.ok(Object.keys(measured.modernBert.gaps).length >= 3);
    for (const [layout, gap] of Object.entries(measured.modernBert.gaps)) assertNear(gap, 0, 5e-5, layout);
  });

  test('accumulated batches give the gradient of the whole, also when targets overflow a batch', () => {
    assert.is(measured.accumulated.feeds, 4);
    assertNear(measured.accumulated.gap, 0, 1e-5);
  });

  test('a table updated by rows follows dense Adam in the rows used, and leaves the others', () => {
    for (const { dense, rows, denseMean, rowsMean } of measured.byRows) {
      for (let at = 0; at < 6; at++) assertNear(rows[at], dense[at], 1e-5);
      for (let at = 0; at < 6; at++) assertNear(rowsMean[at] / denseMean[at], 1, 1e-4);
      assert.ok(Math.abs(rows[0] - 1) > 0.3);
      assert.equal(rows.slice(6), [7, -8]);
      assertNear(dense[6], 7 * 0.999 ** 4, 1e-5);
    }
  });

  test('dropout has its own mask at each step and site, the same one on a rerun, and none in inference', () => {
    const { first, second, again, kept, siteGap, off } = measured.dropout;
    assertNear(kept, 7500, 200);
    assertNear(first, kept / 7500, 1e-4);
    assert.is.not(second, first);
    assert.is(again, first);
    assert.is.not(siteGap, 0);
    assertNear(off, 1, 1e-6);
  });

  test('sequences packed into one row do not see one another', () => {
    for (const gap of measured.packed.apart) assertNear(gap, 0, 1e-5);
    assert.ok(measured.packed.together > 0.01);
  });

  test('bf16 stays near fp32 without being fp32', () => {
    const [wide, narrow] = measured.precisions;
    assert.not.equal(narrow, wide);
    for (const [step, loss] of wide.entries()) assertNear(narrow[step], loss, 0.05);
  });

  test.run();
}
