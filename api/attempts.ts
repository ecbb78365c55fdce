import type { PipelineRequest } from '../engine/pipeline/pipeline.js';
import { type History, type RunRecord, shortRunId, variantOf } from '../engine/store/history.js';
import { liveRuns } from '../engine/store/live-runs.js';
import type { Store } from '../engine/store/store.js';
import { withoutSecrets } from '../lib/messages/secrets.js';
import { readProgress, type TrainingProgress } from '../lib/model/progress.js';

/** What became of the attempts at a stage that is not done. */

export interface Failure {
  readonly message: string;
  readonly run: RunRecord;
}

export interface Training extends TrainingProgress {
  /** Otherwise it was interrupted, or failed. */
  readonly isLive: boolean;
}

export class Attempts {
  /** The runs that had the same `--set`s and `--trial`, from the newest. */
  readonly runs: readonly RunRecord[];
  readonly #live: readonly RunRecord[];

  constructor(store: Store, history: History, { set, trial }: PipelineRequest) {
    const variant = variantOf({ set: set.map(withoutSecrets), trial });
    const live = [...liveRuns(store).keys()].map(shortRunId);
    this.runs = [...history.records()].filter((run) => variantOf(run) === variant);
    this.#live = this.runs.filter(({ id }) => live.includes(id));
  }

  isLive({ id }: RunRecord): boolean {
    return this.#live.some((run) => run.id === id);
  }

  /** A failure no longer counts once a later run has finished the stage, or has trained it further. */
  failureOf(stage: string, training: readonly Training[]): Failure | undefined {
    for (const run of this.runs) {
      const message = run.failures?.find((failure) => failure.stage === stage)?.message;
      if (message !== undefined) return { message, run };
      const hasTrained = training.some(({ time }) => time >= Date.parse(run.time));
      if (hasTrained || run.stages.some(({ name }) => name === stage)) return undefined;
    }
    return undefined;
  }

  trainingIn(workFolders: readonly string[]): Training[] {
    return workFolders
      .flatMap((folder) => readProgress(folder) ?? [])
      .map((progress) => ({ ...progress, isLive: this.#live.some(({ time }) => progress.time >= Date.parse(time)) }));
  }
}
