import { type Attributes, bindAttributes, TYPES } from './attributes.js';
import { backend, type Tensor, tf } from './library.js';

/** TensorFlow's own operations, many of which tfjs does not offer. They work eagerly and in a trace. */

export { FLOAT32, INT32, INT64 } from './attributes.js';

/** An input that TensorFlow wants as a 64-bit scalar, which tfjs has no tensor for. */
export interface Int64Input {
  readonly int64: number;
}

/** Every type attribute without a default must be given. The outputs have no gradient: see `withGradient`. */
export function rawOutputs(
  op: string,
  inputs: readonly (Tensor | Int64Input)[],
  attributes: Attributes,
  outputs: number,
): Tensor[] {
  const { binding } = backend;
  const ids = inputs.map((input) =>
    'int64' in input
      ? binding.createTensor([], TYPES.int64, new Int32Array(BigInt64Array.of(BigInt(input.int64)).buffer))
      : backend.getInputTensorIds([input])[0],
  );
  const results = binding.executeOp(op, bindAttributes(attributes), ids, outputs);
  for (const [index, id] of ids.entries()) if ('int64' in inputs[index] && id >= 0) binding.deleteTensor(id);
  return results.map((result) => backend.createOutputTensor(result));
}

export function rawOp(op: string, inputs: readonly (Tensor | Int64Input)[], attributes: Attributes): Tensor {
  return rawOutputs(op, inputs, attributes, 1)[0];
}

export interface Differentiable {
  readonly value: Tensor;
  /** Every tensor that `gradient` needs. One that it merely closes over has been freed by then. */
  readonly saved: Tensor[];
  /** The gradient of each input, from that of the value. */
  readonly gradient: (upstream: Tensor, saved: Tensor[]) => Tensor[];
}

/** Runs `forward` as one step of the tape, with a gradient written by hand. `inputs` are its float inputs. */
export function withGradient(inputs: readonly Tensor[], forward: () => Differentiable): Tensor {
  return tf.customGrad((...args) => {
    const { value, saved, gradient } = forward();
    (args.at(-1) as (tensors: Tensor[]) => void)(saved);
    return { value, gradFunc: gradient };
  })(...inputs);
}
