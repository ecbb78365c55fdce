import type { Precision } from '../../graph/program.js';
import { type BoundAttribute, bindAttributes, FLOAT32, TYPES } from './attributes.js';
import { type Edge, type GraphDef, outputOf, type Values } from './graph-def.js';
import { type Binding, backend, type Tensor, tf } from './library.js';

/**
 * Turns tfjs code into graph nodes, by standing in for the binding while the code runs once. Traced tensors have a
 * shape and no values. To learn an operation's shapes we run it on zeros, once for each set of input shapes, so a
 * trace takes the time of one layer and the memory of one operation.
 */

interface Description {
  readonly shape: number[];
  readonly dtype: number;
}

interface Traced extends Description {
  readonly edge: Edge;
  /** For a constant of whole numbers, which may be a shape or an axis: its values, as a real tensor and as text. */
  readonly known?: { readonly id: number; readonly text: string };
}

const PRODUCTS = new Set(['MatMul', 'BatchMatMulV2']);

const shapesByCall = new Map<string, Description[]>();

function refuse(what: string): never {
  throw new Error(`cannot trace ${what}`);
}

export class Tracer {
  readonly #real: Binding = backend.binding;
  readonly #tensors = new Map<number, Traced>();
  readonly #realIds: number[] = [];
  readonly #narrowed = new Map<Edge, Edge>();

  constructor(
    private readonly graph: GraphDef,
    private readonly precision: Precision,
  ) {}

  /** Runs `body`, adding a node to the graph for each of its operations. */
  trace<Result>(body: () => Result): Result {
    const recorder: Partial<Binding> = {
      createTensor: (shape, dtype, values) => this.#addConstant(shape, dtype, values as Values),
      executeOp: (op, attributes, ids, outputs) => this.#addOperation(op, attributes, ids, outputs),
      tensorDataSync: () => refuse("code that reads a tensor's values"),
    };
    const overrides = Object.entries(recorder).map(([name, value]) => [name, { value }]);
    backend.binding = Object.create(this.#real, Object.fromEntries(overrides));
    tf.engine().startScope();
    try {
      return body();
    } finally {
      tf.engine().endScope();
      backend.binding = this.#real;
      for (const id of this.#realIds) this.#real.deleteTensor(id);
    }
  }

  tensorOf(edge: Edge, shape: readonly number[], dtype: number): Tensor {
    return backend.createOutputTensor(this.#register({ edge, shape: [...shape], dtype }));
  }

  edgeOf(tensor: Tensor): Edge {
    return this.#find(backend.getInputTensorIds([tensor])[0]).edge;
  }

  /** Ids are below -1, so tfjs never asks the binding to free them. */
  #register(traced: Traced): Description & { id: number } {
    const id = -2 - this.#tensors.size;
    this.#tensors.set(id, traced);
    return { id, shape: traced.shape, dtype: traced.dtype };
  }

  #find(id: number): Traced {
    return this.#tensors.get(id) ?? refuse('a tensor that was made outside the trace');
  }

  #addConstant(shape: number[], dtype: number, values: Values): number {
    const isUniform = values.every((value) => value === values[0]);
    const isFill = isUniform && values.length > 1 && dtype !== TYPES.int64;
    const edge = isFill ? this.graph.filled(values.slice(0, 1), shape) : this.graph.constant(values, shape, dtype);
    if (dtype === TYPES.float32) return this.#register({ edge, shape, dtype }).id;
    const id = this.#real.createTensor(shape, dtype, values);
    this.#realIds.push(id);
    return this.#register({ edge, shape, dtype, known: { id, text: values.join() } }).id;
  }

  #addOperation(op: string, given: BoundAttribute[], ids: number[], outputs: number): ReturnType<Binding['executeOp']> {
    const inputs = ids.map((id) => this.#find(id));
    // tfjs leaves this one attribute for the eager runtime to infer.
    const attributes = op === 'ExpandDims' ? bindAttributes({ T: { type: inputs[0].dtype } }) : given;
    const call = JSON.stringify([op, attributes, inputs.map(({ shape, dtype, known }) => [shape, dtype, known?.text])]);
    const shapes = shapesByCall.get(call) ?? this.#runOnZeros(op, attributes, inputs, outputs);
    shapesByCall.set(call, shapes);
    const edges = inputs.map(({ edge }) => edge);
    const isNarrow = this.precision === 'bf16' && PRODUCTS.has(op);
    const node = isNarrow ? this.#addNarrowProduct(op, attributes, edges) : this.graph.addBound(op, edges, attributes);
    return shapes.map(({ shape, dtype }, index) => this.#register({ edge: outputOf(node, index), shape, dtype }));
  }

  #runOnZeros(op: string, attributes: BoundAttribute[], inputs: Traced[], outputs: number): Description[] {
    const temporary: number[] = [];
    try {
      const ids = inputs.map(({ shape, dtype, known }) => {
        if (known) return known.id;
        const size = tf.util.sizeFromShape(shape) * (dtype === TYPES.int64 ? 2 : 1);
        const Zeros = { [TYPES.float32]: Float32Array, [TYPES.bool]: Uint8Array }[dtype] ?? Int32Array;
        temporary.push(this.#real.createTensor(shape, dtype, new Zeros(size)));
        return temporary[temporary.length - 1];
      });
      const results = this.#real.executeOp(op, attributes, ids, outputs);
      temporary.push(...results.map(({ id }) => id));
      return results;
    } finally {
      for (const id of temporary) this.#real.deleteTensor(id);
    }
  }

  /** Only products are in bfloat16: weights, sums and the optimiser's state stay in float32. */
  #addNarrowProduct(op: string, attributes: BoundAttribute[], edges: Edge[]): Edge {
    const narrow = { type: TYPES.bfloat16 };
    const inputs = edges.map((edge) => {
      const cast = this.#narrowed.get(edge) ?? this.graph.add('Cast', [edge], { SrcT: FLOAT32, DstT: narrow });
      this.#narrowed.set(edge, cast);
      return cast;
    });
    const others = attributes.filter(({ name }) => name !== 'T');
    const product = this.graph.addBound(op, inputs, [...others, ...bindAttributes({ T: narrow })]);
    return this.graph.add('Cast', [product], { SrcT: narrow, DstT: FLOAT32 });
  }
}
