import { setImmediate } from 'node:timers/promises';
import { Random } from '../../algorithms/random.js';
import type { Program } from '../graph/program.js';
import { ANY, countValues } from '../graph/tensor.js';
import type { Weights } from '../weights.js';

/** The values of each input of a graph, flat, in row-major order. */
export type Feed = Readonly<Record<string, Int32Array | Float32Array>>;
/** The values of each output of a graph, flat. */
export type Outputs = Record<string, Float32Array>;

export const SLOTS = ['weight', 'mean', 'variance'] as const;
/** A weight's values, or one of Adam's two moments for it. */
export type Slot = (typeof SLOTS)[number];

export interface MicroBatch {
  readonly feed: Feed;
  /** Two integers that fix its dropout masks. */
  readonly seed: Int32Array;
}

export interface UpdateSettings {
  /** Counted from 1. */
  readonly step: number;
  readonly rate: number;
}

/** A program on a runtime's devices. Weights, gradients and moments stay there: a step sends only its batch. */
export abstract class Session {
  /** Updates made so far. Set it when resuming. */
  steps = 0;

  constructor(
    readonly program: Program,
    private readonly ranks: number,
  ) {}

  /**
   * Starts an update, whose loss and gradient are the sums of those of its micro-batches. It does not wait for the
   * device, and gives the losses of the updates that have ended since the last call, oldest first.
   */
  async step(graph: string, feeds: readonly Feed[], rate: number, signal?: AbortSignal): Promise<number[]> {
    const microBatches = feeds.map((feed, index) => {
      const random = new Random(this.program.seed ?? 0, this.steps, index);
      return { feed: this.#checked(graph, feed), seed: Int32Array.of(random.uint32(), random.uint32() >>> 2) };
    });
    for (let first = 0; first < feeds.length; first += this.ranks) {
      // A runtime may hold the thread while it works, so this is where a request to stop gets through.
      await setImmediate();
      signal?.throwIfAborted();
      const update = first + this.ranks >= feeds.length ? { step: this.steps + 1, rate } : undefined;
      await this.backward(graph, microBatches.slice(first, first + this.ranks), update);
    }
    this.steps++;
    return this.endedLosses.splice(0);
  }

  /** Waits for every update, and gives the losses that `step` has not. */
  async finish(): Promise<number[]> {
    await this.synchronise();
    return this.endedLosses.splice(0);
  }

  async run(graph: string, feed: Feed): Promise<Outputs> {
    return this.forward(graph, this.#checked(graph, feed));
  }

  /** The outputs for each batch, in order. The devices have the next batches while the caller reads one. */
  async *runEach<Batch>(
    graph: string | ((batch: Batch) => string),
    batches: Iterable<Batch>,
    feedOf: (batch: Batch) => Feed,
  ): AsyncGenerator<[Batch, Outputs]> {
    const running: Promise<[Batch, Outputs]>[] = [];
    for (const batch of batches) {
      await setImmediate();
      const name = typeof graph === 'string' ? graph : graph(batch);
      const answer = this.run(name, feedOf(batch)).then((outputs): [Batch, Outputs] => [batch, outputs]);
      // A failure is thrown when its turn comes.
      answer.catch(() => {});
      if (running.push(answer) > this.ranks) yield await (running.shift() as typeof answer);
    }
    for (const answer of running) yield await answer;
  }

  /** The weights that have a value in this slot. */
  names(slot: Slot): readonly string[] {
    return slot === 'weight' ? Object.keys(this.program.weights) : this.program.trained;
  }

  /** Sets every weight, or every moment. Names that the program does not have are ignored. */
  async write(weights: ReadonlyMap<string, Float32Array>, slot: Slot = 'weight'): Promise<void> {
    const values = this.names(slot).map((name) => {
      const given = weights.get(name);
      if (given?.length === countValues(this.program.weights[name].shape)) return given;
      throw new Error(`"${name}" has the shape [${this.program.weights[name].shape}], not ${given?.length} values`);
    });
    await this.upload(slot, values);
  }

  /** Copies every weight, or every moment, from the device. */
  async read(slot: Slot = 'weight'): Promise<Weights> {
    const values = await this.download(slot);
    return new Map(this.names(slot).map((name, index) => [name, values[index]]));
  }

  /** A runtime adds each update's loss once it knows it. */
  protected readonly endedLosses: number[] = [];

  /** Adds the gradient of one micro-batch on each of the first ranks. With `update`, Adam then applies the sums. */
  protected abstract backward(graph: string, byRank: readonly MicroBatch[], update?: UpdateSettings): Promise<void>;
  protected abstract synchronise(): Promise<void>;
  protected abstract forward(graph: string, feed: Feed): Promise<Outputs>;
  /** Values are in the order of `names`, here and in `download`. */
  protected abstract upload(slot: Slot, values: readonly Float32Array[]): Promise<void>;
  protected abstract download(slot: Slot): Promise<Float32Array[]>;

  #checked(graph: string, feed: Feed): Feed {
    if (!this.program.graphs[graph]) throw new Error(`the program has no graph "${graph}"`);
    for (const [input, { shape }] of Object.entries(this.program.graphs[graph].inputs)) {
      const given = feed[input]?.length;
      if (given !== undefined && [given, ANY].includes(countValues(shape))) continue;
      throw new Error(`input "${input}" of "${graph}" has the shape [${shape}], not ${given} values`);
    }
    return feed;
  }
}
