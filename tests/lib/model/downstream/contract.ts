import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import type { RuntimeOptions } from '../../../../lib/model/runtimes/options.js';
import { callWithRuntime } from '../../../../lib/model/runtimes/start.js';
import type { measure } from './probes.js';

/** What every runtime must do with the networks of tasks. */
export function testTaskNetworks(options: RuntimeOptions) {
  const test = suite(`task networks on ${options.runtime}`);

  let measured: Awaited<ReturnType<typeof measure>>;

  test.before(async () => {
    measured = await callWithRuntime(new URL('probes.ts', import.meta.url), 'measure', [], options, console.error);
  });

  test("the CRF's loss on packed rows is what summing over every path of each sentence gives", () => {
    const { ours, enumerated } = measured.crf;
    assert.ok(Math.abs(ours - enumerated) < 1e-4, `${ours} is not ${enumerated}`);
  });

  test('sentences that share a row get the LSTM states that they get alone', () => {
    assert.ok(measured.lstm.gap < 1e-6);
  });

  test("the LSTM's gradients pass a numerical check", () => {
    assert.is(measured.lstm.slopes.length, 5);
    for (const { numerical, computed: ours } of measured.lstm.slopes) {
      assert.ok(Math.abs(ours / numerical - 1) < 0.02, `${ours} is not ${numerical}`);
    }
  });

  test('a killed run goes on from its last epoch, a stopped one from its last step, and both end as if unbroken', () => {
    const { unbroken, afterKill, resumed } = measured.tuning;
    assert.ok(afterKill[0] > 1);
    assert.equal([...afterKill, ...resumed.steps], unbroken.steps.slice(unbroken.steps.indexOf(afterKill[0])));
    assert.equal(resumed.epochs, unbroken.epochs);
    assert.ok(resumed.weights.every((value, index) => value === unbroken.weights[index]));
  });

  test("damage to the best epoch's weights sends a run back one checkpoint, and it ends as if unbroken", () => {
    const { unbroken, mended } = measured.tuning;
    assert.ok(mended.steps[0] > 1);
    assert.equal(mended.epochs, unbroken.epochs);
    assert.ok(mended.weights.every((value, index) => value === unbroken.weights[index]));
  });

  test('a loss that stops being finite ends the run with the step and a hint', () => {
    assert.match(measured.tuning.divergence, /stopped being finite at step \d+\. Try a learning-rate below/);
  });

  test.run();
}
