import { LSTM_GATES } from '../../graph/layers.js';
import { type Tensor, tf } from './library.js';
import { FLOAT32, INT32, rawOp, rawOutputs, withGradient } from './raw.js';

/** Layers with gradients written by hand, which take fewer passes over memory and keep fewer tensors than tfjs's. */

const FLOATS = { T: FLOAT32 };
const GATHER_TYPES = { Tparams: FLOAT32, Tindices: INT32, Taxis: INT32 };
const LSTM_ATTRIBUTES = { ...FLOATS, use_peephole: false };
const LSTM_STATES_OUTPUT = 6;
/** The LSTM gradient kernel's outputs for the inputs, the weights and the bias. */
const LSTM_GRADIENT_OUTPUTS = [0, 3, 7];
const NORMAL_DENSITY_AT_ZERO = 1 / Math.sqrt(2 * Math.PI);

function product(left: Tensor, right: Tensor, transposeLeft: boolean, transposeRight: boolean): Tensor {
  return rawOp('MatMul', [left, right], { ...FLOATS, transpose_a: transposeLeft, transpose_b: transposeRight });
}

function addToRows(matrix: Tensor, row?: Tensor): Tensor {
  return row ? rawOp('BiasAdd', [matrix, row], FLOATS) : matrix;
}

function sumOfRows(matrix: Tensor): Tensor {
  return rawOp('BiasAddGrad', [matrix], FLOATS);
}

export function linear(input: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  return withGradient(bias ? [input, weight, bias] : [input, weight], () => ({
    value: addToRows(product(input, weight, false, true), bias),
    saved: [input, weight],
    gradient: (upstream, [x, w]) => [
      product(upstream, w, false, false),
      product(upstream, x, true, false),
      ...(bias ? [sumOfRows(upstream)] : []),
    ],
  }));
}

export function layerNorm(input: Tensor, gain: Tensor, bias: Tensor | undefined, epsilon: number): Tensor {
  return withGradient(bias ? [input, gain, bias] : [input, gain], () => {
    const centred = tf.sub(input, tf.mean(input, 1, true));
    const scale = tf.rsqrt(tf.add(tf.mean(tf.square(centred), 1, true), epsilon));
    const normalised = tf.mul(centred, scale);
    return {
      value: addToRows(tf.mul(normalised, gain), bias),
      saved: [normalised, scale, gain],
      gradient: (upstream, [unit, inverseDeviation, gains]) => {
        const scaled = tf.mul(upstream, gains);
        const along = tf.mul(unit, tf.mean(tf.mul(scaled, unit), 1, true));
        const across = tf.sub(tf.sub(scaled, tf.mean(scaled, 1, true)), along);
        const gradients = [tf.mul(across, inverseDeviation), sumOfRows(tf.mul(upstream, unit))];
        return bias ? [...gradients, sumOfRows(upstream)] : gradients;
      },
    };
  });
}

export function gelu(input: Tensor): Tensor {
  return withGradient([input], () => {
    const cumulative = tf.add(tf.mul(tf.erf(tf.mul(input, Math.SQRT1_2)), 0.5), 0.5);
    return {
      value: tf.mul(input, cumulative),
      saved: [input, cumulative],
      gradient: (upstream, [x, below]) => {
        const density = tf.mul(tf.exp(tf.mul(tf.square(x), -0.5)), NORMAL_DENSITY_AT_ZERO);
        return [tf.mul(upstream, tf.add(below, tf.mul(x, density)))];
      },
    };
  });
}

/** Unlike `tf.gather`, it can be traced. */
export function gatherRows(table: Tensor, indices: Tensor): Tensor {
  return withGradient([table], () => ({
    value: rawOp('GatherV2', [table, indices, tf.scalar(0, 'int32')], GATHER_TYPES),
    saved: [indices],
    gradient: (upstream, [rows]) => [
      rawOp('UnsortedSegmentSum', [upstream, rows, tf.scalar(table.shape[0], 'int32')], { ...FLOATS, Tindices: INT32 }),
    ],
  }));
}

