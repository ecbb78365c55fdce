import type { RecordBatch } from 'apache-arrow';
import type { Shape } from '../../lib/model/flops.js';
import type { Precision } from '../../lib/model/graph/program.js';
import type { RuntimeOptions } from '../../lib/model/runtimes/options.js';

/** What a stage's `forecast` and `cost` are written against. */

/** What is known of a stage's output before it runs. A stage passes on the facts of its input that it does not set. */
export interface Forecast {
  /** Pieces in the vocabulary. */
  readonly pieces?: number;
  /** Tokens in a sequence. */
  readonly length?: number;
  /** Of the model, or of the model that made the vectors. */
  readonly shape?: Shape;
  /** Words in a dataset. */
  readonly words?: number;
}

export interface ForecastContext {
  /** The forecast of the first stage in `from`. */
  input(): Forecast;
  /** The forecast of the stage that a parameter names. It is empty if the parameter names a file. */
  of(param: unknown): Forecast;
  /** Whether any file among its parameters is on this machine. */
  readonly hasLocalFiles: boolean;
  /** The stage's own rows, if it is up to date and they are stored. */
  output(): Iterable<RecordBatch> | undefined;
}

export interface Cost {
  /** Runs of a model, each of which is one task. */
  readonly runs: number;
  /** Of all the runs together. Unknown if the size of the dataset or of the model is. */
  readonly flops?: number;
  /** Tasks that come before the runs, and cost next to nothing. */
  readonly setupTasks?: number;
  readonly runsOn?: RuntimeOptions & { readonly precision?: Precision };
}
