import { DataError, messageOf } from '../../../messages/errors.js';
import type { AdamSettings, Graph, Program } from '../../graph/program.js';
import { type MemorySetting, outOfMemory } from '../runtime.js';
import { type Feed, type MicroBatch, type Outputs, Session, type Slot, type UpdateSettings } from '../session.js';
import { Adam, Trained } from './adam.js';
import { TYPES } from './attributes.js';
import { type Edge, GraphDef, type Values } from './graph-def.js';
import type { Tensor } from './library.js';
import { type Fed, LoadedGraph } from './loaded-graph.js';
import { Replay, type Weight } from './replay.js';
import { Tracer } from './tracer.js';
import { Variable } from './variable.js';

/** A whole program as one TensorFlow graph, with its gradients and its optimiser. */

const OUT_OF_MEMORY = /OOM when allocating|RESOURCE_EXHAUSTED/;

interface TracedGraph {
  readonly inputs: Map<string, { edge: Edge; shape: readonly number[] }>;
  /** For a loss: `step` and `accumulate`, which both give it. */
  readonly fetches: Record<string, Edge>;
}

interface Access {
  readonly shape: readonly number[];
  readonly read: Edge;
  readonly placeholder: Edge;
  readonly written: Edge;
}

export class TensorFlowSession extends Session {
  readonly #graphDef = new GraphDef();
  readonly #weights = new Map<string, Weight>();
  readonly #trained = new Map<string, Trained>();
  readonly #graphs = new Map<string, TracedGraph>();
  readonly #access: Record<Slot, Access[]> = { weight: [], mean: [], variance: [] };
  readonly #seed = this.#graphDef.placeholder(TYPES.int32, [2]);
  readonly #adam: Adam;
  readonly #clearSums: Edge;
  readonly #applySums: Edge;
  readonly #loaded: LoadedGraph;
  #hasSums = false;
  /** The losses of the micro-batches of an unfinished update. */
  #accumulated: number[] = [];

