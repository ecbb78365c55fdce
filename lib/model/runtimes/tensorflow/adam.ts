import type { AdamSettings } from '../../graph/program.js';
import { FLOAT32, INT32, INT64, TYPES } from './attributes.js';
import { type Edge, type GraphDef, outputOf } from './graph-def.js';
import type { Fed } from './loaded-graph.js';
import { Variable } from './variable.js';

/** The optimiser that `AdamSettings` describes, as TensorFlow nodes. */

/** With `rows`, `values` has one row for each of them, and they may repeat. */
export interface Gradient {
  readonly values: Edge;
  readonly rows?: Edge;
}

const FLOATS = { T: FLOAT32 };
/** Keeps clipping from dividing by zero, with the value that PyTorch uses. */
const NORM_EPSILON = 1e-6;

/** What Adam keeps for one weight. */
export class Trained {
  readonly mean: Variable;
  readonly variance: Variable;
  readonly #sum: Variable;
  readonly #summedRows?: Variable;

  constructor(
    private readonly graph: GraphDef,
    name: string,
    readonly weight: Variable,
    readonly rateScale: number,
    isByRows: boolean,
  ) {
    const { shape } = weight;
    this.mean = new Variable(graph, `${name}/mean`, shape);
    this.variance = new Variable(graph, `${name}/variance`, shape);
    this.#sum = new Variable(graph, `${name}/sum`, isByRows ? [-1, ...shape.slice(1)] : shape);
    // A GPU keeps no 32-bit integer variables.
    if (isByRows) this.#summedRows = new Variable(graph, `${name}/rows`, [-1], TYPES.int64);
  }

  accumulate({ values, rows }: Gradient): Edge[] {
    if (!rows || !this.#summedRows) return [this.#sum.add(values)];
    const wideRows = this.graph.add('Cast', [rows], { SrcT: INT32, DstT: INT64 });
    return [
      this.#sum.assign(concatenate(this.graph, [this.#sum.read(), values], TYPES.float32)),
      this.#summedRows.assign(concatenate(this.graph, [this.#summedRows.read(), wideRows], TYPES.int64)),
    ];
  }

  accumulated(): Gradient {
    const rows = this.#summedRows && this.graph.add('Cast', [this.#summedRows.read()], { SrcT: INT64, DstT: INT32 });
    return { values: this.#sum.read(), rows };
  }

  clearAccumulated(after: readonly Edge[] = []): Edge[] {
    return [this.#sum, this.#summedRows].flatMap((variable) => variable?.clear(after) ?? []);
  }
}

export function concatenate(graph: GraphDef, parts: readonly Edge[], type: number): Edge {
  if (parts.length === 1) return parts[0];
  return graph.add('ConcatV2', [...parts, graph.constant(Int32Array.of(0), [])], { T: { type }, N: parts.length });
}

export class Adam {
  readonly #rate: Edge;
  /** The rate with both bias corrections in it. */
  readonly #stepSize: Edge;

  constructor(
    private readonly graph: GraphDef,
    private readonly settings: AdamSettings,
  ) {
    this.#rate = graph.placeholder(TYPES.float32, []);
    this.#stepSize = graph.placeholder(TYPES.float32, []);
  }

  /** What to feed for an update, counted from 1. */
  feeds(step: number, rate: number): Fed[] {
    const { beta1, beta2 } = this.settings;
    const stepSize = (rate * Math.sqrt(1 - beta2 ** step)) / (1 - beta1 ** step);
    return [
      { edge: this.#rate, shape: [], values: Float32Array.of(rate) },
      { edge: this.#stepSize, shape: [], values: Float32Array.of(stepSize) },
    ];
  }

  /** The nodes that update each weight, in the order given. */
  update(gradients: readonly (readonly [Trained, Gradient])[]): Edge[][] {
    const clipped = this.#clip(gradients.map(([, gradient]) => this.#mergeRows(gradient)));
    return gradients.map(([trained], index) => this.#updateOne(trained, clipped[index]));
  }

  #mergeRows({ values, rows: repeated }: Gradient): Gradient {
    if (!repeated) return { values };
    const { graph } = this;
    const rows = graph.add('Unique', [repeated], { T: INT32 }, [values]);
    const count = graph.add('Size', [rows], { T: INT32 });
    const types = { ...FLOATS, Tindices: INT32 };
    return { rows, values: graph.add('UnsortedSegmentSum', [values, outputOf(rows, 1), count], types) };
  }

  #clip(gradients: Gradient[]): Gradient[] {
    const { clip } = this.settings;
    if (clip === undefined) return gradients;
    const halfSquares = gradients.map(({ values }) => this.#apply('L2Loss', values));
    const total = this.graph.add('AddN', halfSquares, { ...FLOATS, N: halfSquares.length });
    const norm = this.#apply('Sqrt', this.#apply('Mul', total, 2));
    const scale = this.#apply('Minimum', 1, this.#apply('RealDiv', clip, this.#apply('AddV2', norm, NORM_EPSILON)));
    return gradients.map(({ values, rows }) => ({ rows, values: this.#apply('Mul', values, scale) }));
  }

  #updateOne(trained: Trained, { values, rows }: Gradient): Edge[] {
    const stepSize = this.#apply('Mul', this.#stepSize, trained.rateScale);
    const decay = this.#apply('Mul', this.#rate, trained.rateScale * this.settings.weightDecay);
    const kept = this.#apply('Sub', 1, decay);
    return rows
      ? this.#updateRows(trained, values, rows, stepSize, kept)
      : this.#updateAll(trained, values, stepSize, kept);
  }

  #apply(op: string, ...operands: (Edge | number)[]): Edge {
    const inputs = operands.map((operand) => (typeof operand === 'number' ? this.graph.scalar(operand) : operand));
    return this.graph.add(op, inputs, FLOATS);
  }

  #updateAll({ weight, mean, variance }: Trained, gradient: Edge, stepSize: Edge, kept: Edge): Edge[] {
    const { graph } = this;
    const { beta1, beta2, epsilon, weightDecay } = this.settings;
    // Waiting for the gradient keeps the decay from running before the forward pass has read the weight.
    const decayed = weightDecay > 0 ? [weight.assign(graph.add('Mul', [weight.read(), kept], FLOATS, [gradient]))] : [];
    // Powers of zero turn off the operation's own bias correction.
    const [power, ...constants] = [0, beta1, beta2, epsilon].map((value) => graph.scalar(value));
    const inputs = [weight.handle, mean.handle, variance.handle, power, power, stepSize, ...constants, gradient];
    return [graph.add('ResourceApplyAdam', inputs, FLOATS, decayed)];
  }

  /** Lazy Adam: a row that no input used neither moves nor decays. */
  #updateRows({ weight, mean, variance }: Trained, gradient: Edge, rows: Edge, stepSize: Edge, kept: Edge): Edge[] {
    const { beta1, beta2, epsilon } = this.settings;
    const blend = (moment: Variable, beta: number, latest: Edge): Edge =>
      this.#apply('AddV2', this.#apply('Mul', moment.readRows(rows), beta), this.#apply('Mul', latest, 1 - beta));
    const means = blend(mean, beta1, gradient);
    const variances = blend(variance, beta2, this.#apply('Square', gradient));
    const direction = this.#apply('RealDiv', means, this.#apply('AddV2', this.#apply('Sqrt', variances), epsilon));
    const decayed = this.#apply('Mul', weight.readRows(rows), kept);
    const moved = this.#apply('Sub', decayed, this.#apply('Mul', direction, stepSize));
    return [mean.assignRows(rows, means), variance.assignRows(rows, variances), weight.assignRows(rows, moved)];
  }
}
