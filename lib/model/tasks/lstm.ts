import type { Scope } from '../runtime/program.js';
import { FLOAT32, rawOutputs, withGradient } from '../runtime/raw.js';
import { type Tensor, tf } from '../runtime/tensorflow.js';
import type { FreshWeights } from './network.js';

/** LSTMs on TensorFlow's fused kernels. Sequences are [time, rows, width]. Gates are input, forget, cell, output. */

const GATES = 4;
const ATTRIBUTES = { T: FLOAT32, use_peephole: false };
const STATES_OUTPUT = 6;
/** The gradient kernel's outputs for the inputs, the weights and the bias. */
const GRADIENT_OUTPUTS = [0, 3, 7];
/** Added to a gate, it makes the gate's value and slope exactly 0. */
const SHUT = -1e4;
const DIRECTIONS = ['forward', 'backward'];

function fused(inputs: Tensor, weights: Tensor, bias: Tensor): Tensor {
  const [time, rows] = inputs.shape;
  const units = bias.size / GATES;
  const operands = (x: Tensor, w: Tensor, b: Tensor): Parameters<typeof rawOutputs>[1] => {
    const start = tf.zeros([rows, units]);
    const peephole = tf.zeros([units]);
    return [{ int64: time }, x, start, start, w, peephole, peephole, peephole, b];
  };
  return withGradient([inputs, weights, bias], () => {
    const outputs = rawOutputs('BlockLSTMV2', operands(inputs, weights, bias), ATTRIBUTES, STATES_OUTPUT + 1);
    return {
      value: outputs[STATES_OUTPUT],
      saved: [inputs, weights, bias, ...outputs],
      gradient(upstream, [x, w, b, ...gates]) {
        const all = [...operands(x, w, b), ...gates, tf.zeros(upstream.shape), upstream];
        const gradients = rawOutputs('BlockLSTMGradV2', all, ATTRIBUTES, 8);
        return GRADIENT_OUTPUTS.map((output) => gradients[output]);
      },
    };
  });
}

export function lstmWeights(name: string, inputs: number, units: number): FreshWeights {
  return {
    [`${name}.weight`]: { shape: [inputs + units, GATES * units], deviation: (inputs + units) ** -0.5 },
    [`${name}.bias`]: { shape: [GATES * units] },
  };
}

/**
 * The state at each step. Where `gaps`, [time, rows, 1], is 1, every gate shuts and the state returns to zero, so
 * sentences can share a row.
 */
export function lstm(scope: Scope, name: string, inputs: Tensor, gaps?: Tensor): Tensor {
  const weights = scope.weight(`${name}.weight`);
  const units = scope.weight(`${name}.bias`).size / GATES;
  // The forget gate starts open, as is usual.
  const forgetBias = tf.concat([tf.zeros([units]), tf.fill([units], 1), tf.zeros([2 * units])]);
  const bias = tf.add(scope.weight(`${name}.bias`), forgetBias);
  if (!gaps) return fused(inputs, weights, bias);
  return fused(tf.concat([gaps, inputs], 2), tf.concat([tf.fill([1, GATES * units], SHUT), weights]), bias);
}

export function biLstmWeights(name: string, inputs: number, units: number): FreshWeights {
  return Object.assign({}, ...DIRECTIONS.map((direction) => lstmWeights(`${name}.${direction}`, inputs, units)));
}

/** The forward states and the backward ones. */
export function biLstm(scope: Scope, name: string, inputs: Tensor, gaps: Tensor): [Tensor, Tensor] {
  const backward = lstm(scope, `${name}.backward`, tf.reverse(inputs, 0), tf.reverse(gaps, 0));
  return [lstm(scope, `${name}.forward`, inputs, gaps), tf.reverse(backward, 0)];
}