  constructor(
    program: Program,
    private readonly memorySetting?: MemorySetting,
  ) {
    super(program, 1);
    const graphDef = this.#graphDef;
    this.#adam = new Adam(graphDef, program.adam as AdamSettings);
    for (const [name, { shape, update, rateScale = 1 }] of Object.entries(program.weights)) {
      const variable = new Variable(graphDef, name, shape);
      this.#weights.set(name, { variable, isByRows: update === 'rows' });
      this.#expose('weight', variable);
      if (!program.trained.includes(name)) continue;
      const trained = new Trained(graphDef, name, variable, rateScale, update === 'rows');
      this.#trained.set(name, trained);
      this.#expose('mean', trained.mean);
      this.#expose('variance', trained.variance);
    }
    for (const [name, graph] of Object.entries(program.graphs)) this.#graphs.set(name, this.#trace(graph));
    const trained = [...this.#trained.values()];
    const clearMoments = graphDef.after(trained.flatMap(({ mean, variance }) => [mean.clear(), variance.clear()]));
    const updates = trained.length > 0 ? this.#adam.update(trained.map((one) => [one, one.accumulated()])) : [];
    this.#clearSums = graphDef.after(trained.flatMap((one) => one.clearAccumulated()));
    this.#applySums = graphDef.after(trained.flatMap((one, index) => one.clearAccumulated(updates[index])));
    this.#loaded = new LoadedGraph(graphDef);
    if (trained.length > 0) this.#execute([], [clearMoments]);
  }

  /** Frees the device's memory. */
  close(): void {
    this.#loaded.close();
  }

  protected async backward(graph: string, [{ feed, seed }]: MicroBatch[], update?: UpdateSettings): Promise<void> {
    const { feeds, fetches } = this.#prepare(graph, feed);
    feeds.push({ edge: this.#seed, shape: [2], values: seed });
    const rates = update && this.#adam.feeds(update.step, update.rate);
    if (rates && this.#accumulated.length === 0) {
      this.endedLosses.push(this.#execute([...feeds, ...rates], [fetches.step])[0][0]);
      return;
    }
    // The sums take as much memory as the weights, so they are made only once an update has several micro-batches.
    if (!this.#hasSums) this.#execute([], [this.#clearSums]);
    this.#hasSums = true;
    this.#accumulated.push(this.#execute(feeds, [fetches.accumulate])[0][0]);
    if (!rates) return;
    this.#execute(rates, [this.#applySums]);
    this.endedLosses.push(this.#accumulated.splice(0).reduce((total, loss) => total + loss));
  }

  /** Every call into TensorFlow has already waited for the device. */
  protected async synchronise(): Promise<void> {}

  protected async forward(graph: string, feed: Feed): Promise<Outputs> {
    const { feeds, fetches } = this.#prepare(graph, feed);
    const values = this.#execute(feeds, Object.values(fetches));
    return Object.fromEntries(Object.keys(fetches).map((name, index) => [name, values[index] as Float32Array]));
  }

  protected async upload(slot: Slot, values: readonly Float32Array[]): Promise<void> {
    const accesses = this.#access[slot];
    const feeds = accesses.map(({ placeholder, shape }, index) => ({
      edge: placeholder,
      shape,
      values: values[index],
    }));
    const fetches = accesses.map(({ written }) => written);
    this.#execute(feeds, fetches);
  }

  protected async download(slot: Slot): Promise<Float32Array[]> {
    const fetches = this.#access[slot].map(({ read }) => read);
    return this.#execute([], fetches) as Float32Array[];
  }

  #execute(feeds: readonly Fed[], fetches: readonly Edge[]): Values[] {
    try {
      return this.#loaded.run(feeds, fetches);
    } catch (error) {
      const line = messageOf(error)
        .split('\n')
        .find((text) => OUT_OF_MEMORY.test(text));
      throw line ? new DataError(outOfMemory(this.memorySetting, line)) : error;
    }
  }

  #expose(slot: Slot, variable: Variable): void {
    const { shape } = variable;
    const placeholder = this.#graphDef.placeholder(TYPES.float32, shape);
    const written = this.#graphDef.after([variable.assign(placeholder)]);
    this.#access[slot].push({ shape, read: variable.read(), placeholder, written });
  }

  #trace(graph: Graph): TracedGraph {
    const graphDef = this.#graphDef;
    const tracer = new Tracer(graphDef, this.program.precision ?? 'fp32');
    return tracer.trace(() => {
      const inputs: TracedGraph['inputs'] = new Map();
      const tensors = new Map<string, Tensor>();
      for (const [name, { shape, type }] of Object.entries(graph.inputs)) {
        const edge = graphDef.placeholder(TYPES[type], shape);
        inputs.set(name, { edge, shape });
        tensors.set(name, tracer.tensorOf(edge, shape, TYPES[type]));
      }
      const seed = tracer.tensorOf(this.#seed, [2], TYPES.int32);
      const replay = new Replay(graphDef, tracer, this.#weights, tensors, seed);
      if (!graph.trains) {
        const outputs = Object.entries(replay.forward(graph));
        return { inputs, fetches: Object.fromEntries(outputs.map(([name, tensor]) => [name, tracer.edgeOf(tensor)])) };
      }
      const { loss, gradients } = replay.differentiate(graph);
      const pairs = [...gradients].map(([name, gradient]) => [this.#trained.get(name) as Trained, gradient] as const);
      const updates = this.#adam.update(pairs).flat();
      const sums = pairs.flatMap(([trained, gradient]) => trained.accumulate(gradient));
      return { inputs, fetches: { step: graphDef.after(updates, loss), accumulate: graphDef.after(sums, loss) } };
    });
  }

  #prepare(graph: string, feed: Feed): { feeds: Fed[]; fetches: Record<string, Edge> } {
    const { inputs, fetches } = this.#graphs.get(graph) as TracedGraph;
    return { feeds: [...inputs].map(([name, input]) => ({ ...input, values: feed[name] })), fetches };
  }
}
