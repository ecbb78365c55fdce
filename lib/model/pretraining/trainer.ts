import { z } from 'zod';
import { UsageError } from '../../messages/errors.js';
import { shownPath } from '../../messages/paths.js';
import { formatCount, plural } from '../../messages/units.js';
import { Checkpoints, isFinite32 } from '../checkpoint.js';
import { Divergence } from '../divergence.js';
import { type EncoderConfig, languageModelShapes, withDropout } from '../encoder.js';
import { WEIGHTS_FILE } from '../folder.js';
import { writeProgress } from '../progress.js';
import type { Runtime } from '../runtimes/runtime.js';
import type { Session } from '../runtimes/session.js';
import { learningRateAt } from '../schedule.js';
import type { TrainingHost } from '../training-host.js';
import { metricsOfLogRow } from '../training-metrics.js';
import { countParameters, type Weights } from '../weights.js';
import { validationExamples } from './examples.js';
import { Feeder, type StoredCorpus } from './feeder.js';
import { feedsOf, type Layout, layoutOf, type MaskedFeed } from './feeds.js';
import { microBatchOf } from './micro-batch.js';
import { maskedLanguageProgram } from './objective.js';
import { keptFolder, type Settings } from './settings.js';
import { Throughput } from './throughput.js';

const logRowSchema = z.object({
  step: z.int(),
  /** The mean over the steps since the row before, however far back that is. */
  loss: z.number().nullable(),
  validation_loss: z.number().nullable(),
  /** Tokens trained on so far, padding aside. */
  tokens: z.int(),
});

export type LogRow = z.infer<typeof logRowSchema>;

/** What a checkpoint holds beside the tensors. */
const stateSchema = z.object({ log: z.array(logRowSchema), lossSinceRow: z.number(), tokens: z.int() });

type State = z.infer<typeof stateSchema>;

function snapshotOf(step: number): string {
  return `${keptFolder(step)}/${WEIGHTS_FILE}`;
}

/** A thread builds several million tokens a second, and the fastest device takes about one. */
const RANKS_FOR_EACH_FEEDER_THREAD = 4;

const PROGRESS_INTERVAL_MS = 5000;

export interface PretrainingJob {
  readonly config: EncoderConfig;
  /** The model as it is written, which may have fewer positions. */
  readonly declared: EncoderConfig;
  readonly corpus: StoredCorpus;
  readonly settings: Settings;
  /** Called only if there is no checkpoint. */
  initialWeights(): Weights;
}

/** Pre-trains a masked language model, from the last checkpoint if there is one. */
export class Trainer {
  readonly #settings: Settings;
  readonly #validation: MaskedFeed[];
  readonly #checkpoints: Checkpoints<State>;
  readonly #throughput: Throughput;
  #state: State = { log: [], lossSinceRow: 0, tokens: 0 };
  #lastLoss?: number;

  static async on(runtime: Runtime, job: PretrainingJob, host: TrainingHost): Promise<Trainer> {
    const { config, corpus, settings } = job;
    const { ranks } = runtime.hardware;
    if (settings.batch < ranks) {
      const batch = `a batch of ${plural(settings.batch, 'sequence')}`;
      throw new UsageError(`${batch} cannot be shared among ${ranks} devices. Raise batch, or use fewer devices`);
    }
    const rows = microBatchOf(settings, config, corpus.length, runtime);
    const layout = layoutOf(rows, corpus.length, corpus.mask.rate, config.pad, !runtime.takesAnyLength);
    const trained = withDropout(config, settings.dropout);
    return new Trainer(
      runtime,
      await runtime.load(maskedLanguageProgram(trained, layout, settings)),
      layout,
      job,
      host,
    );
  }

