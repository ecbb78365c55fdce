import { memoised } from '../../../algorithms/collections.js';
import type { Graph } from '../../graph/program.js';
import type { Operation } from '../../graph/tensor.js';
import { concatenate, type Gradient } from './adam.js';
import { type AttentionLayout, attentionLayout } from './attention.js';
import { TYPES } from './attributes.js';
import type { Edge, GraphDef } from './graph-def.js';
import { seededDropout } from './layers.js';
import { type Tensor, tf } from './library.js';
import { type Context, type Implementation, OPERATIONS } from './operations.js';
import { withGradient } from './raw.js';
import type { Tracer } from './tracer.js';
import type { Variable } from './variable.js';

export interface Weight {
  readonly variable: Variable;
  readonly isByRows: boolean;
}

/** Runs a recorded graph as tfjs code under the tracer, which turns it and its gradients into TensorFlow nodes. */
export class Replay implements Context {
  readonly #whole = new Map<string, Tensor>();
  readonly #rowGradients = new Map<string, Required<Gradient>[]>();
  readonly #layouts = new Map<string, AttentionLayout>();
  /** Stands for every table that is read by rows, so that the tape comes back to each look-up. */
  readonly #anchor = tf.scalar(0);
  #dropoutSites = 0;

  constructor(
    private readonly graphDef: GraphDef,
    private readonly tracer: Tracer,
    private readonly weights: ReadonlyMap<string, Weight>,
    private readonly inputs: ReadonlyMap<string, Tensor>,
    private readonly dropoutSeed: Tensor,
  ) {
    for (const [name, { variable, isByRows }] of weights) {
      if (!isByRows) this.#whole.set(name, tracer.tensorOf(variable.read(), variable.shape, TYPES.float32));
    }
  }

  input(name: string): Tensor {
    return this.inputs.get(name) as Tensor;
  }

  weight(name: string): Tensor {
    return this.#whole.get(name) as Tensor;
  }

  lookUpRows(name: string, ids: Tensor): Tensor {
    const { tracer } = this;
    const { variable } = this.weights.get(name) as Weight;
    const rows = tracer.edgeOf(tf.reshape(ids, [-1]));
    const rowShape = variable.shape.slice(1);
    const found = withGradient([this.#anchor], () => ({
      value: tracer.tensorOf(variable.readRows(rows), [ids.size, ...rowShape], TYPES.float32),
      saved: [],
      gradient: (upstream) => {
        memoised(this.#rowGradients, name, () => []).push({ rows, values: tracer.edgeOf(upstream) });
        return [tf.scalar(0)];
      },
    }));
    return tf.reshape(found, [...ids.shape, ...rowShape]);
  }

  dropout(input: Tensor, rate: number): Tensor {
    if (rate === 0) return input;
    return seededDropout(input, rate, tf.add(this.dropoutSeed, tf.tensor1d([0, this.#dropoutSites++], 'int32')));
  }

  attentionLayout(segments: Tensor, reach?: number): AttentionLayout {
    return memoised(this.#layouts, `${segments.id} ${reach}`, () => attentionLayout(segments, reach));
  }

  forward({ nodes, outputs }: Graph): Record<string, Tensor> {
    const values: Tensor[] = [];
    for (const { op, inputs, attributes, type } of nodes) {
      const operands = inputs.map((index) => values[index]);
      values.push((OPERATIONS[op] as Implementation<Operation>)(operands, attributes, this, type));
    }
    return Object.fromEntries(Object.entries(outputs).map(([name, index]) => [name, values[index]]));
  }

  /** A graph's loss, and its gradient for each weight that it depends on. */
  differentiate(graph: Graph): { loss: Edge; gradients: Map<string, Gradient> } {
    const { graphDef, tracer } = this;
    const sources = [...this.#whole.values(), this.#anchor];
    const { value, grads } = tf.engine().gradients(() => this.forward(graph).loss, sources);
    const loss = tracer.edgeOf(value);
    // A gradient need not depend on every weight that the loss reads, so an update might otherwise overtake a read.
    const afterLoss = (values: Edge): Edge => graphDef.after([loss], values);
    const gradients = new Map<string, Gradient>();
    for (const [index, name] of [...this.#whole.keys()].entries()) {
      if (grads[index]) gradients.set(name, { values: afterLoss(tracer.edgeOf(grads[index])) });
    }
    for (const [name, parts] of this.#rowGradients) {
      const values = parts.map((part) => part.values);
      const rows = parts.map((part) => part.rows);
      gradients.set(name, {
        values: afterLoss(concatenate(graphDef, values, TYPES.float32)),
        rows: concatenate(graphDef, rows, TYPES.int32),
      });
    }
    return { loss, gradients };
  }
}
