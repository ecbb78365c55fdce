import {
  type EncoderConfig,
  languageModelShapes,
  randomWeights,
  type Weights,
} from '../../../lib/model/architecture.js';
import { encoderInputs, hiddenStates } from '../../../lib/model/encoder.js';
import { feedsOf, layoutOf, type MaskedFeed } from '../../../lib/model/pretraining/feeds.js';
import { maskedLanguageProgram, maskedLoss, ROBERTA_ADAM } from '../../../lib/model/pretraining/objective.js';
import { Program, type Scope } from '../../../lib/model/runtime/program.js';
import { type Tensor, tf } from '../../../lib/model/runtime/tensorflow.js';
import { Random } from '../../../lib/random.js';

/** Measurements that need TensorFlow, so they run in a child process. program.test.ts judges them. */

const config: EncoderConfig = {
  ...{ vocabulary: 30, layers: 2, hidden: 16, heads: 2, intermediate: 24, positions: 14, tokenTypes: 1, pad: 1 },
  ...{ normEpsilon: 1e-5, dropout: 0, attentionDropout: 0 },
};
const shapes = languageModelShapes(config);
const layout = layoutOf(4, 10, 0.3, config.pad);
const RATE = 0.01;

/** Far from RoBERTa's start, at which attention is nearly even and many gradients are nearly zero. */
function startingWeights(): Weights {
  const random = new Random(1);
  const weights = [...randomWeights(shapes, random)];
  return new Map(weights.map(([name, values]) => [name, values.map((value) => value + 0.25 * random.normal())]));
}

function examples(seed: number, count = layout.rows) {
  const random = new Random(seed);
  return Array.from({ length: count }, () => {
    const ids = Int32Array.from({ length: 5 + random.below(6) }, () => 4 + random.below(25));
    return { ids, positions: [1, 2 + random.below(2)], replacements: [29, 4 + random.below(25)] };
  });
}

const feed = (seed: number) => [...feedsOf(examples(seed), layout)][0];

function started(precision: 'fp32' | 'bf16' = 'fp32', shape = layout) {
  const program = maskedLanguageProgram(config, shape, precision, 1);
  program.write(startingWeights());
  return program;
}

function largestGap(left: ArrayLike<number>, right: ArrayLike<number>) {
  return Math.max(...Array.from(left, (value, at) => Math.abs(value - right[at])));
}

const weightGap = (left: Weights, right: Weights) =>
  Math.max(...[...left].map(([name, values]) => largestGap(values, right.get(name) ?? [])));

function eagerGradients(weights: Weights, batch: MaskedFeed) {
  const names = [...weights.keys()];
  const loss = (...tensors: Tensor[]) => {
    const weight = (name: string) => tensors[names.indexOf(name)];
    const scope: Scope = {
      input: (name) => tf.tensor(batch[name], name in encoderInputs(1, 1) ? [layout.rows, layout.length] : undefined),
      weight,
      lookUp: (name, ids) => tf.gather(weight(name), ids),
      dropout: (input) => input,
    };
    return maskedLoss(scope, config);
  };
  const { value, grads } = tf.valueAndGrads(loss)(
    [...weights].map(([name, values]) => tf.tensor(values, [...shapes[name].shape])),
  );
  return { loss: value.dataSync()[0], gradients: grads.map((gradient) => gradient.dataSync()) };
}

/** The eager side has fairseq's Adam in plain JavaScript. */
function tracedAndEager() {
  using program = started();
  const { beta1, beta2, epsilon, weightDecay } = ROBERTA_ADAM;
  const weights = startingWeights();
  const moments = [...weights.values()].map(({ length }) => [new Float64Array(length), new Float64Array(length)]);
  const losses = [1, 2, 3, 4, 5].map((step) => {
    const { loss, gradients } = eagerGradients(weights, feed(step));
    const stepSize = (RATE * Math.sqrt(1 - beta2 ** step)) / (1 - beta1 ** step);
    [...weights.values()].forEach((values, index) => {
      const [mean, variance] = moments[index];
      for (const [at, gradient] of gradients[index].entries()) {
        mean[at] = beta1 * mean[at] + (1 - beta1) * gradient;
        variance[at] = beta2 * variance[at] + (1 - beta2) * gradient ** 2;
        values[at] -= RATE * weightDecay * values[at] + (stepSize * mean[at]) / (Math.sqrt(variance[at]) + epsilon);
      }
    });
    return { eager: loss, traced: program.step('train', feed(step), RATE) };
  });
  return { losses, weightGap: weightGap(weights, program.read()) };
}

/** For each weight, the slope of the loss along a random direction: from its gradient, and from two nearby losses. */
function slopes() {
  const NUDGE = 0.004;
  using program = started();
  program.step('train', feed(1), 0);
  const random = new Random(2);
  const weights = startingWeights();
  return [...program.read('mean')].map(([name, mean]) => {
    const direction = mean.map(() => random.normal());
    const [above, below] = [NUDGE, -NUDGE].map((distance) => {
      const moved = (weights.get(name) as Float32Array).map((value, at) => value + distance * direction[at]);
      program.write(new Map([...weights, [name, moved]]));
      return program.run('validate', feed(1)).loss[0];
    });
    const computed = mean.reduce((sum, value, at) => sum + value * direction[at], 0) / (1 - ROBERTA_ADAM.beta1);
    return { name, computed, numerical: (above - below) / (2 * NUDGE) };
  });
}

