import { LSTM_GATES, lstm } from '../graph/layers.js';
import { add, concat, fill, reverse } from '../graph/ops.js';
import type { Scope } from '../graph/scope.js';
import type { Tensor } from '../graph/tensor.js';
import type { FreshWeights } from '../weights.js';

/** LSTM layers over sequences of [time, rows, width]. */

/** Added to a gate, it makes the gate's value and slope exactly 0. */
const SHUT = -1e4;
const DIRECTIONS = ['forward', 'backward'];

export function lstmWeights(name: string, inputs: number, units: number): FreshWeights {
  return {
    [`${name}.weight`]: { shape: [inputs + units, LSTM_GATES * units], deviation: (inputs + units) ** -0.5 },
    [`${name}.bias`]: { shape: [LSTM_GATES * units] },
  };
}

/**
 * The state at each step. Where `gaps`, [time, rows, 1], is 1, every gate shuts and the state returns to zero, so
 * sentences can share a row.
 */
export function lstmLayer(scope: Scope, name: string, inputs: Tensor, gaps?: Tensor): Tensor {
  const weights = scope.weight(`${name}.weight`);
  const units = scope.weight(`${name}.bias`).shape[0] / LSTM_GATES;
  // The forget gate starts open, as is usual.
  const forgetBias = concat([fill([units], 0), fill([units], 1), fill([2 * units], 0)]);
  const bias = add(scope.weight(`${name}.bias`), forgetBias);
  if (!gaps) return lstm(inputs, weights, bias);
  return lstm(concat([gaps, inputs], 2), concat([fill([1, LSTM_GATES * units], SHUT), weights]), bias);
}

export function biLstmWeights(name: string, inputs: number, units: number): FreshWeights {
  return Object.assign({}, ...DIRECTIONS.map((direction) => lstmWeights(`${name}.${direction}`, inputs, units)));
}

/** The forward states and the backward ones. */
export function biLstm(scope: Scope, name: string, inputs: Tensor, gaps: Tensor): [Tensor, Tensor] {
  const backward = lstmLayer(scope, `${name}.backward`, reverse(inputs, 0), reverse(gaps, 0));
  return [lstmLayer(scope, `${name}.forward`, inputs, gaps), reverse(backward, 0)];
}
