import { checkOperands, countValues, node, type Operations, sameShape, type Tensor } from './tensor.js';

/** Layers that are single nodes of a graph, so that each runtime can give them its fused kernels. */

export const LSTM_GATES = 4;

function isMatrix({ shape, type }: Tensor): boolean {
  return shape.length === 2 && type === 'float32';
}

/** `input` is [rows, in], and `weight` is [out, in], as PyTorch stores it. */
export function linear(input: Tensor, weight: Tensor, bias?: Tensor): Tensor {
  const operands = bias ? [input, weight, bias] : [input, weight];
  const outputs = bias?.shape ?? weight.shape.slice(0, 1);
  checkOperands('linear', operands, isMatrix(input) && sameShape(weight.shape, [...outputs, input.shape[1]]));
  return node('linear', operands, {}, [input.shape[0], weight.shape[0]]);
}

/** Normalises each row of a matrix. */
export function layerNorm(input: Tensor, gain: Tensor, bias: Tensor | undefined, epsilon: number): Tensor {
  const weights = bias ? [gain, bias] : [gain];
  const fit = weights.every(({ shape }) => sameShape(shape, input.shape.slice(1)));
  checkOperands('layerNorm', [input, ...weights], isMatrix(input) && fit);
  return node('layerNorm', [input, ...weights], { epsilon });
}

/** The exact form, x Φ(x). */
export function gelu(input: Tensor): Tensor {
  return node('gelu', [input], {});
}

/**
 * Scaled dot-product attention over matrices with a row for each token. `segments` is an input of the graph with a
 * number for each token: either [rows, length], or [ANY] for sequences laid end to end. A sequence is a run of equal
 * numbers within a row, and its tokens attend to one another alone. With `reach`, a token attends only to those that
 * are at most so far from it.
 */
export function attention(
  [queries, keys, values]: readonly Tensor[],
  segments: Tensor,
  settings: Operations['attention'],
): Tensor {
  const operands = [queries, keys, values, segments];
  const [tokens, width] = queries.shape;
  const fit = [keys, values].every(({ shape }) => sameShape(shape, queries.shape)) && width % settings.heads === 0;
  const isLaidOut = segments.op === 'input' && countValues(segments.shape) === tokens;
  checkOperands('attention', operands, isMatrix(queries) && fit && isLaidOut);
  return node('attention', operands, settings);
}

/** Each row becomes the mean of its sequence's rows. `segments` gives each sequence its own number, up to the rows'. */
export function sequenceMeans(states: Tensor, segments: Tensor): Tensor {
  const fit = segments.type === 'int32' && countValues(segments.shape) === states.shape[0];
  checkOperands('sequenceMeans', [states, segments], isMatrix(states) && fit);
  return node('sequenceMeans', [states, segments], {});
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
