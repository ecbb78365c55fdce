import { Random } from '../../../lib/algorithms/random.js';
import { type EncoderConfig, encoderInputs, hiddenStates, languageModelShapes } from '../../../lib/model/encoder.js';
import { div, mul, range, sub, sum } from '../../../lib/model/graph/ops.js';
import { type Program, recordProgram } from '../../../lib/model/graph/program.js';
import type { Scope } from '../../../lib/model/graph/scope.js';
import { ANY } from '../../../lib/model/graph/tensor.js';
import { feedsOf, layoutOf } from '../../../lib/model/pretraining/feeds.js';
import { maskedLanguageProgram, ROBERTA_ADAM } from '../../../lib/model/pretraining/objective.js';
import type { RuntimeOptions } from '../../../lib/model/runtimes/options.js';
import type { Runtime } from '../../../lib/model/runtimes/runtime.js';
import { startRuntime } from '../../../lib/model/runtimes/start.js';
import { randomWeights, type Weights } from '../../../lib/model/weights.js';
import { measureModernBert } from './modernbert-probes.js';

/** Measurements that need a runtime, so they run in a child process. contract.ts judges them. */

const config: EncoderConfig = {
  ...{ vocabulary: 30, layers: 2, hidden: 16, heads: 2, intermediate: 24, positions: 14, tokenTypes: 1, pad: 1 },
  ...{ family: 'roberta', normEpsilon: 1e-5, dropout: 0, attentionDropout: 0 },
};
const shapes = languageModelShapes(config);
const layoutFor = (runtime: Runtime) => layoutOf(4, 10, 0.3, config.pad, !runtime.takesAnyLength);
const RATE = 0.01;

/** Far from RoBERTa's start, at which attention is nearly even and many gradients are nearly zero. */
function startingWeights(): Weights {
  const random = new Random(1);
  const weights = [...randomWeights(shapes, random)];
  return new Map(weights.map(([name, values]) => [name, values.map((value) => value + 0.25 * random.normal())]));
}

function examples(seed: number, count = 4) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const ids = Int32Array.from({ length: 5 + random.below(6) }, () => 4 + random.below(25));
    return { ids, positions: [1, 2 + random.below(2)], replacements: [29, 4 + random.below(25)] };
  });
}

const feeds = (runtime: Runtime, seed: number) => feedsOf(examples(seed), layoutFor(runtime));

async function loaded(runtime: Runtime, program: Program, weights: Weights) {
  const session = await runtime.load(program);
  await session.write(weights);
  return session;
}

function started(runtime: Runtime, settings = {}, layout = layoutFor(runtime)) {
  const program = maskedLanguageProgram(config, layout, { precision: 'fp32', seed: 1, ...settings });
  return loaded(runtime, program, startingWeights());
}

/** Takes a step, and waits for its loss. */
async function lossOfStep(session, ...step: unknown[]): Promise<number> {
  return [...(await session.step(...step)), ...(await session.finish())][0];
}

/** A step from moments of zero leaves a known share of the gradient in the mean. */
export async function lossAndGradients(session, batch) {
  const zeros = new Map([...(await session.read())].map(([name, { length }]) => [name, new Float32Array(length)]));
  await session.write(zeros, 'mean');
  const loss = await lossOfStep(session, 'train', batch, 0);
  const share = 1 - session.program.adam.beta1;
  const means: Weights = await session.read('mean');
  return { loss, gradients: new Map([...means].map(([name, mean]) => [name, mean.map((value) => value / share)])) };
}

function largestGap(left: ArrayLike<number>, right: ArrayLike<number>) {
  return Math.max(...Array.from(left, (value, at) => Math.abs(value - right[at])));
}

const weightGap = (left: Weights, right: Weights) =>
  Math.max(...[...left].map(([name, values]) => largestGap(values, right.get(name) ?? [])));

