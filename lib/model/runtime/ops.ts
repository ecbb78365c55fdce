import { FLOAT32, INT32, rawOp, rawOutputs, withGradient } from './raw.js';
import { type Tensor, tf } from './tensorflow.js';

/** Layers with gradients written by hand, which take fewer passes over memory and keep fewer tensors than tfjs's. */

const FLOATS = { T: FLOAT32 };
const NORMAL_DENSITY_AT_ZERO = 1 / Math.sqrt(2 * Math.PI);

function product(left: Tensor, right: Tensor, transposeLeft: boolean, transposeRight: boolean): Tensor {
  return rawOp('MatMul', [left, right], { ...FLOATS, transpose_a: transposeLeft, transpose_b: transposeRight });
}

function addToRows(matrix: Tensor, row: Tensor): Tensor {
  return rawOp('BiasAdd', [matrix, row], FLOATS);
}

function sumOfRows(matrix: Tensor): Tensor {
  return rawOp('BiasAddGrad', [matrix], FLOATS);
}

/** `input` is [rows, in], and `weight` is [out, in], as PyTorch stores it. */
export function linear(input: Tensor, weight: Tensor, bias: Tensor): Tensor {
  return withGradient([input, weight, bias], () => ({
    value: addToRows(product(input, weight, false, true), bias),
    saved: [input, weight],
    gradient: (upstream, [x, w]) => [
      product(upstream, w, false, false),
      product(upstream, x, true, false),
      sumOfRows(upstream),
    ],
  }));
}

/** Normalises each row of a matrix. */
export function layerNorm(input: Tensor, gain: Tensor, bias: Tensor, epsilon: number): Tensor {
  return withGradient([input, gain, bias], () => {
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
        return [tf.mul(across, inverseDeviation), sumOfRows(tf.mul(upstream, unit)), sumOfRows(upstream)];
      },
    };
  });
}

/** The exact form, x Φ(x). */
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

/** `table[indices]`, for indices of any shape. Unlike `tf.gather`, it can be traced. */
export function gatherRows(table: Tensor, indices: Tensor): Tensor {
  const gatherTypes = { Tparams: FLOAT32, Tindices: INT32, Taxis: INT32 };
  return withGradient([table], () => ({
    value: rawOp('GatherV2', [table, indices, tf.scalar(0, 'int32')], gatherTypes),
    saved: [indices],
    gradient: (upstream, [rows]) => [
      rawOp('UnsortedSegmentSum', [upstream, rows, tf.scalar(table.shape[0], 'int32')], { ...FLOATS, Tindices: INT32 }),
    ],
  }));
}

/** The loss of each row of `logits`, in nats. Every label must be a valid column, those of padding too. */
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

/** `seed` is two integers. The mask has `maskShape`, and is repeated along the dimensions where that is 1. */
export function seededDropout(input: Tensor, rate: number, seed: Tensor, maskShape: readonly number[]): Tensor {
  const shape = tf.tensor1d([...maskShape], 'int32');
  const draws = rawOp('StatelessRandomUniform', [shape, seed], { dtype: FLOAT32, T: INT32, Tseed: INT32 });
  return withGradient([input], () => {
    // The mask is kept as booleans, in a quarter of the room.
    const apply = (values: Tensor, kept: Tensor): Tensor =>
      tf.mul(tf.mul(values, 1 / (1 - rate)), tf.cast(kept, 'float32'));
    const isKept = tf.greaterEqual(draws, rate);
    return { value: apply(input, isKept), saved: [isKept], gradient: (upstream, [kept]) => [apply(upstream, kept)] };
  });
}
