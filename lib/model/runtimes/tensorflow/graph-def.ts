import { type Attributes, type BoundAttribute, bindAttributes, TYPES } from './attributes.js';
import { encodeSavedModel, type Node } from './saved-model.js';

/** One output of a node, as `name:index`. */
export type Edge = string;

export type Values = Float32Array | Int32Array | Uint8Array;

export function typeOf(values: Values): number {
  if (values instanceof Float32Array) return TYPES.float32;
  return values instanceof Int32Array ? TYPES.int32 : TYPES.bool;
}

export function outputOf(edge: Edge, index: number): Edge {
  return edge.replace(/\d+$/, String(index));
}

/** A TensorFlow graph under construction. */
export class GraphDef {
  readonly #nodes: Node[] = [];
  readonly #smallConstants = new Map<string, Edge>();

  /** Adds a node that waits for the nodes in `after`, and returns its first output. */
  add(op: string, inputs: readonly Edge[], attributes: Attributes, after: readonly Edge[] = []): Edge {
    const controls = after.map((edge) => `^${edge.split(':')[0]}`);
    return this.addBound(op, [...inputs, ...controls], bindAttributes(attributes));
  }

  addBound(op: string, inputs: readonly Edge[], attributes: readonly BoundAttribute[]): Edge {
    const name = `${op}_${this.#nodes.length}`;
    this.#nodes.push({ name, op, inputs, attributes });
    return `${name}:0`;
  }

  placeholder(type: number, shape: readonly number[]): Edge {
    return this.add('Placeholder', [], { dtype: { type }, shape: { shape } });
  }

  constant(values: Values, shape: readonly number[], type: number = typeOf(values)): Edge {
    const content = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const key = shape.length <= 1 ? `${type} ${shape} ${content}` : undefined;
    const known = key && this.#smallConstants.get(key);
    if (known) return known;
    const edge = this.add('Const', [], { dtype: { type }, value: { tensor: { type, shape, content } } });
    if (key) this.#smallConstants.set(key, edge);
    return edge;
  }

  scalar(value: number): Edge {
    return this.constant(Float32Array.of(value), []);
  }

  /** A tensor with the same value everywhere, which takes no room in the file. */
  filled(value: Values, shape: readonly number[]): Edge {
    const dimensions = this.constant(Int32Array.from(shape), [shape.length]);
    return this.add('Fill', [dimensions, this.constant(value, [])], { T: { type: typeOf(value) } });
  }

  /** Something to fetch that makes these nodes run, since a run must fetch at least one value. */
  after(edges: readonly Edge[], value: Edge = this.scalar(0)): Edge {
    return this.add('Identity', [value], { T: { type: TYPES.float32 } }, edges);
  }

  toSavedModel(): Uint8Array {
    return encodeSavedModel(this.#nodes);
  }
}
