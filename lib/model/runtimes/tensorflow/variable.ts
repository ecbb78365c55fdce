import { FLOAT32, INT32, TYPES } from './attributes.js';
import type { Edge, GraphDef } from './graph-def.js';

/** A tensor that a session keeps between runs. Each method adds a node to the graph. */
export class Variable {
  readonly handle: Edge;
  readonly #type: { readonly type: number };

  /** A dimension of -1 may change from one assignment to the next. */
  constructor(
    private readonly graph: GraphDef,
    name: string,
    readonly shape: readonly number[],
    type: number = TYPES.float32,
  ) {
    this.#type = { type };
    this.handle = graph.add('VarHandleOp', [], { shared_name: name, dtype: this.#type, shape: { shape } });
  }

  read(): Edge {
    return this.graph.add('ReadVariableOp', [this.handle], { dtype: this.#type });
  }

  assign(value: Edge, after: readonly Edge[] = []): Edge {
    return this.graph.add('AssignVariableOp', [this.handle, value], { dtype: this.#type }, after);
  }

  add(value: Edge): Edge {
    return this.graph.add('AssignAddVariableOp', [this.handle, value], { dtype: this.#type });
  }

  /** Fills it with zeros, or empties it if its length can change. */
  clear(after: readonly Edge[] = []): Edge {
    const shape = this.shape.map((size) => Math.max(size, 0));
    // Unlike Fill, Empty is never folded into a constant, which would then stay in memory beside the variable.
    const dimensions = this.graph.constant(Int32Array.from(shape), [shape.length]);
    return this.assign(this.graph.add('Empty', [dimensions], { dtype: this.#type, init: true }, after));
  }

  readRows(rows: Edge): Edge {
    return this.graph.add('ResourceGather', [this.handle, rows], { dtype: FLOAT32, Tindices: INT32 });
  }

  assignRows(rows: Edge, values: Edge): Edge {
    return this.graph.add('ResourceScatterUpdate', [this.handle, rows, values], { dtype: FLOAT32, Tindices: INT32 });
  }
}
