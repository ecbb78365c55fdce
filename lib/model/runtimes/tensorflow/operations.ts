import type { Operation, Operations, ValueType } from '../../graph/tensor.js';
import { type AttentionLayout, attention } from './attention.js';
import { crossEntropy, gatherRows, gelu, layerNorm, linear, lstm, reverse, sequenceMeans } from './layers.js';
import { type Tensor, tf } from './library.js';

/** Each operation of a graph, as tfjs code. */

/** What an operation may need beside its inputs and attributes. */
export interface Context {
  input(name: string): Tensor;
  weight(name: string): Tensor;
  lookUpRows(name: string, ids: Tensor): Tensor;
  dropout(input: Tensor, rate: number): Tensor;
  attentionLayout(segments: Tensor, reach?: number): AttentionLayout;
}

export type Implementation<Op extends Operation> = (
  inputs: Tensor[],
  attributes: Operations[Op],
  context: Context,
  type: ValueType,
) => Tensor;

export const OPERATIONS: { readonly [Op in Operation]: Implementation<Op> } = {
  input: (_, { name }, context) => context.input(name),
  weight: (_, { name }, context) => context.weight(name),
  lookUpRows: ([ids], { name }, context) => context.lookUpRows(name, ids),
  scalar: (_, { value }, _context, type) => tf.scalar(value, type),
  fill: (_, { shape, value }) => tf.fill([...shape], value),
  constant: (_, { shape, values }) => tf.tensor([...values], [...shape]),
  range: (_, { count }) => tf.tensor1d([...new Array(count).keys()], 'int32'),
  reshape: ([input], { shape }) => tf.reshape(input, [...shape]),
  transpose: ([input], { axes }) => tf.transpose(input, [...axes]),
  concat: (parts, { axis }) => tf.concat(parts, axis),
  slice: ([input], { axis, start, size }) =>
    tf.slice(input, input.shape.map(() => 0).with(axis, start), input.shape.with(axis, size)),
  chunk: ([input], { index, count }) => tf.slice(input, (index * input.shape[0]) / count, input.shape[0] / count),
  reverse: ([input], { axis }) => reverse(input, axis),
  gatherRows: ([table, indices]) => gatherRows(table, indices),
  toFloat: ([input]) => tf.cast(input, 'float32'),
  add: ([left, right]) => tf.add(left, right),
  sub: ([left, right]) => tf.sub(left, right),
  mul: ([left, right]) => tf.mul(left, right),
  div: ([left, right]) => tf.div(left, right),
  equal: ([left, right]) => tf.equal(left, right),
  notEqual: ([left, right]) => tf.notEqual(left, right),
  greater: ([left, right]) => tf.greater(left, right),
  atLeast: ([input], { minimum }, _, type) => tf.maximum(input, tf.scalar(minimum, type)),
  exp: ([input]) => tf.exp(input),
  log: ([input]) => tf.log(input),
  cos: ([input]) => tf.cos(input),
  sin: ([input]) => tf.sin(input),
  tanh: ([input]) => tf.tanh(input),
  leakyRelu: ([input], { slope }) => tf.leakyRelu(input, slope),
  softmax: ([input]) => tf.softmax(input),
  sum: ([input]) => tf.sum(input),
  sumAlong: ([input], { axis }) => tf.sum(input, axis, true),
  matMul: ([left, right], { transposed }) => tf.matMul(left, right, false, transposed),
  linear: ([input, weight, bias]) => linear(input, weight, bias),
  layerNorm: ([input, gain, bias], { epsilon }) => layerNorm(input, gain, bias, epsilon),
  gelu: ([input]) => gelu(input),
  attention: ([queries, keys, values, segments], { heads, dropout, reach }, context) =>
    attention([queries, keys, values], context.attentionLayout(segments, reach), heads, (weights) =>
      context.dropout(weights, dropout),
    ),
  sequenceMeans: ([states, segments]) => sequenceMeans(states, segments),
  crossEntropy: ([logits, labels]) => crossEntropy(logits, labels),
  dropout: ([input], { rate }, context) => context.dropout(input, rate),
  lstm: ([inputs, weights, bias]) => lstm(inputs, weights, bias),
};
