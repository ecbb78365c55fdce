import type { RecordBatch } from 'apache-arrow';
import { memoised } from '../../lib/algorithms/collections.js';
import { isRemote } from '../../lib/messages/paths.js';
import type { Cost, Forecast, ForecastContext } from '../pipeline/forecast.js';
import { FileLink, StageLink } from '../pipeline/links.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { Store } from '../store/store.js';
import { readBatch } from '../task/context.js';
import type { Result } from '../task/values.js';

export type Compute = Pick<Cost, 'runs' | 'flops' | 'runsOn'>;

/** What stages will cost, from what they declare, before anything has run. */
export class CostEstimator {
  readonly #forecasts = new Map<StageNode, Forecast>();

  constructor(
    private readonly store: Store,
    /** Nothing for a stage that is not up to date. */
    private readonly resultOf: (node: StageNode) => Result | undefined,
  ) {}

  whole(node: StageNode): Cost | undefined {
    return node.stage.cost?.(node.params as never, this.#contextOf(node));
  }

  /** What is left of an unfinished stage that has so many of its tasks cached. */
  remaining(node: StageNode, cachedTasks: number): Compute | undefined {
    const whole = this.whole(node);
    if (!whole) return undefined;
    const runs = Math.max(1, whole.runs - Math.max(0, cachedTasks - (whole.setupTasks ?? 0)));
    const devices = (whole.runsOn?.devices ?? 1) * (node.options.resources?.nodes ?? 1);
    return { runs, flops: whole.flops && (whole.flops * runs) / whole.runs, runsOn: { ...whole.runsOn, devices } };
  }

  #forecastOf(node: StageNode | undefined): Forecast {
    if (!node) return {};
    return memoised(this.#forecasts, node, () => {
      const context = this.#contextOf(node);
      return { ...context.input(), ...node.stage.forecast?.(node.params as never, context) };
    });
  }

  #contextOf(node: StageNode): ForecastContext {
    return {
      input: () => this.#forecastOf(node.from[0]),
      of: (param) => this.#forecastOf(node.needs.find(({ name }) => param instanceof StageLink && name === param.name)),
      hasLocalFiles: node.links.some(
        (link) => link instanceof FileLink && !link.patterns.every(({ text }) => isRemote(text)),
      ),
      output: () => this.#outputOf(node),
    };
  }

  #outputOf(node: StageNode): Iterable<RecordBatch> | undefined {
    const { store } = this;
    const shards = this.resultOf(node)?.shards;
    if (!shards?.every((shard) => store.has(shard))) return undefined;
    return {
      *[Symbol.iterator](): Iterator<RecordBatch> {
        for (const shard of shards) yield readBatch(store, shard);
      },
    };
  }
}
