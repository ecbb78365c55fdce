import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Random } from '../../lib/algorithms/random.js';
import { configOf } from '../../lib/model/architectures/sizes.js';
import { architectureOf } from '../../lib/model/encoder.js';
import { fill, sum } from '../../lib/model/graph/ops.js';
import { recordProgram } from '../../lib/model/graph/program.js';
import { feedsOf, layoutOf } from '../../lib/model/pretraining/feeds.js';
import { maskedLanguageProgram } from '../../lib/model/pretraining/objective.js';
import { startRuntime } from '../../lib/model/runtimes/start.js';
import { dropoutSession, lossAndGradients } from '../lib/model/probes.js';
import { assertNear, assertSameGradients } from '../support/near.js';
import { failureOf } from '../support/reading.js';

const onProcesses = (devices: number) => startRuntime({ runtime: 'pytorch', device: 'cpu', devices }, 'micro-batch');

test('with 3 masked tokens on one process and 60 on the other, the loss and gradients are those of one process', async () => {
  const config = { ...configOf({ size: 'tiny' }, { size: 50, pad: 1 }, 64), dropout: 0, attentionDropout: 0 };
  const random = new Random(1);
  const examples = [3, 60].map((masked) => ({
    ids: Int32Array.from({ length: masked + 4 }, () => 5 + random.below(45)),
    positions: Array.from({ length: masked }, (_, at) => at + 1),
    replacements: new Array(masked).fill(4),
  }));
  const results = [];
  for (const devices of [1, 2]) {
    await using runtime = await onProcesses(devices);
    const layout = layoutOf(2 / devices, 64, 1, config.pad, false);
    const session = await runtime.load(maskedLanguageProgram(config, layout, { precision: 'fp32', seed: 1 }));
    await session.write(architectureOf(config).initialWeights(new Random(2), false));
    results.push(await lossAndGradients(session, feedsOf(examples, layout)));
  }
  assertNear(results[0].loss, Math.log(50), 0.3);
  assertSameGradients(results[1], results[0]);
});

test('two processes draw different dropout masks, and the same ones when a step is taken again', async () => {
  await using runtime = await onProcesses(2);
  const session = await dropoutSession(runtime);
  const timesKept = async () => {
    session.steps = 7;
    const { gradients } = await lossAndGradients(session, [{}, {}]);
    return [...gradients.get('ones')].map((gradient) => Math.round(gradient * 7500));
  };
  const first = await timesKept();
  // Of two independent masks, exactly one keeps a value with the chance 2 × 0.25 × 0.75.
  assertNear(first.filter((times) => times === 1).length, 3750, 200);
  assert.equal(await timesKept(), first);
});

test('running out of memory names micro-batch', async () => {
  await using runtime = await onProcesses(1);
  const outputs = () => ({ total: sum(fill([2 ** 24, 2 ** 24], 1)) });
  const session = await runtime.load(recordProgram({ weights: {}, graphs: { huge: { inputs: {}, outputs } } }));
  assert.match((await failureOf(session.run('huge', {}))).message, 'the device ran out of memory. Lower micro-batch');
});

test.run();