/** The oracle is fairseq's Adam in plain JavaScript, with clipping, on gradients that the runtime gives unclipped. */
async function againstPlainAdam(runtime: Runtime, clip?: number) {
  const { beta1, beta2, epsilon, weightDecay } = ROBERTA_ADAM;
  const steps = [1, 2, 3, 4, 5];
  const weights = startingWeights();
  const moments = [...weights.values()].map(({ length }) => [new Float64Array(length), new Float64Array(length)]);
  const differentiator = await started(runtime);
  const expected: number[] = [];
  const norms: number[] = [];
  for (const step of steps) {
    await differentiator.write(weights);
    const { loss, gradients } = await lossAndGradients(differentiator, feeds(runtime, step));
    const norm = Math.hypot(...[...gradients.values()].map((values) => Math.hypot(...values)));
    const scale = Math.min(1, (clip ?? norm) / norm);
    const stepSize = (RATE * Math.sqrt(1 - beta2 ** step)) / (1 - beta1 ** step);
    [...weights].forEach(([name, values], index) => {
      const [mean, variance] = moments[index];
      for (const [at, gradient] of gradients.get(name).entries()) {
        mean[at] = beta1 * mean[at] + (1 - beta1) * scale * gradient;
        variance[at] = beta2 * variance[at] + (1 - beta2) * (scale * gradient) ** 2;
        values[at] -= RATE * weightDecay * values[at] + (stepSize * mean[at]) / (Math.sqrt(variance[at]) + epsilon);
      }
    });
    expected.push(loss);
    norms.push(norm);
  }
  const session = await started(runtime, { clip });
  const losses: number[] = [];
  for (const step of steps) losses.push(...(await session.step('train', feeds(runtime, step), RATE)));
  losses.push(...(await session.finish()));
  const means = new Map([...weights.keys()].map((name, index) => [name, Float32Array.from(moments[index][0])]));
  const gaps = {
    weightGap: weightGap(weights, await session.read()),
    meanGap: weightGap(means, await session.read('mean')),
  };
  return { losses, expected, norms, ...gaps };
}

/** For each weight, the slope of the loss along a random direction: from its gradient, and from two nearby losses. */
export async function slopesOf(session, weights: Weights, batch, nudge: number) {
  const random = new Random(2);
  const slopes = [];
  for (const [name, gradient] of (await lossAndGradients(session, batch)).gradients) {
    const direction = gradient.map(() => random.normal());
    const losses: number[] = [];
    for (const distance of [nudge, -nudge]) {
      const moved = (weights.get(name) as Float32Array).map((value, at) => value + distance * direction[at]);
      await session.write(new Map([...weights, [name, moved]]));
      losses.push(await lossOfStep(session, 'train', batch, 0));
    }
    const computed = gradient.reduce((total, value, at) => total + value * direction[at], 0);
    slopes.push({ name, computed, numerical: (losses[0] - losses[1]) / (2 * nudge) });
  }
  return slopes;
}

async function accumulated(runtime: Runtime) {
  const narrow = { ...layoutFor(runtime), rows: 3, targets: 4, isPadded: true };
  const means: Weights[] = [];
  for (const layout of [{ ...layoutFor(runtime), rows: 7, targets: 14 }, narrow]) {
    const session = await started(runtime, {}, layout);
    for (const step of [1, 2]) await session.step('train', feedsOf(examples(step, 7), layout), RATE);
    means.push(await session.read('mean'));
  }
  return { feeds: feedsOf(examples(1, 7), narrow).length, gap: weightGap(means[0], means[1]) };
}

async function byRows(runtime: Runtime, clip?: number) {
  const inputs = { ids: { shape: [3], type: 'int32' } } as const;
  const loss = (scope: Scope) => {
    const rows = scope.lookUp('table', scope.input('ids'));
    return sum(mul(mul(rows, rows), scope.lookUp('table', range(1))));
  };
  const tables: Record<string, number[]> = {};
  for (const update of ['dense', 'rows'] as const) {
    const weights = { table: { shape: [4, 2], update, rateScale: 10 } };
    const program = recordProgram({ weights, graphs: { train: { inputs, loss } }, adam: { ...ROBERTA_ADAM, clip } });
    const session = await loaded(runtime, program, new Map([['table', Float32Array.of(1, -2, 3, -4, 5, -6, 7, -8)]]));
    for (let round = 0; round < 2; round++) {
      await session.step('train', [{ ids: Int32Array.of(2, 1, 2) }], RATE);
      await session.step('train', [{ ids: Int32Array.of(0, 0, 1) }, { ids: Int32Array.of(2, 1, 0) }], RATE);
    }
    tables[update] = [...(await session.read()).get('table')];
    tables[`${update}Mean`] = [...(await session.read('mean')).get('table')];
  }
  return tables;
}

