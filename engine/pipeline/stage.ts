import type { Field, RecordBatch } from 'apache-arrow';
import type { z } from 'zod';
import type { Metrics } from '../../lib/model/training-metrics.js';
import type { Kind } from '../../schemas/kinds.js';
import type { CopyFinder } from '../lineage/follow.js';
import type { StageProvenance } from '../lineage/provenance.js';
import type { Counts } from '../store/record.js';
import type { FileRef, Input, Json, Result, Shard, Source } from '../task/values.js';
import type { Cut } from './cuts.js';
import type { Cost, Forecast, ForecastContext } from './forecast.js';

/**
 * What a stage is written against. Phases do the work, one cached task at a time, on any thread or machine.
 * The flow chains them: it may run on any command, so it only arranges tasks and reads their summaries.
 */
export interface Stage<Params = Record<string, unknown>> {
  readonly name: string;
  /** Raise it whenever the same input would give other output. */
  readonly version: number;
  /** What each version corrected. It is shown to a user whose result of an earlier version is still in use. */
  readonly corrections?: Readonly<Record<number, string>>;
  /** The defaults of affinage 0.1.0 that have changed since. Its store does not say which settings the user left out. */
  readonly formerDefaults?: Readonly<Record<string, unknown>>;
  readonly summary: string;
  /** A strict object, in which `engine/pipeline/params.ts` marks files and other stages. */
  readonly params: z.ZodType<Params>;
  /** The kinds of rows that `from` may give. A stage without it takes no `from`. */
  readonly input?: Kind | readonly Kind[];
  readonly output: Kind | ((input: Kind) => Kind);
  readonly phases: { readonly map?: MapPhase<Params> } & Readonly<Record<string, AnyPhase>>;
  /**
   * The name of a phase that the flow runs on every input shard, with the stage's own parameters. The engine may then
   * fuse it with the stage above, running it while the shard is still in memory. A stage with no flow fuses its `map`.
   */
  readonly fuses?: string;
  /** Whether the fused phase is all that the flow runs on its input, which then need not be stored for it. */
  readonly readsOnce?: boolean;
  /** Without a flow, `phases.map` runs on every input shard, and the input's files and facts are passed on. */
  readonly flow?: (flow: Flow<Params>) => Promise<Partial<Result>>;
  /** Whether every input row must be either output or dropped with a reason. The engine holds the stage to it. */
  readonly keepsRows?: boolean;
  /** Whether it trains a model. `gc` then keeps its results, and an upgrade never makes it run again. */
  readonly trains?: boolean;
  /** Whether the content behind a URL never changes, so that no run need ask its server. */
  readonly isFixed?: (url: string) => boolean;
  /** The most files that it fetches from one host at once, over all workers and jobs, unless `resources` says otherwise. */
  readonly downloadsAtOnce?: number;
  /** The parameters that cannot change its result. Changing them never discards a result of an earlier release. */
  readonly incidental?: readonly string[];
  /** The default of a pipeline's `store`, for a stage whose rows may be too many to keep. */
  readonly store?: (params: Params) => boolean;
  /** Checks that need the parameters' files, before anything runs. Throws a `UsageError`. Stages are not resolved yet. */
  readonly check?: (params: Partial<Params>, run: RunInfo) => void | Promise<void>;
  /** Facts that hold of its rows, such as their language, for other stages to `infer` from. It sees plain parameters only. */
  readonly declares?: (params: Params) => Readonly<Record<string, Json>>;
  /**
   * Values for parameters that were left out. `nearest` gives what the nearest stages above declare of a fact, or else
   * those below. Throws a `UsageError`, whose message follows the stage's name.
   */
  readonly infer?: (
    params: Params,
    nearest: (fact: string) => Declaration[],
    from: readonly string[],
  ) => Partial<Params> | undefined;
  /**
   * The columns of its documents, given those of its input, for checks before anything runs. Either is undefined where
   * only the rows can tell. Throws a `UsageError` if the parameters do not suit the input. It sees plain parameters only.
   */
  readonly columns?: (params: Params, input?: readonly Field[]) => readonly Field[] | undefined;
  /** The names that `name@output` may pick among its rows, or `any` if they come from the data. Each is a shard's folder. */
  readonly outputs?: (params: Params) => readonly string[] | 'any';
  /** The sub-folders that `name@part` may pick, by part. It sees plain parameters only. */
  readonly parts?: (params: Params) => Record<string, string>;
  /** Makes tasks run in a child process, one at a time, with these variables added to its environment. It sees plain parameters only. */
  readonly process?: (report: (message: string) => void, params: Params) => Promise<Record<string, string>>;
  /** Whether one task can use several nodes of a cluster, which `resources.nodes` asks for. It sees plain parameters only. */
  readonly spansNodes?: (params: Params) => boolean;
  /** What it can tell of its output before it runs, for the `cost` of stages below. Files and stages are not resolved. */
  readonly forecast?: (params: Params, context: ForecastContext) => Forecast;
  /** What `plan` shows of a stage that runs a model. Files and stages are not resolved. */
  readonly cost?: (params: Params, context: ForecastContext) => Cost | undefined;
  /**
   * For the report. Filters a sample of its input as its tasks did, and gives the scores behind each of its thresholds.
   * `counts` are those of the whole finished stage. A parameter that names a stage is that stage's whole result.
   */
  readonly cuts?: (sample: RecordBatch, task: Task<Params>, counts: Readonly<Record<string, Counts>>) => Promise<Cut[]>;
  /** What each of its reasons for a drop means, for the report. */
  readonly reasons?: Readonly<Record<string, string>>;
  /** Loads what `trace` needs to find the copy that the stage kept in place of a removed one. */
  readonly copyFinder?: () => Promise<CopyFinder>;
}

