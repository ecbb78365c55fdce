/** A tensor in model code has a shape and no values. It stands for the operation that will compute it. */

export type ValueType = 'float32' | 'int32' | 'bool';
export type Shape = readonly number[];

/** A dimension whose size is known only when a batch arrives. In `reshape` it also stands for "the rest". */
export const ANY = -1;

type NoAttributes = Record<never, never>;

/** Every operation that a runtime must know, with its attributes. */
export interface Operations {
  input: { name: string };
  weight: { name: string };
  lookUpRows: { name: string };
  scalar: { value: number };
  fill: { shape: Shape; value: number };
  constant: { shape: Shape; values: readonly number[] };
  range: { count: number };
  reshape: { shape: Shape };
  transpose: { axes: readonly number[] };
  concat: { axis: number };
  slice: { axis: number; start: number; size: number };
  chunk: { index: number; count: number };
  reverse: { axis: number };
  gatherRows: NoAttributes;
  toFloat: NoAttributes;
  add: NoAttributes;
  sub: NoAttributes;
  mul: NoAttributes;
  div: NoAttributes;
  equal: NoAttributes;
  notEqual: NoAttributes;
  greater: NoAttributes;
  atLeast: { minimum: number };
  exp: NoAttributes;
  log: NoAttributes;
  cos: NoAttributes;
  sin: NoAttributes;
  tanh: NoAttributes;
  leakyRelu: { slope: number };
  softmax: NoAttributes;
  sum: NoAttributes;
  sumAlong: { axis: number };
  matMul: { transposed: boolean };
  linear: NoAttributes;
  layerNorm: { epsilon: number };
  gelu: NoAttributes;
  attention: { heads: number; dropout: number; reach?: number };
  sequenceMeans: NoAttributes;
  crossEntropy: NoAttributes;
  dropout: { rate: number };
  lstm: NoAttributes;
}

export type Operation = keyof Operations;

export interface Tensor {
  readonly op: Operation;
  readonly inputs: readonly Tensor[];
  readonly attributes: object;
  readonly shape: Shape;
  readonly type: ValueType;
  /** Rises as tensors are made, so that a graph runs in the order in which its code was written. */
  readonly order: number;
}

let made = 0;

export function node<Op extends Operation>(
  op: Op,
  inputs: readonly Tensor[],
  attributes: Operations[Op],
  shape: Shape = inputs[0].shape,
  type: ValueType = inputs[0].type,
): Tensor {
  return { op, inputs, attributes, shape, type, order: made++ };
}

/** Enforces a shape rule while the model is recorded, so that a mistake is found at its line and on no device. */
export function checkOperands(op: Operation, inputs: readonly Tensor[], isRight: boolean): void {
  if (!isRight) throw new Error(`${op} cannot take ${inputs.map(({ type, shape }) => `${type}[${shape}]`).join(', ')}`);
}

export function sameShape(left: Shape, right: Shape): boolean {
  return String(left) === String(right);
}

export function countValues(shape: Shape): number {
  return shape.includes(ANY) ? ANY : shape.reduce((count, size) => count * size, 1);
}
