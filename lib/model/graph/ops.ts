import { ANY, checkOperands, countValues, node, type Shape, sameShape, type Tensor } from './tensor.js';

/** The elementary operations of a graph. Each checks the shapes that it is given, and works out that of its result. */

type Binary = (left: Tensor, right: Tensor | number) => Tensor;

export function fill(shape: Shape, value: number): Tensor {
  return node('fill', [], { shape, value }, shape, 'float32');
}

export function constant(values: readonly number[], shape: Shape): Tensor {
  checkOperands('constant', [], values.length === countValues(shape));
  return node('constant', [], { shape, values }, shape, 'float32');
}

/** The whole numbers from 0 to `count` - 1. */
export function range(count: number): Tensor {
  return node('range', [], { count }, [count], 'int32');
}

export function reshape(input: Tensor, shape: Shape): Tensor {
  const total = countValues(input.shape);
  const known = countValues(shape.filter((size) => size !== ANY));
  const open = shape.filter((size) => size === ANY).length;
  checkOperands(
    'reshape',
    [input],
    open === 0 ? total === known : open === 1 && (total === ANY || total % known === 0),
  );
  const resolved = shape.map((size) => (size === ANY && total !== ANY ? total / known : size));
  return node('reshape', [input], { shape: resolved }, resolved);
}

export function transpose(input: Tensor, axes: readonly number[]): Tensor {
  checkOperands('transpose', [input], sameShape(axes.toSorted(), [...input.shape.keys()]));
  const shape = axes.map((axis) => input.shape[axis]);
  return node('transpose', [input], { axes }, shape);
}

export function concat(parts: readonly Tensor[], axis = 0): Tensor {
  const across = parts[0].shape.with(axis, 0);
  const fit = parts.every(({ shape }) => shape[axis] !== ANY && sameShape(shape.with(axis, 0), across));
  checkOperands('concat', parts, fit);
  const size = parts.reduce((total, { shape }) => total + shape[axis], 0);
  return node('concat', parts, { axis }, across.with(axis, size));
}

export function slice(input: Tensor, axis: number, start: number, size: number): Tensor {
  checkOperands('slice', [input], start >= 0 && start + size <= input.shape[axis]);
  return node('slice', [input], { axis, start, size }, input.shape.with(axis, size));
}

/** Equal parts along the first axis. */
export function chunks(input: Tensor, count: number): Tensor[] {
  const size = input.shape[0] / count;
  checkOperands('chunk', [input], Number.isInteger(size) && size > 0);
  return Array.from({ length: count }, (_, index) =>
    node('chunk', [input], { index, count }, input.shape.with(0, size)),
  );
}

/** `input[index]`, which has one dimension fewer. */
export function at(input: Tensor, index: number): Tensor {
  return reshape(slice(input, 0, index, 1), input.shape.slice(1));
}

export function reverse(input: Tensor, axis: number): Tensor {
  checkOperands('reverse', [input], axis < input.shape.length);
  return node('reverse', [input], { axis });
}

/** `table[indices]`, for indices of any shape. */
export function gatherRows(table: Tensor, indices: Tensor): Tensor {
  checkOperands('gatherRows', [table, indices], table.type === 'float32' && indices.type === 'int32');
  return node('gatherRows', [table, indices], {}, [...indices.shape, ...table.shape.slice(1)]);
}

export function toFloat(input: Tensor): Tensor {
  return node('toFloat', [input], {}, input.shape, 'float32');
}

/** Shapes broadcast as in NumPy. A number takes the type of the tensor beside it. */
function binary(op: 'add' | 'sub' | 'mul' | 'div' | 'equal' | 'notEqual' | 'greater', type?: 'bool'): Binary {
  return (left, operand) => {
    const right = typeof operand === 'number' ? node('scalar', [], { value: operand }, [], left.type) : operand;
    const rank = Math.max(left.shape.length, right.shape.length);
    const [first, second] = [left, right].map(({ shape }) => [...new Array(rank - shape.length).fill(1), ...shape]);
    const fit = first.every((size, axis) => size === second[axis] || size === 1 || second[axis] === 1);
    checkOperands(op, [left, right], fit && left.type === right.type);
    const shape = first.map((size, axis) => (size === 1 ? second[axis] : size));
    return node(op, [left, right], {}, shape, type);
  };
}

export const add = binary('add');
export const sub = binary('sub');
export const mul = binary('mul');
export const div = binary('div');
export const equal = binary('equal', 'bool');
export const notEqual = binary('notEqual', 'bool');
export const greater = binary('greater', 'bool');

export function addAll(terms: readonly Tensor[]): Tensor {
  return terms.reduce((total, term) => add(total, term));
}

export function atLeast(input: Tensor, minimum: number): Tensor {
  return node('atLeast', [input], { minimum });
}

function unary(op: 'exp' | 'log' | 'cos' | 'sin' | 'tanh' | 'softmax'): (input: Tensor) => Tensor {
  return (input) => {
    checkOperands(op, [input], input.type === 'float32');
    return node(op, [input], {});
  };
}

export const exp = unary('exp');
export const log = unary('log');
export const cos = unary('cos');
export const sin = unary('sin');
export const tanh = unary('tanh');
/** Along the last axis. */
export const softmax = unary('softmax');

export function leakyRelu(input: Tensor, slope: number): Tensor {
  return node('leakyRelu', [input], { slope });
}

/** The sum of all the values, as a scalar. */
export function sum(input: Tensor): Tensor {
  return node('sum', [input], {}, []);
}

/** The axis stays, with a size of 1. */
export function sumAlong(input: Tensor, axis: number): Tensor {
  return node('sumAlong', [input], { axis }, input.shape.with(axis, 1));
}

/** Of two matrices, or of two equal stacks of them. With `transposed`, each right matrix is transposed first. */
export function matMul(left: Tensor, right: Tensor, { transposed = false } = {}): Tensor {
  const [inner, columns] = transposed ? right.shape.slice(-2).reverse() : right.shape.slice(-2);
  const fit = sameShape(left.shape.slice(0, -2), right.shape.slice(0, -2)) && left.shape.at(-1) === inner;
  checkOperands('matMul', [left, right], fit && left.shape.length >= 2 && right.shape.length >= 2);
  return node('matMul', [left, right], { transposed }, left.shape.with(-1, columns));
}
