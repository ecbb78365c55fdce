import { concatenate, type Gradient } from './adam.js';
import { TYPES } from './attributes.js';
import type { Edge, Graph } from './graph.js';
import { gatherRows, seededDropout } from './ops.js';
import { withGradient } from './raw.js';
import { type Tensor, tf } from './tensorflow.js';
import type { Tracer } from './tracer.js';
import type { Variable } from './variable.js';

/** What model code sees of the program that runs it. */
export interface Scope {
  /** One of the graph's declared inputs. */
  input(name: string): Tensor;
  weight(name: string): Tensor;
  /** Rows of a table, for ids of any shape. It is the only way to read a weight whose `update` is `rows`. */
  lookUp(name: string, ids: Tensor): Tensor;
  /** A new mask at every step, and none outside training. Where `maskShape` has a 1, the mask is repeated. */
  dropout(input: Tensor, rate: number, maskShape?: readonly number[]): Tensor;
}

export interface Weight {
  readonly variable: Variable;
  readonly update: 'dense' | 'rows';
}

/** The scope of one graph while it is traced. */
export class TracedScope implements Scope {
  readonly #whole = new Map<string, Tensor>();
  readonly #rowGradients = new Map<string, Required<Gradient>[]>();
  /** Stands for every table that is read by rows, so that the tape comes back to each look-up. */
  readonly #anchor = tf.scalar(0);
  #dropoutSites = 0;

  constructor(
    private readonly graph: Graph,
    private readonly tracer: Tracer,
    private readonly weights: ReadonlyMap<string, Weight>,
    private readonly inputs: ReadonlyMap<string, Tensor>,
    private readonly dropoutSeed?: Tensor,
  ) {
    for (const [name, { variable, update }] of weights) {
      if (update !== 'rows') this.#whole.set(name, tracer.tensorOf(variable.read(), variable.shape, TYPES.float32));
    }
  }

  input(name: string): Tensor {
    const input = this.inputs.get(name);
    if (!input) throw new Error(`the graph has no input "${name}"`);
    return input;
  }

  weight(name: string): Tensor {
    const weight = this.#whole.get(name);
    if (!weight) throw new Error(`the program has no weight "${name}" that can be read whole`);
    return weight;
  }

  lookUp(name: string, ids: Tensor): Tensor {
    const { tracer } = this;
    const { variable, update } = this.weights.get(name) ?? {};
    if (!variable || update !== 'rows') return gatherRows(this.weight(name), ids);
    const rows = tracer.edgeOf(tf.reshape(ids, [-1]));
    const rowShape = variable.shape.slice(1);
    const found = withGradient([this.#anchor], () => ({
      value: tracer.tensorOf(variable.readRows(rows), [ids.size, ...rowShape], TYPES.float32),
      saved: [],
      gradient: (upstream) => {
        const earlier = this.#rowGradients.get(name) ?? [];
        this.#rowGradients.set(name, [...earlier, { rows, values: tracer.edgeOf(upstream) }]);
        return [tf.scalar(0)];
      },
    }));
    return tf.reshape(found, [...ids.shape, ...rowShape]);
  }

  dropout(input: Tensor, rate: number, maskShape: readonly number[] = input.shape): Tensor {
    if (!this.dropoutSeed || rate === 0) return input;
    const seed = tf.add(this.dropoutSeed, tf.tensor1d([0, this.#dropoutSites++], 'int32'));
    return seededDropout(input, rate, seed, maskShape);
  }

  /** Traces a loss, and its gradient for each weight that it depends on. */
  differentiate(loss: (scope: Scope) => Tensor): { loss: Edge; gradients: Map<string, Gradient> } {
    const { graph, tracer } = this;
    const sources = [...this.#whole.values(), this.#anchor];
    const { value, grads } = tf.engine().gradients(() => loss(this), sources);
    if (value.rank !== 0) throw new Error(`a loss is a scalar, and this one has the shape [${value.shape}]`);
    const done = tracer.edgeOf(value);
    // A gradient need not depend on every weight that the loss reads, so an update might otherwise overtake a read.
    const afterLoss = (values: Edge): Edge => graph.after([done], values);
    const gradients = new Map<string, Gradient>();
    for (const [index, name] of [...this.#whole.keys()].entries()) {
      if (grads[index]) gradients.set(name, { values: afterLoss(tracer.edgeOf(grads[index])) });
    }
    for (const [name, parts] of this.#rowGradients) {
      const values = parts.map((part) => part.values);
      const rows = parts.map((part) => part.rows);
      gradients.set(name, {
        values: afterLoss(concatenate(graph, values, TYPES.float32)),
        rows: concatenate(graph, rows, TYPES.int32),
      });
    }
    return { loss: done, gradients };
  }
}
