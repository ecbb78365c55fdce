import { checkOperands, countValues, node, sameShape, type Tensor } from './tensor.js';

/** Layers that are single nodes of a graph, so that each runtime can give them its fused kernels. */

export const LSTM_GATES = 4;

function isMatrix({ shape, type }: Tensor): boolean {
  return shape.length === 2 && type === 'float32';
}

/** `input` is [rows, in], and `weight` is [out, in], as PyTorch stores it. */
export function linear(input: Tensor, weight: Tensor, bias: Tensor): Tensor {
  const operands = [input, weight, bias];
  checkOperands('linear', operands, isMatrix(input) && sameShape(weight.shape, [...bias.shape, input.shape[1]]));
  return node('linear', operands, {}, [input.shape[0], weight.shape[0]]);
}

/** Normalises each row of a matrix. */
export function layerNorm(input: Tensor, gain: Tensor, bias: Tensor, epsilon: number): Tensor {
  const fit = [gain, bias].every(({ shape }) => sameShape(shape, input.shape.slice(1)));
  checkOperands('layerNorm', [input, gain, bias], isMatrix(input) && fit);
  return node('layerNorm', [input, gain, bias], { epsilon });
}

/** The exact form, x Φ(x). */
export function gelu(input: Tensor): Tensor {
  return node('gelu', [input], {});
}

/**
 * Scaled dot-product attention over matrices with a row for each token. `segments` is an input of the graph with a
 * number for each token: either [rows, length], or [ANY] for sequences laid end to end. A sequence is a run of equal
 * numbers within a row, and its tokens attend to one another alone.
 */
export function attention(
  [queries, keys, values]: readonly Tensor[],
  segments: Tensor,
  settings: { heads: number; dropout: number },
): Tensor {
  const operands = [queries, keys, values, segments];
  const [tokens, width] = queries.shape;
  const fit = [keys, values].every(({ shape }) => sameShape(shape, queries.shape)) && width % settings.heads === 0;
  const isLaidOut = segments.op === 'input' && countValues(segments.shape) === tokens;
  checkOperands('attention', operands, isMatrix(queries) && fit && isLaidOut);
  return node('attention', operands, settings);
}

/** The loss of each row of `logits`, in nats. Every label must be a valid column, those of padding too. */
export function crossEntropy(logits: Tensor, labels: Tensor): Tensor {
  const fit = labels.type === 'int32' && sameShape(labels.shape, logits.shape.slice(0, 1));
  checkOperands('crossEntropy', [logits, labels], isMatrix(logits) && fit);
  return node('crossEntropy', [logits, labels], {}, labels.shape);
}

/**
 * The state at each step, from a start of zeros. `inputs` is [time, rows, width], and `weight` is
 * [width + units, 4 × units], with the gates in the order input, forget, cell, output.
 */
export function lstm(inputs: Tensor, weight: Tensor, bias: Tensor): Tensor {
  const [time, rows, width] = inputs.shape;
  const units = bias.shape[0] / LSTM_GATES;
  checkOperands('lstm', [inputs, weight, bias], sameShape(weight.shape, [width + units, LSTM_GATES * units]));
  return node('lstm', [inputs, weight, bias], {}, [time, rows, units]);
}