export interface Declaration {
  /** The name of the stage that declares the value. */
  readonly stage: string;
  readonly value: Json;
}

/** A stage that `from` names. */
export interface InputStage {
  readonly name: string;
  /** The sub-folder that `name@part` picked. */
  readonly folder?: string;
  readonly use: string;
  readonly kind: Kind;
  /** Files and stages are not resolved. */
  readonly params: Readonly<Record<string, unknown>>;
}

/** What a stage that writes outside the store knows of the run that it is in. None of it belongs in a key. */
export interface RunInfo {
  /** The absolute path of the pipeline's file. */
  readonly pipeline: string;
  /** The absolute path of the store. */
  readonly store: string;
  /** The stage's name in that pipeline. */
  readonly stage: string;
  readonly from: readonly InputStage[];
  /** Whether the user gave `--overwrite`. */
  readonly overwrites: boolean;
  /** Whether the command only finds what is cached, as `plan` does. No task runs, and nothing may be written. */
  readonly isPlan: boolean;
  /** The stage's limit on downloads from one host, for the requests that its flow makes by itself. */
  readonly downloadsAtOnce?: number;
  /** Shown once, as it happens. */
  note(message: string): void;
  /** The finished stages above this one, each after those that it read. */
  provenance(): StageProvenance[];
  /** What one of those stages gave. */
  resultOf(stage: StageProvenance): Input;
}

export function defineStage<Params>(stage: Stage<Params>): Stage<Params> {
  return stage;
}

/** A batch that a phase returns is emitted. */
// biome-ignore lint/suspicious/noConfusingVoidType: a phase that only emits has no return statement
export type Returned = RecordBatch | void | Promise<RecordBatch | void>;

export type SourcePhase<Params> = (source: Source, task: Task<Params>) => Returned;
export type MapPhase<Params> = (batch: RecordBatch, task: Task<Params>) => Returned;
/** Batches are read one at a time, as the phase asks for them, and may be iterated again. */
export type GatherPhase<Params> = (batches: Iterable<RecordBatch>, task: Task<Params>) => Returned;
// biome-ignore lint/suspicious/noExplicitAny: the phases of one stage differ in their input and parameters
export type AnyPhase = (input: any, task: Task<any>) => Returned;

export interface Task<Params = unknown> {
  readonly params: Params;
  /** The rows that `route` addressed to this task's shard, if there are any. */
  readonly inbox?: RecordBatch;
  /** Aborted when the run is asked to stop. A child process may save its work, then throw. */
  readonly signal: AbortSignal;
  /** Whether the user asked to keep rejected rows. `engine/task/filter.ts` takes care of it. */
  readonly keepsRejects: boolean;

  /** Stores a batch as one shard of the stage's output. */
  emit(batch: RecordBatch, folder?: string): Promise<void>;
  /** Stores a batch, with any columns, for a later phase. Batches on different channels are kept apart. */
  send(batch: RecordBatch, channel?: string): void;
  /** A path to write to. The file is stored under `name` when the task ends well. */
  file(name: string): string;
  /** Hands a small value to the flow. */
  summarise(summary: Json): void;
  /** Reads a shard that came among the parameters. */
  read(shard: Shard): RecordBatch;
  /** Where a shard lies, for a library that opens it by itself. */
  pathOf(shard: Shard): string;
  /** Notes what the URL of the task's source gave, for `provenance`. */
  downloaded(file: { sha256: string; size: number }): void;
  /** A folder that outlives an interrupted attempt at this same task, for checkpoints. Removed once the task is done. */
  workFolder(): string;