/** Its loss is the share of 10,000 ones that a mask keeps, scaled, so its gradient shows the mask. */
export function dropoutSession(runtime: Runtime) {
  const ones = (scope: Scope) => div(sum(scope.dropout(scope.weight('ones'), 0.25)), 10_000);
  const program = recordProgram({
    weights: { ones: { shape: [100, 100] } },
    graphs: {
      train: { inputs: {}, loss: ones },
      twice: { inputs: {}, loss: (scope) => sub(ones(scope), ones(scope)) },
      off: { inputs: {}, outputs: (scope) => ({ mean: ones(scope) }) },
    },
    adam: ROBERTA_ADAM,
  });
  return loaded(runtime, program, new Map([['ones', new Float32Array(10_000).fill(1)]]));
}

async function dropout(runtime: Runtime) {
  const session = await dropoutSession(runtime);
  const { loss: first, gradients } = await lossAndGradients(session, [{}]);
  const second = await lossOfStep(session, 'train', [{}], 0);
  session.steps = 0;
  const again = await lossOfStep(session, 'train', [{}], 0);
  const kept = gradients.get('ones').filter((value) => value > 0).length;
  const siteGap = await lossOfStep(session, 'twice', [{}], 0);
  return { first, second, again, kept, siteGap, off: (await session.run('off', {})).mean[0] };
}

async function packed(runtime: Runtime) {
  const outputs = (scope: Scope) => ({ states: hiddenStates(scope, config)[config.layers] });
  const layouts = { alone: [1, 3], inRow: [1, 6], endToEnd: runtime.takesAnyLength ? [ANY] : [1, 6] };
  const graphs = Object.entries(layouts).map(([name, shape]) => [name, { inputs: encoderInputs(shape), outputs }]);
  const program = recordProgram({ weights: shapes, graphs: Object.fromEntries(graphs) });
  const session = await loaded(runtime, program, startingWeights());
  const run = async (graph: string, ...columns: number[][]) => {
    const [ids, positions, segments] = columns.map((column) => Int32Array.from(column));
    return (await session.run(graph, { ids, positions, segments })).states;
  };
  const alone = await run('alone', [7, 8, 9], [0, 1, 2], [1, 1, 1]);
  const gapWith = async (graph: string, segments: number[]) =>
    largestGap(alone, (await run(graph, [5, 6, 7, 8, 9, 1], [0, 1, 0, 1, 2, 0], segments)).subarray(2 * config.hidden));
  return {
    apart: [await gapWith('inRow', [1, 1, 2, 2, 2, 0]), await gapWith('endToEnd', [1, 1, 2, 2, 2, 0])],
    together: await gapWith('inRow', [1, 1, 1, 1, 1, 0]),
  };
}

async function threeLosses(runtime: Runtime, precision: string) {
  const session = await started(runtime, { precision });
  const losses: number[] = [];
  while (losses.length < 3) losses.push(await lossOfStep(session, 'train', feeds(runtime, 1), RATE));
  return losses;
}

export async function measure(options: RuntimeOptions) {
  await using runtime = await startRuntime(options);
  return {
    adam: await againstPlainAdam(runtime),
    clipped: await againstPlainAdam(runtime, 0.5),
    slopes: await slopesOf(await started(runtime), startingWeights(), feeds(runtime, 1), 0.004),
    accumulated: await accumulated(runtime),
    byRows: [await byRows(runtime), await byRows(runtime, 3)],
    dropout: await dropout(runtime),
    packed: await packed(runtime),
    modernBert: await measureModernBert(runtime, slopesOf),
    precisions: [await threeLosses(runtime, 'fp32'), await threeLosses(runtime, 'bf16')],
  };
}
