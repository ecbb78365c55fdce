import { withoutSecrets } from '../../lib/messages/secrets.js';
import type { PipelineRequest } from '../pipeline/pipeline.js';
import { type History, type PipelinePlace, type RecordedStage, type RunRecord, shortRunId } from '../store/history.js';

const FLUSH_MS = 1000;
const MOST_MESSAGE_CHARACTERS = 2000;

/** Keeps the record of a run up to date, so that what a killed run finished can be opened. */
export class RunRecorder {
  readonly #start: Omit<RunRecord, 'outcome' | 'stages'>;
  readonly #stages: RecordedStage[] = [];
  readonly #held: string[] = [];
  #failures: RunRecord['failures'];
  #timer?: NodeJS.Timeout;
  #hasEnded = false;

  constructor(
    private readonly history: History,
    runId: string,
    pipeline: PipelinePlace,
    { set, trial }: PipelineRequest,
  ) {
    this.#start = {
      id: shortRunId(runId),
      time: new Date().toISOString(),
      pipeline,
      set: set.map(withoutSecrets),
      trial,
    };
    this.#write('unfinished');
  }

  #write(outcome: RunRecord['outcome']): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#hasEnded) return;
    this.history.write({ ...this.#start, outcome, stages: this.#stages, failures: this.#failures, held: this.#held });
  }

  /** Saves the record at once only for a stage that ran, since thousands of cached stages can end within a second. */
  add(stage: RecordedStage, hasRun: boolean): void {
    this.#stages.push(stage);
    if (hasRun) this.#write('unfinished');
    else this.#timer ??= setTimeout(() => this.#writeIfPossible('unfinished'), FLUSH_MS).unref();
  }

  hold(manifests: readonly string[]): void {
    this.#held.push(...manifests);
    this.#write('unfinished');
  }

  /** On a full disk the tasks report the fault, and the last record that could be written stays. */
  #writeIfPossible(outcome: RunRecord['outcome']): void {
    try {
      this.#write(outcome);
    } catch (error) {
      if (outcome === 'done') throw error;
    }
  }

  /** `failures` has a message for each stage that failed. */
  end(outcome: RunRecord['outcome'], failures?: ReadonlyMap<string, string>): void {
    if (failures?.size)
      this.#failures = Array.from(failures, ([stage, message]) => ({
        stage,
        message: withoutSecrets(message).slice(0, MOST_MESSAGE_CHARACTERS),
      }));
    this.#writeIfPossible(outcome);
    this.#hasEnded = true;
  }
}
