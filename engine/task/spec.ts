import type { Compression } from '../../lib/formats/parquet.js';
import type { DownloadLimit } from '../../lib/io/download-limit.js';
import type { Metrics } from '../../lib/model/training-metrics.js';
import type { Shard, Source } from './values.js';

/** What a stage of a pipeline may ask of a cluster, and of a server. None of it enters a key. */
export interface Resources {
  readonly cpus?: number;
  readonly memory?: number;
  /** A number, or a type and a number, such as `a100:2`. */
  readonly gpus?: number | string;
  /** The other settings are for each node. */
  readonly nodes?: number;
  readonly time?: string;
  readonly partition?: string;
  readonly account?: string;
  readonly qos?: string;
  readonly constraint?: string;
  /** The most files that it fetches from one host at once, on any executor. */
  readonly downloads?: number;
}

/** The code that a task runs and how its output is written. */
export interface StageSpec {
  /** The stage's name in the pipeline, for messages. */
  readonly label: string;
  readonly module: string;
  readonly name: string;
  readonly version: number;
  /** The hash of a user's stage file. */
  readonly code?: string;
  /** The hash of all that the file imports, apart from affinage and Node's own modules. */
  readonly imports?: string;
  /** For a user's stage, which may go by it: the order of the names in its mappings, unless that is sorted. */
  readonly order?: string;
  readonly columns: Readonly<Record<string, string>>;
  readonly keepsRejects: boolean;
  readonly compression: Compression;
  readonly isDataset?: boolean;
}

/** One stage's phase on one input: all that decides a key. */
export interface Work {
  readonly stage: StageSpec;
  readonly phase: string;
  readonly params: unknown;
  readonly keyParams?: unknown;
  readonly checkpointParams?: unknown;
  readonly input:
    | { readonly source: Source }
    | { readonly joined: readonly Shard[]; readonly firstSource?: number; readonly inbox?: readonly Shard[] }
    | { readonly gathered: readonly Shard[] };
}

/** A stage whose `phase` takes each shard from the task that makes it, while it is in memory. */
export interface FusedStage extends Placement {
  readonly stage: StageSpec;
  readonly phase: string;
  readonly params: unknown;
  readonly isForced: boolean;
}

export interface Placement {
  readonly storesShards: boolean;
  readonly fused: readonly FusedStage[];
}

/** A task as a value that any executor can run. */
export interface TaskSpec extends Work, Placement {
  readonly key: string;
  /** The run that asked for it. A cluster's job has an id of its own in `store`. */
  readonly run: string;
  readonly store: { readonly root: string; readonly runId: string };
  /** Set for a task that needs a process of its own. */
  readonly environment?: Readonly<Record<string, string>>;
  /** Whether that process may have run the stage's task before, and may run its next. */
  readonly reusesProcess?: boolean;
  readonly resources?: Resources;
  /** Set for a task that reads from a host which limits its clients. The executor keeps to it. */
  readonly downloadLimit?: DownloadLimit;
}

export type TaskEvent =
  | { readonly type: 'note'; readonly stage: string; readonly message: string }
  | ({ readonly type: 'metrics'; readonly stage: string } & Metrics)
  | {
      readonly type: 'progress';
      readonly stage: string;
      readonly done: number;
      readonly total: number;
      readonly detail?: string;
    };

export interface TaskFailure {
  /** `lost` is an input that the store no longer has, and `crash` a worker that died. Both are tried again. */
  readonly cause: 'data' | 'usage' | 'lost' | 'crash' | 'bug';
  readonly stage: string;
  readonly message: string;
}

export interface TaskOutcome {
  /** The keys of the records written: those of fused stages too, and also when the task then failed. */
  readonly made: readonly string[];
  readonly failure?: TaskFailure;
  /** Of fused stages. They do not stop the task that they take their shards from. */
  readonly fusedFailures?: readonly TaskFailure[];
}
