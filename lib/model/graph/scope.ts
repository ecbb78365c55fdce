import { memoised } from '../../algorithms/collections.js';
import { gatherRows } from './ops.js';
import { node, type Shape, type Tensor } from './tensor.js';

export interface WeightSpec {
  readonly shape: Shape;
  /** `rows` moves only the rows that were looked up, which suits a huge table. The default is `dense`. */
  readonly update?: 'dense' | 'rows';
  /** Multiplies the learning rate for this weight. */
  readonly rateScale?: number;
}

export interface InputSpec {
  readonly shape: Shape;
  readonly type: 'int32' | 'float32';
}

export type Inputs = Readonly<Record<string, InputSpec>>;

/** What model code can read while one graph is recorded: that graph's inputs, and the program's weights. */
export class Scope {
  readonly #inputNodes = new Map<string, Tensor>();
  readonly #weightNodes = new Map<string, Tensor>();

  constructor(
    private readonly weights: Readonly<Record<string, WeightSpec>>,
    private readonly inputs: Inputs,
    readonly isTraining: boolean,
  ) {}

  input(name: string): Tensor {
    const spec = this.inputs[name];
    if (!spec) throw new Error(`the graph has no input "${name}"`);
    return memoised(this.#inputNodes, name, () => node('input', [], { name }, spec.shape, spec.type));
  }

  weight(name: string): Tensor {
    const spec = this.weights[name];
    if (!spec || spec.update === 'rows') throw new Error(`the program has no weight "${name}" that can be read whole`);
    return memoised(this.#weightNodes, name, () => node('weight', [], { name }, spec.shape, 'float32'));
  }

  hasInput(name: string): boolean {
    return name in this.inputs;
  }

  optionalWeight(name: string): Tensor | undefined {
    return name in this.weights ? this.weight(name) : undefined;
  }

  /** Rows of a table, for ids of any shape. It is the only way to read a weight whose `update` is `rows`. */
  lookUp(name: string, ids: Tensor): Tensor {
    const spec = this.weights[name];
    if (spec?.update !== 'rows') return gatherRows(this.weight(name), ids);
    return node('lookUpRows', [ids], { name }, [...ids.shape, ...spec.shape.slice(1)], 'float32');
  }

  /** A new mask at every step, and none outside training. */
  dropout(input: Tensor, rate: number): Tensor {
    return this.isTraining && rate > 0 ? node('dropout', [input], { rate }) : input;
  }
}
