import protobuf from 'protobufjs';
import { ATTRIBUTE_KINDS, type Attributes, type BoundAttribute, bindAttributes, TYPES } from './attributes.js';

/** A TensorFlow graph under construction, and its encoding as a SavedModel with no signature and no variables. */

/** The fields that we write of the messages in tensorflow/core/{protobuf,framework}, under TensorFlow's numbers. */
const SavedModel = protobuf
  .parse(`
    syntax = "proto2";
    message SavedModel { optional int64 schemaVersion = 1; repeated MetaGraph metaGraphs = 2; }
    message MetaGraph { optional MetaInfo info = 1; optional Graph graph = 2; }
    message MetaInfo { repeated string tags = 4; }
    message Graph { repeated Node nodes = 1; optional Versions versions = 4; }
    message Versions { optional int32 producer = 1; }
    message Node {
      optional string name = 1; optional string op = 2; repeated string inputs = 3; map<string, Value> attributes = 5;
    }
    message Value {
      optional List list = 1; optional string string = 2; optional int64 int = 3; optional float float = 4;
      optional bool bool = 5; optional int32 type = 6; optional Shape shape = 7; optional Tensor tensor = 8;
    }
    message List { repeated int64 int = 3; repeated float float = 4; repeated bool bool = 5; }
    message Shape { repeated Dimension dimensions = 2; }
    message Dimension { optional int64 size = 1; }
    message Tensor { optional int32 type = 1; optional Shape shape = 2; optional bytes content = 4; }
  `)
  .root.lookupType('SavedModel');

export const TAG = 'serve';
/** Recent enough that an empty shape means a scalar, and old enough for every library that the binding takes. */
const GRAPH_VERSION = 808;
const KIND_NAMES = new Map<number, string>(Object.entries(ATTRIBUTE_KINDS).map(([name, kind]) => [kind, name]));

/** One output of a node, as `name:index`. */
export type Edge = string;

export type Values = Float32Array | Int32Array | Uint8Array;

interface Node {
  readonly name: string;
  readonly op: string;
  readonly inputs: readonly string[];
  readonly attributes: Record<string, object>;
}

function encodeShape(shape: readonly number[]): object {
  return { dimensions: shape.map((size) => ({ size })) };
}

function encodeAttribute({ type, value }: BoundAttribute): object {
  if (type === ATTRIBUTE_KINDS.shape) return { shape: encodeShape(value as number[]) };
  const field = { [KIND_NAMES.get(type) as string]: value };
  return Array.isArray(value) ? { list: field } : field;
}

export function typeOf(values: Values): number {
  if (values instanceof Float32Array) return TYPES.float32;
  return values instanceof Int32Array ? TYPES.int32 : TYPES.bool;
}

export function outputOf(edge: Edge, index: number): Edge {
  return edge.replace(/\d+$/, String(index));
}

export class Graph {
  readonly #nodes: Node[] = [];
  readonly #smallConstants = new Map<string, Edge>();

  #push(op: string, inputs: readonly string[], attributes: Node['attributes']): Edge {
    const name = `${op}_${this.#nodes.length}`;
    this.#nodes.push({ name, op, inputs, attributes });
    return `${name}:0`;
  }

  /** Adds a node that waits for the nodes in `after`, and returns its first output. */
  add(op: string, inputs: readonly Edge[], attributes: Attributes, after: readonly Edge[] = []): Edge {
    const controls = after.map((edge) => `^${edge.split(':')[0]}`);
    return this.addBound(op, [...inputs, ...controls], bindAttributes(attributes));
  }

  addBound(op: string, inputs: readonly Edge[], attributes: readonly BoundAttribute[]): Edge {
    return this.#push(op, inputs, Object.fromEntries(attributes.map((bound) => [bound.name, encodeAttribute(bound)])));
  }

  placeholder(type: number, shape: readonly number[]): Edge {
    return this.add('Placeholder', [], { dtype: { type }, shape: { shape } });
  }

  constant(values: Values, shape: readonly number[], type: number = typeOf(values)): Edge {
    const content = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const key = shape.length <= 1 ? `${type} ${shape} ${content}` : undefined;
    const known = key && this.#smallConstants.get(key);
    if (known) return known;
    const tensor = { type, shape: encodeShape(shape), content };
    const edge = this.#push('Const', [], { dtype: { type }, value: { tensor } });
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
    const graph = { nodes: this.#nodes, versions: { producer: GRAPH_VERSION } };
    return SavedModel.encode({ schemaVersion: 1, metaGraphs: [{ info: { tags: [TAG] }, graph }] }).finish();
  }
}