  private constructor(
    private readonly runtime: Runtime,
    private readonly session: Session,
    private readonly layout: Layout,
    private readonly job: PretrainingJob,
    private readonly host: TrainingHost,
  ) {
    const { config, corpus, settings } = job;
    this.#settings = settings;
    const examples = validationExamples(corpus, settings['validation-sequences']);
    this.#validation = examples.some(({ positions }) => positions.length > 0) ? feedsOf(examples, layout) : [];
    this.#throughput = new Throughput(config, corpus, settings.precision, runtime.hardware);
    this.#checkpoints = new Checkpoints({
      folder: host.workFolder(),
      session,
      schema: stateSchema,
      snapshotsOf: (_, step) => settings.keep.filter((kept) => kept <= step).map(snapshotOf),
      note: (message) => host.note(message),
    });
  }

  async train(): Promise<{ weights: Weights; log: LogRow[] }> {
    const { session, host } = this;
    const parameters = formatCount(countParameters(languageModelShapes(this.job.declared)));
    const place = `${this.runtime.description}, ${plural(this.layout.rows, 'sequence')} at a time`;
    host.note(`training ${parameters} parameters in ${this.#settings.precision} on ${place}`);
    const restored = await this.#checkpoints.restore();
    if (restored) {
      this.#state = restored;
      host.note(`resuming from the checkpoint of step ${session.steps}`);
      for (const row of restored.log) this.#report(row);
    } else {
      await session.write(this.job.initialWeights());
      await this.#record();
    }
    try {
      if (session.steps < this.#settings.steps) await this.#takeSteps();
    } catch (error) {
      if (host.signal.aborted && session.steps > 0) await this.#saveCheckpoint();
      throw error;
    }
    this.#checkNotRuined();
    return { weights: await this.#readWeights(), log: this.#state.log };
  }

  /** The weights at one of the steps in `keep`, once `train` has ended. */
  kept(step: number): Weights {
    return this.#checkpoints.readSnapshot(snapshotOf(step));
  }

  async #takeSteps(): Promise<void> {
    const { session, layout, host } = this;
    const { seed, batch, steps, warmup, 'learning-rate': peak, 'checkpoint-seconds': seconds } = this.#settings;
    const threads = Math.ceil(this.runtime.hardware.ranks / RANKS_FOR_EACH_FEEDER_THREAD);
    using feeder = new Feeder(this.job.corpus, { layout, seed, batch, threads, firstStep: session.steps });
    let savedAt = performance.now();
    let noted = { at: Number.NEGATIVE_INFINITY, rows: 0 };
    while (session.steps < steps) {
      await this.#throughput.time(async () => {
        const { feeds, tokens } = await feeder.next();
        const rate = learningRateAt(session.steps + 1, { peak, warmup, steps });
        this.#count(await session.step('train', feeds, rate, host.signal));
        this.#state.tokens += tokens;
        return tokens;
      });
      await this.#record();
      const loss = this.#lastLoss === undefined ? '' : `loss ${this.#lastLoss.toFixed(2)}, `;
      host.progress(session.steps, steps, `${loss}${this.#throughput.overall()}`);
      const rows = this.#state.log.length;
      if (rows > noted.rows || performance.now() - noted.at >= PROGRESS_INTERVAL_MS) {
        this.#noteProgress();
        noted = { at: performance.now(), rows };
      }
      if (session.steps < steps && performance.now() - savedAt >= 1000 * seconds) {
        await this.#saveCheckpoint();
        savedAt = performance.now();
      }
    }
    host.note(`trained on ${formatCount(this.#state.tokens)} tokens, at ${this.#throughput.overall()}`);
  }

  #noteProgress(): void {
    const progress = { done: this.session.steps, total: this.#settings.steps, log: this.#state.log };
    writeProgress(this.host.workFolder(), { unit: 'step', ...progress });
  }

  #count(losses: readonly number[]): void {
    for (const loss of losses) {
      if (!Number.isFinite(loss)) throw this.#divergence('the loss is');
      this.#state.lossSinceRow += loss;
      this.#lastLoss = loss;
    }
  }

  /** Losses arrive some steps late, and the state is whole only once they all have. */
  #waitForDevices(): Promise<void> {
    return this.#throughput.time(async () => {
      this.#count(await this.session.finish());
      return 0;
    });
  }

  /** Logs and keeps what is due at this step. */
  async #record(): Promise<void> {
    const { steps: step } = this.session;
    const { keep, steps, 'log-every': every } = this.#settings;
    const isRow = step === steps || (step > 0 && step % every === 0);
    if (isRow || keep.includes(step)) await this.#waitForDevices();
    if (keep.includes(step)) this.#checkpoints.writeSnapshot(snapshotOf(step), await this.#readWeights());
    if (!isRow) return;
    const { log, lossSinceRow, tokens } = this.#state;
    const loss = step === 0 ? null : lossSinceRow / (step - (log.at(-1)?.step ?? 0));
    const validation = await this.#validate();
    log.push({ step, loss, validation_loss: validation, tokens });
    this.#report(log[log.length - 1]);
    this.#state.lossSinceRow = 0;
    const figures = [
      validation === null ? loss && `loss ${loss.toFixed(3)}` : `validation loss ${validation.toFixed(3)}`,
      step > 0 && this.#throughput.lap(),
    ].filter(Boolean);
    if (figures.length > 0) this.host.note(`step ${step}: ${figures.join(', ')}`);
  }

  #report(row: LogRow): void {
    const { steps, warmup, 'learning-rate': peak } = this.#settings;
    const rate = learningRateAt(row.step, { peak, warmup, steps });
    this.host.metrics(metricsOfLogRow(row, { learning_rate: rate, tokens_per_second: this.#throughput.lapRate }));
  }

  async #validate(): Promise<number | null> {
    if (this.#validation.length === 0) return null;
    let total = 0;
    for await (const [, { loss }] of this.session.runEach('validate', this.#validation, (feed) => feed))
      total += loss[0];
    if (!Number.isFinite(total)) throw this.#divergence('the validation loss is');
    return total;
  }

  async #readWeights(): Promise<Weights> {
    const weights = await this.session.read();
    if (![...weights.values()].every(isFinite32)) throw this.#divergence('the weights are');
    return weights;
  }

  async #saveCheckpoint(): Promise<void> {
    await this.#waitForDevices();
    this.#noteProgress();
    if (!(await this.#checkpoints.save(this.#state))) throw this.#divergence('the weights are');
  }

  /** A model begins no worse than a uniform guess. Held-out text gets more room, since a small corpus is soon overfitted. */
  #checkNotRuined(): void {
    const guess = Math.log(this.job.config.vocabulary);
    const { loss = 0, validation_loss: validation = 0 } = this.#state.log.at(-1) ?? {};
    if ((loss ?? 0) <= 1.5 * guess + 1 && (validation ?? 0) <= 3 * guess) return;
    const ending = `its loss ended at ${Math.max(loss ?? 0, validation ?? 0).toFixed(2)}, where a blind guess gives ${guess.toFixed(2)}`;
    throw new Divergence(
      `training diverged: ${ending}. Try a learning-rate below ${this.#settings['learning-rate']}, or a longer warmup`,
    );
  }

  #divergence(what: string): Divergence {
    return new Divergence(
      `${what} no longer finite at step ${this.session.steps}. Try a lower learning-rate or a longer warmup. ` +
        `The last good checkpoint, if one was due, stays in ${shownPath(this.host.workFolder())}`,
    );
  }
}
