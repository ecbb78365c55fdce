import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { configOf, countParameters, languageModelShapes } from '../../../lib/model/architecture.js';
import { callWithTensorFlow } from '../../../lib/model/runtime/child.js';

const test = suite('traced programs');

// biome-ignore lint/suspicious/noExplicitAny: whatever the probes measured
let measured: any;

test.before(async () => {
  measured = await callWithTensorFlow(new URL('probes.ts', import.meta.url), 'measure', [], console.error);
});

function assertNear(actual: number, expected: number, tolerance: number, what = '') {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} ${actual} is not within ${tolerance} of ${expected}`);
}

test("BASE and LARGE have CamemBERT's numbers of parameters", () => {
  const count = (size) => countParameters(languageModelShapes(configOf(size, { size: 32_005, pad: 1 }, 512)));
  assert.equal([count('base'), count('large')], [110_655_493, 336_695_557]);
});

test('the traced step gives the losses and weights of the eager step, over changing batches', () => {
  const { losses, weightGap } = measured.tracedAndEager;
  assert.is(new Set(losses.map(({ traced }) => traced)).size, 5);
  for (const { traced, eager } of losses) assertNear(traced, eager, 1e-5);
  assertNear(weightGap, 0, 1e-3);
});

test('every gradient passes a numerical check', () => {
  assert.is(measured.slopes.length, 42);
  for (const { name, computed, numerical } of measured.slopes) {
    assertNear(computed, numerical, 3e-4 + 0.01 * Math.abs(numerical), name);
  }
});

test('accumulated batches give the gradient of the whole, also when targets overflow a batch', () => {
  assert.is(measured.accumulated.feeds, 4);
  assertNear(measured.accumulated.gap, 0, 1e-5);
});

test('a table updated by rows follows dense Adam in the rows used, and leaves the others', () => {
  const { dense, rows } = measured.byRows;
  for (let at = 0; at < 6; at++) assertNear(rows[at], dense[at], 1e-5);
  assert.ok(Math.abs(rows[0] - 1) > 0.3);
  assert.equal(rows.slice(6), [7, -8]);
  assertNear(dense[6], 7 * 0.999 ** 4, 1e-5);
});

test('dropout has its own mask at each step and site, the same one on a rerun, and none in inference', () => {
  const { first, second, again, kept, siteGap, off } = measured.dropout;
  assertNear(kept, 7500, 200);
  assertNear(first, kept / 7500, 1e-4);
  assert.is.not(second, first);
  assert.is(again, first);
  assert.is.not(siteGap, 0);
  assert.is(off, 1);
});

test('the tracer refuses what it cannot follow', () => {
  const [dropout, reading, unique] = measured.refusals;
  assert.match(dropout, 'cannot trace values made in JavaScript');
  assert.match(reading, "cannot trace code that reads a tensor's values");
  assert.match(unique, 'cannot trace Unique');
});

test('sequences packed into one row do not see one another', () => {
  assertNear(measured.packed.apart, 0, 1e-5);
  assert.ok(measured.packed.together > 0.01);
});

test('bf16 stays near fp32 without being fp32', () => {
  const [wide, narrow] = measured.precisions;
  assert.not.equal(narrow, wide);
  for (const [step, loss] of wide.entries()) assertNear(narrow[step], loss, 0.05);
});

test.run();
