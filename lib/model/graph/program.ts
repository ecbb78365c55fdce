import { type Inputs, Scope, type WeightSpec } from './scope.js';
import type { Operation, Operations, Shape, Tensor, ValueType } from './tensor.js';

/** A program is plain data that any runtime can run: named weights, the graphs that share them, and an optimiser. */

export type Precision = 'fp32' | 'bf16';

/**
 * Adam with decoupled weight decay, as fairseq defines it: every weight decays, and epsilon is added to the root of
 * the uncorrected second moment.
 */
export interface AdamSettings {
  readonly beta1: number;
  readonly beta2: number;
  readonly epsilon: number;
  readonly weightDecay: number;
  /** A gradient whose norm, over all weights, is above this is scaled down to it. */
  readonly clip?: number;
}

/** A graph trains on a loss, with dropout, or gives outputs, without. */
export type GraphSpec = { readonly inputs: Inputs } & (
  | { readonly loss: (scope: Scope) => Tensor }
  | { readonly outputs: (scope: Scope) => Record<string, Tensor> }
);

export interface ProgramSpec {
  readonly weights: Readonly<Record<string, WeightSpec>>;
  readonly graphs: Readonly<Record<string, GraphSpec>>;
  /** Needed if a graph has a loss. */
  readonly adam?: AdamSettings;
  readonly precision?: Precision;
  /** With the step's number, it fixes dropout's masks. */
  readonly seed?: number;
}

export interface GraphNode<Op extends Operation = Operation> {
  readonly op: Op;
  /** The indices of earlier nodes. */
  readonly inputs: readonly number[];
  readonly attributes: Operations[Op];
  readonly shape: Shape;
  readonly type: ValueType;
}

/** The forward pass alone. Each runtime derives the gradients. */
export interface Graph {
  readonly inputs: Inputs;
  readonly nodes: readonly GraphNode[];
  /** The index of each output's node. A graph that trains has one, `loss`. */
  readonly outputs: Readonly<Record<string, number>>;
  readonly trains: boolean;
}

export interface Program extends Omit<ProgramSpec, 'graphs'> {
  readonly graphs: Readonly<Record<string, Graph>>;
  /** The weights that a loss depends on. Adam keeps moments for these. */
  readonly trained: readonly string[];
}

function recordGraph(spec: GraphSpec, weights: ProgramSpec['weights']): Graph {
  const trains = 'loss' in spec;
  const scope = new Scope(weights, spec.inputs, trains);
  const outputs = trains ? { loss: spec.loss(scope) } : spec.outputs(scope);
  if (trains && outputs.loss.shape.length > 0) {
    throw new Error(`a loss is a scalar, and this one has the shape [${outputs.loss.shape}]`);
  }
  // A set visits what is added to it while it is iterated.
  const reached = new Set(Object.values(outputs));
  for (const tensor of reached) for (const input of tensor.inputs) reached.add(input);
  const ordered = [...reached].sort((left, right) => left.order - right.order);
  const indices = new Map(ordered.map((tensor, index) => [tensor, index]));
  const indexOf = (tensor: Tensor): number => indices.get(tensor) as number;
  return {
    inputs: spec.inputs,
    nodes: ordered.map(({ order: _, inputs, ...rest }) => ({ ...rest, inputs: inputs.map(indexOf) })),
    outputs: Object.fromEntries(Object.entries(outputs).map(([name, tensor]) => [name, indexOf(tensor)])),
    trains,
  };
}

function weightsReadBy({ nodes }: Graph): string[] {
  const readers = nodes.filter(({ op }) => op === 'weight' || op === 'lookUpRows') as GraphNode<'weight'>[];
  return readers.map(({ attributes }) => attributes.name);
}

/** Runs the model code of each graph once, and keeps the operations that lead to its outputs. */
export function recordProgram(spec: ProgramSpec): Program {
  const graphs = Object.entries(spec.graphs).map(([name, graph]) => [name, recordGraph(graph, spec.weights)] as const);
  const read = new Set(graphs.flatMap(([, graph]) => (graph.trains ? weightsReadBy(graph) : [])));
  if (read.size > 0 && !spec.adam) throw new Error('a program with a loss needs settings for Adam');
  const trained = Object.keys(spec.weights).filter((name) => read.has(name));
  return { ...spec, graphs: Object.fromEntries(graphs), trained };
}