  /** Counts dropped rows under a stable reason. */
  drop(reason: string, rows?: number): void;
  /** Counts anything else that the user should see, such as `count('lines removed', 'short', 12)`. */
  count(group: string, name: string, amount?: number): void;
  reject(rejects: RecordBatch): void;
  /** Shown once, and again whenever the task is found in the cache. */
  warn(message: string): void;
  /** Shown once, as it happens. */
  note(message: string): void;
  progress(done: number, total: number, detail?: string): void;
  /** Reports one step's figures to `onEvent` and TensorBoard. A step no later than the last begins the curve anew. */
  metrics(metrics: Metrics): void;
}

/** What the tasks of one call gave, in task order. */
export interface Outputs<Summary = Json> {
  readonly shards: Shard[];
  readonly files: Record<string, FileRef>;
  readonly summaries: Summary[];
  sent(channel?: string): Shard[];
}

export interface CallOptions<Summary> {
  /** For work with an effect outside the store: a cached task runs again unless this accepts its summary. */
  readonly isCurrent?: (summary: Summary) => boolean;
  /** Runs on a worker thread although the stage has a `process`. */
  readonly onThread?: boolean;
  /** Lets one of the stage's processes run task after task, so that what it has loaded stays in memory. */
  readonly reusesProcess?: boolean;
  /** Enters the key in place of the parameters, where some of those cannot change the result. */
  readonly keyParams?: unknown;
  /** The parameters that a checkpoint depends on. Tasks that differ only in others share a work folder. */
  readonly checkpointParams?: unknown;
}

export interface MapOptions<Summary> extends CallOptions<Summary> {
  /** From `route`: an inbox for each shard. */
  readonly inboxes?: readonly (readonly Shard[])[];
  /** Whether what the tasks send stays in the store, if it is small beside the shards. It does for the stage's own input. */
  readonly keepsSent?: boolean;
}

/**
 * The `params` of a call enter its tasks' keys, so pass only what the phase needs. They are JSON, in which any
 * `FileRef`, `Shard` or `Result` stands for its content: that is how a phase takes a side input.
 */
export interface Flow<Params> {
  readonly params: Params;
  /** The rows of each stage in `from`, in order. Files and facts are those on which they all agree. */
  readonly input: Input;
  readonly inputs: readonly Input[];
  /** Whether the run takes only the first few shards of its sources. */
  readonly isTrial: boolean;
  readonly run: RunInfo;

  /** A task for each source. */
  source<P, Summary = Json>(
    phase: SourcePhase<P>,
    sources: readonly Source[],
    params: P,
    options?: CallOptions<Summary>,
  ): Promise<Outputs<Summary>>;
  /** A task for each shard, or for each group of shards joined into one batch. */
  map<P, Summary = Json>(
    phase: MapPhase<P>,
    shards: readonly (Shard | readonly Shard[])[],
    params: P,
    options?: MapOptions<Summary>,
  ): Promise<Outputs<Summary>>;
  /**
   * A task for each partition of the rows that were sent. They need a Uint32 column `key`, spread evenly like a hash.
   * Equal keys meet in one partition, and partitions are ascending ranges of keys. Rows keep their order, and gain
   * a Uint32 column `source`: the index in `sent` of the batch they came from. No rows, no tasks.
   */
  exchange<P, Summary = Json>(phase: MapPhase<P>, sent: readonly Shard[], params: P): Promise<Outputs<Summary>>;
  /**
   * Delivers sent rows to the index in their Uint32 column `to`, which is below `count` and is then removed.
   * A Uint32 column `order` sorts each inbox, so that the same rows make the same key however they travelled.
   */
  route(sent: readonly Shard[], count: number): Promise<Shard[][]>;
  /** One task over all the shards. */
  gather<P, Summary = Json>(
    phase: GatherPhase<P>,
    shards: readonly Shard[],
    params: P,
    options?: CallOptions<Summary>,
  ): Promise<Outputs<Summary>>;

  /** A file at any address, as it is now, or nothing if there is none. A remote one is downloaded when it has changed. */
  find(address: string, beforeDownload?: () => Promise<void>): Promise<FileRef | undefined>;
  /** What a moving name, such as a branch, stands for. A lock records the answer, and gives it in place of `find`'s. */
  pin<Value extends string | undefined>(name: string, find: () => Promise<Value>): Promise<Value | string>;
  /** A local file, hashed, or a remote one that never changes, downloaded once. Headers do not enter the key. */
  file(location: string, headers?: Record<string, string>): Promise<FileRef>;
  /** Whether `file` would give this URL from the store, with no request. */
  hasDownloaded(url: string): boolean;
  /** A remote file that never changes, as a source. A URL may end in `#sha256=…`. */
  remote(url: string): Source;
}