function accumulated() {
  const narrow = { ...layout, rows: 3, targets: 4 };
  const [whole, parts] = [{ ...layout, rows: 7, targets: 14 }, narrow].map((shape) => {
    using program = started('fp32', shape);
    for (const step of [1, 2]) {
      const [last, ...others] = feedsOf(examples(step, 7), shape);
      for (const other of others) program.accumulate('train', other);
      program.step('train', last, RATE);
    }
    return program.read('mean');
  });
  return { feeds: [...feedsOf(examples(1, 7), narrow)].length, gap: weightGap(whole, parts) };
}

function byRows() {
  const inputs = { ids: { shape: [3], type: 'int32' } } as const;
  const loss = (scope: Scope) =>
    tf.sum(
      tf.mul(tf.square(scope.lookUp('table', scope.input('ids'))), scope.lookUp('table', tf.tensor1d([1], 'int32'))),
    );
  const [dense, rows] = (['dense', 'rows'] as const).map((update) => {
    const weights = { table: { shape: [4, 2], update, rateScale: 10 } };
    using program = new Program({ weights, graphs: { train: { inputs, loss } }, adam: ROBERTA_ADAM });
    program.write(new Map([['table', Float32Array.of(1, -2, 3, -4, 5, -6, 7, -8)]]));
    for (let round = 0; round < 2; round++) {
      program.step('train', { ids: Int32Array.of(2, 0, 2) }, RATE);
      program.accumulate('train', { ids: Int32Array.of(0, 0, 1) });
      program.step('train', { ids: Int32Array.of(2, 1, 0) }, RATE);
    }
    return [...(program.read().get('table') as Float32Array)];
  });
  return { dense, rows };
}

/** The loss counts what two masks keep, each with its own scale, so it tells masks apart. */
function dropout() {
  const ones = (scope: Scope) => tf.mean(scope.dropout(scope.weight('ones'), 0.25));
  using program = new Program({
    weights: { ones: { shape: [100, 100] } },
    graphs: {
      one: { inputs: {}, loss: ones },
      two: { inputs: {}, loss: (scope) => tf.sub(ones(scope), ones(scope)) },
      off: { inputs: {}, outputs: (scope) => ({ mean: ones(scope) }) },
    },
    adam: ROBERTA_ADAM,
  });
  program.write(new Map([['ones', new Float32Array(10_000).fill(1)]]));
  const first = program.step('one', {}, 0);
  const gradient = [...(program.read('mean').get('ones') as Float32Array)];
  const second = program.step('one', {}, 0);
  program.steps = 0;
  const again = program.step('one', {}, 0);
  const kept = gradient.filter((value) => value > 0).length;
  return { first, second, again, kept, siteGap: program.step('two', {}, 0), off: program.run('off', {}).mean[0] };
}

function refusals() {
  const attempts: Record<string, (weight: Tensor) => Tensor> = {
    dropout: (weight) => tf.dropout(weight, 0.5),
    reading: (weight) => tf.scalar(weight.dataSync()[0]),
    unique: (weight) => tf.unique(weight).values,
  };
  return Object.values(attempts).map((attempt) => {
    const graphs = { tried: { inputs: {}, outputs: (scope: Scope) => ({ result: attempt(scope.weight('weight')) }) } };
    try {
      new Program({ weights: { weight: { shape: [100] } }, graphs })[Symbol.dispose]();
      return 'traced';
    } catch (error) {
      return String(error);
    }
  });
}

function packed() {
  const outputs = (scope: Scope) => ({ states: hiddenStates(scope, config)[config.layers] });
  const graphs = { alone: { inputs: encoderInputs(1, 3), outputs }, packed: { inputs: encoderInputs(1, 6), outputs } };
  using program = new Program({ weights: shapes, graphs });
  program.write(startingWeights());
  const run = (graph: string, ...columns: number[][]) => {
    const [ids, positions, segments] = columns.map((column) => Int32Array.from(column));
    return program.run(graph, { ids, positions, segments }).states;
  };
  const alone = run('alone', [7, 8, 9], [2, 3, 4], [1, 1, 1]);
  const gapWith = (segments: number[]) =>
    largestGap(alone, run('packed', [5, 6, 7, 8, 9, 1], [2, 3, 2, 3, 4, 1], segments).subarray(2 * config.hidden));
  return { apart: gapWith([1, 1, 2, 2, 2, 0]), together: gapWith([1, 1, 1, 1, 1, 0]) };
}

function precisions() {
  return (['fp32', 'bf16'] as const).map((precision) => {
    using program = started(precision);
    return [1, 2, 3].map(() => program.step('train', feed(1), RATE));
  });
}

export function measure() {
  const probes = { refusals, tracedAndEager, slopes, accumulated, byRows, dropout, packed, precisions };
  return Object.fromEntries(Object.entries(probes).map(([name, probe]) => [name, probe()]));
}
