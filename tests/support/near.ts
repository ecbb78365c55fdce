import * as assert from 'uvu/assert';

export function assertNear(actual: number, expected: number, tolerance: number, what = '') {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} ${actual} is not within ${tolerance} of ${expected}`);
}
/** Each weight's gradient may be off by a thousandth of its own largest value. */
export function assertSameGradients(actual, expected, what = '') {
  assertNear(actual.loss, expected.loss, 1e-4, `${what} loss`);
  assert.equal([...actual.gradients.keys()], [...expected.gradients.keys()]);
  const largest = (values: Float32Array) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  assert.ok(
    [...expected.gradients.values()].some((values) => largest(values) > 1e-3),
    `${what} has no gradient`,
  );
  for (const [name, values] of expected.gradients) {
    const gaps = actual.gradients.get(name).map((value: number, at: number) => value - values[at]);
    assertNear(largest(gaps), 0, 1e-6 + 1e-3 * largest(values), `${what} ${name}`);
  }
}