/** A gather copies whole slices, where TensorFlow's own reversal finds the place of each value. */
export function reverse(input: Tensor, axis: number): Tensor {
  const size = input.shape[axis];
  const reversed = (values: Tensor): Tensor => {
    const indices = tf.tensor1d([...new Array(size).keys()].reverse(), 'int32');
    return rawOp('GatherV2', [values, indices, tf.scalar(axis, 'int32')], GATHER_TYPES);
  };
  return withGradient([input], () => ({
    value: reversed(input),
    saved: [],
    gradient: (upstream) => [reversed(upstream)],
  }));
}

export function crossEntropy(logits: Tensor, labels: Tensor): Tensor {
  return withGradient([logits], () => {
    const attributes = { ...FLOATS, Tlabels: INT32 };
    const [losses, slopes] = rawOutputs('SparseSoftmaxCrossEntropyWithLogits', [logits, labels], attributes, 2);
    return {
      value: losses,
      saved: [slopes],
      gradient: (upstream, [slope]) => [tf.mul(slope, tf.reshape(upstream, [-1, 1]))],
    };
  });
}

/** `seed` is two integers. */
export function seededDropout(input: Tensor, rate: number, seed: Tensor): Tensor {
  const shape = tf.tensor1d(input.shape, 'int32');
  const draws = rawOp('StatelessRandomUniform', [shape, seed], { dtype: FLOAT32, T: INT32, Tseed: INT32 });
  return withGradient([input], () => {
    // The mask is kept as booleans, in a quarter of the room.
    const apply = (values: Tensor, kept: Tensor): Tensor =>
      tf.mul(tf.mul(values, 1 / (1 - rate)), tf.cast(kept, 'float32'));
    const isKept = tf.greaterEqual(draws, rate);
    return { value: apply(input, isKept), saved: [isKept], gradient: (upstream, [kept]) => [apply(upstream, kept)] };
  });
}

export function sequenceMeans(states: Tensor, segments: Tensor): Tensor {
  const [tokens] = states.shape;
  const means = (rows: Tensor, owners: Tensor): Tensor => {
    const sumsOf = (values: Tensor): Tensor =>
      rawOp('UnsortedSegmentSum', [values, owners, tf.scalar(tokens + 1, 'int32')], { ...FLOATS, Tindices: INT32 });
    return gatherRows(tf.div(sumsOf(rows), tf.maximum(sumsOf(tf.ones([tokens, 1])), 1)), owners);
  };
  return withGradient([states], () => {
    const owners = tf.reshape(segments, [-1]);
    // Taking means is a symmetric linear map, so it is its own gradient.
    return { value: means(states, owners), saved: [owners], gradient: (upstream, [saved]) => [means(upstream, saved)] };
  });
}

export function lstm(inputs: Tensor, weights: Tensor, bias: Tensor): Tensor {
  const [time, rows] = inputs.shape;
  const units = bias.size / LSTM_GATES;
  const operands = (x: Tensor, w: Tensor, b: Tensor): Parameters<typeof rawOutputs>[1] => {
    const start = tf.zeros([rows, units]);
    const peephole = tf.zeros([units]);
    return [{ int64: time }, x, start, start, w, peephole, peephole, peephole, b];
  };
  return withGradient([inputs, weights, bias], () => {
    const outputs = rawOutputs('BlockLSTMV2', operands(inputs, weights, bias), LSTM_ATTRIBUTES, LSTM_STATES_OUTPUT + 1);
    return {
      value: outputs[LSTM_STATES_OUTPUT],
      saved: [inputs, weights, bias, ...outputs],
      gradient(upstream, [x, w, b, ...gates]) {
        const all = [...operands(x, w, b), ...gates, tf.zeros(upstream.shape), upstream];
        const gradients = rawOutputs('BlockLSTMGradV2', all, LSTM_ATTRIBUTES, 8);
        return LSTM_GRADIENT_OUTPUTS.map((output) => gradients[output]);
      },
    };
  });
}
