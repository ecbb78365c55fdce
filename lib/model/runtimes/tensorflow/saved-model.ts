import { PbfWriter } from 'pbf';
import { ATTRIBUTE_KINDS, type BoundAttribute, type TensorValue } from './attributes.js';

/**
 * Writes a graph as saved_model.pb, with no signature and no variables folder: the binding runs any node by name.
 * The field numbers are those of the messages in tensorflow/core/protobuf and tensorflow/core/framework.
 */

export const TAG = 'serve';
/** Recent enough that an empty shape means a scalar, and old enough for every library that the binding takes. */
const GRAPH_VERSION = 808;

const SAVED_MODEL = { schemaVersion: 1, metaGraphs: 2 };
const META_GRAPH = { info: 1, graph: 2 };
const META_INFO = { tags: 4 };
const GRAPH = { nodes: 1, versions: 4 };
const VERSIONS = { producer: 1 };
const NODE = { name: 1, op: 2, inputs: 3, attributes: 5 };
const MAP_ENTRY = { key: 1, value: 2 };
/** A list has its items under the same numbers. */
const VALUE = { list: 1, string: 2, int: 3, float: 4, bool: 5, type: 6, shape: 7, tensor: 8 };
const SHAPE = { dimensions: 2 };
const DIMENSION = { size: 1 };
const TENSOR = { type: 1, shape: 2, content: 4 };

export interface Node {
  readonly name: string;
  readonly op: string;
  readonly inputs: readonly string[];
  readonly attributes: readonly BoundAttribute[];
}

function nest(writer: PbfWriter, field: number, writeFields: () => void): void {
  writer.writeMessage(field, writeFields, undefined);
}

function writeShape(shape: readonly number[], writer: PbfWriter): void {
  for (const size of shape) nest(writer, SHAPE.dimensions, () => writer.writeVarintField(DIMENSION.size, size));
}

function writeTensor({ type, shape, content }: TensorValue, writer: PbfWriter): void {
  writer.writeVarintField(TENSOR.type, type);
  writer.writeMessage(TENSOR.shape, writeShape, shape);
  writer.writeBytesField(TENSOR.content, content);
}

const WRITERS: Record<number, (value: never, writer: PbfWriter) => void> = {
  [ATTRIBUTE_KINDS.string]: (value, writer) => writer.writeStringField(VALUE.string, value),
  [ATTRIBUTE_KINDS.int]: (value, writer) => writer.writeVarintField(VALUE.int, value),
  [ATTRIBUTE_KINDS.float]: (value, writer) => writer.writeFloatField(VALUE.float, value),
  [ATTRIBUTE_KINDS.bool]: (value, writer) => writer.writeBooleanField(VALUE.bool, value),
  [ATTRIBUTE_KINDS.type]: (value, writer) => writer.writeVarintField(VALUE.type, value),
  [ATTRIBUTE_KINDS.shape]: (value, writer) => writer.writeMessage(VALUE.shape, writeShape, value),
  [ATTRIBUTE_KINDS.tensor]: (value, writer) => writer.writeMessage(VALUE.tensor, writeTensor, value),
};

function writeValue({ type, value }: BoundAttribute, writer: PbfWriter): void {
  const write = (item: unknown): void => WRITERS[type](item as never, writer);
  if (Array.isArray(value) && type !== ATTRIBUTE_KINDS.shape) nest(writer, VALUE.list, () => value.forEach(write));
  else write(value);
}

function writeNode({ name, op, inputs, attributes }: Node, writer: PbfWriter): void {
  writer.writeStringField(NODE.name, name);
  writer.writeStringField(NODE.op, op);
  for (const input of inputs) writer.writeStringField(NODE.inputs, input);
  for (const attribute of attributes) {
    nest(writer, NODE.attributes, () => {
      writer.writeStringField(MAP_ENTRY.key, attribute.name);
      writer.writeMessage(MAP_ENTRY.value, writeValue, attribute);
    });
  }
}

export function encodeSavedModel(nodes: readonly Node[]): Uint8Array {
  const writer = new PbfWriter();
  writer.writeVarintField(SAVED_MODEL.schemaVersion, 1);
  nest(writer, SAVED_MODEL.metaGraphs, () => {
    nest(writer, META_GRAPH.info, () => writer.writeStringField(META_INFO.tags, TAG));
    nest(writer, META_GRAPH.graph, () => {
      for (const node of nodes) writer.writeMessage(GRAPH.nodes, writeNode, node);
      nest(writer, GRAPH.versions, () => writer.writeVarintField(VERSIONS.producer, GRAPH_VERSION));
    });
  });
  return writer.finish();
}
