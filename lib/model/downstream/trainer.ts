import { Random } from '../../algorithms/random.js';
import type { DatasetRow, Labels, Split } from '../../formats/datasets/sentence.js';
import { DECIDING_METRIC, percent, type TaskName, tally } from '../../metrics/metrics.js';
import type { Predicted } from '../../metrics/predictions.js';
import { Divergence } from '../divergence.js';
import { type AdamSettings, type Precision, recordProgram } from '../graph/program.js';
import { writeProgress } from '../progress.js';
import type { Runtime } from '../runtimes/runtime.js';
import type { Session } from '../runtimes/session.js';
import type { TrainingHost } from '../training-host.js';
import { metricsOfEpoch } from '../training-metrics.js';
import type { Weights } from '../weights.js';
import { type Epoch, EpochHistory } from './history.js';
import { label, labellingGraph } from './labelling.js';
import { labellingLayout, type TrainingLayout, trainingLayout } from './layout.js';
import { headWeights, type Network } from './network.js';
import { SCHEDULES, type Schedule } from './schedule.js';
import { shuffledUpdates, trainingGraph, updateFeeds } from './updates.js';

/** Trains a network on the train split, keeps the epoch that is best on dev, and only then labels the test split. */

export interface Hyperparameters {
  readonly task: TaskName;
  readonly epochs: number;
  readonly batch: number;
  readonly 'learning-rate': number;
  readonly 'head-learning-rate'?: number;
  readonly schedule: Schedule;
  readonly clip?: number;
  readonly 'max-tokens': number;
  /** The most tokens that are read of a text to classify. */
  readonly length?: number;
  /** The classes of such texts in the order of their numbers, if the dataset gives one. */
  readonly classes?: readonly string[];
  readonly precision?: Precision;
  readonly seed: number;
}

export interface TrainingSetup {
  readonly network: Network;
  readonly sentences: readonly DatasetRow[];
  readonly initialWeights: Weights;
  readonly adam: AdamSettings;
}

export interface TrainingResult extends Predicted {
  readonly weights: Weights;
  readonly epochs: readonly Epoch[];
  readonly best: Epoch;
}

/** A result whose best epoch can be written as a folder. */
export interface TrainedModel extends TrainingResult {
  save(pathOf: (name: string) => string): Promise<void>;
}

/** For the long epochs of a large dataset. Every epoch ends with a checkpoint too. */
const CHECKPOINT_SECONDS = 600;

class EpochLoop {
  readonly history: EpochHistory;

  constructor(
    private readonly session: Session,
    private readonly setup: TrainingSetup,
    private readonly layout: TrainingLayout,
    private readonly settings: Hyperparameters,
    private readonly host: TrainingHost,
  ) {
    this.history = new EpochHistory({ folder: host.workFolder(), session, note: (message) => host.note(message) });
  }

  async run(scoreOnDev: () => Promise<number>): Promise<void> {
    const { history, session } = this;
    if (await history.restore()) this.host.note(`resuming after step ${session.steps}`);
    else await session.write(this.setup.initialWeights);
    for (const epoch of history.progress.epochs) this.host.metrics(metricsOfEpoch(this.settings, epoch));
    while (history.progress.epochs.length < this.settings.epochs) {
      const log = history.progress.epochs;
      writeProgress(this.host.workFolder(), { unit: 'epoch', done: log.length, total: this.settings.epochs, log });
      await this.#trainEpoch();
      if (!(await history.endEpoch(await scoreOnDev()))) throw this.#notFinite();
      this.host.metrics(metricsOfEpoch(this.settings, history.progress.epochs.at(-1) as Epoch));
    }
    const { epochs, firstLoss = epochs[0].loss } = history.progress;
    const { loss } = epochs[epochs.length - 1];
    if (loss <= 2 * firstLoss + 1) return;
    throw this.#divergence(
      `training diverged: its loss began at ${firstLoss.toFixed(2)} and ended at ${loss.toFixed(2)}`,
    );
  }

  async #trainEpoch(): Promise<void> {
    const { history, session, settings, host, layout } = this;
    const { progress } = history;
    const { network, sentences } = this.setup;
    const epoch = progress.epochs.length;
    const updates = shuffledUpdates(layout, new Random(settings.seed, epoch));
    const steps = settings.epochs * updates.length;
    const soFar = epoch > 0 ? `, best dev ${DECIDING_METRIC[settings.task]} ${history.best.dev.toFixed(2)}` : '';
    for (let index = progress.updates; index < updates.length; index++) {
      if (host.signal.aborted || history.secondsUnsaved > CHECKPOINT_SECONDS) {
        this.#count(await session.finish());
        if (!(await history.save())) throw this.#notFinite();
      }
      host.signal.throwIfAborted();
      const step = epoch * updates.length + index + 1;
      const rate = settings['learning-rate'] * SCHEDULES[settings.schedule](step, steps);
      const noise = new Random(settings.seed, epoch, index);
      this.#count(
        await session.step('train', updateFeeds(network, sentences, updates[index], layout.grid, noise), rate),
      );
      const loss = progress.updates > 0 ? `, loss ${(progress.loss / progress.updates).toFixed(3)}` : '';
      host.progress(step, steps, `epoch ${epoch + 1}${loss}${soFar}`);
    }
    this.#count(await session.finish());
  }

  #count(losses: readonly number[]): void {
    const { progress } = this.history;
    for (const loss of losses) {
      if (!Number.isFinite(loss)) throw this.#notFinite();
      if (progress.epochs.length === 0 && progress.updates === 0) progress.firstLoss = loss;
      progress.loss += loss;
      progress.updates++;
    }
  }

  #notFinite(): Divergence {
    return this.#divergence(`the loss stopped being finite at step ${this.session.steps}`);
  }

  #divergence(what: string): Divergence {
    return new Divergence(`${what}. Try a learning-rate below ${this.settings['learning-rate']}`);
  }
}

export async function trainNetwork(
  runtime: Runtime,
  setup: TrainingSetup,
  settings: Hyperparameters,
  host: TrainingHost,
): Promise<TrainingResult> {
  const { network, sentences } = setup;
  const { task, batch, clip, precision, seed, 'max-tokens': mostSlots, 'learning-rate': rate } = settings;
  const numbersOf = (split: Split): number[] => [...sentences.keys()].filter((at) => sentences[at].split === split);
  const training = trainingLayout(network, numbersOf('train'), {
    batch,
    mostSlots,
    mayCut: task !== 'nli' && task !== 'classify',
  });
  // Each split has its own layout, so that not even a rounding error on dev depends on the test split.
  const scored = (['dev', 'test'] as const)
    .map((split) => ({ split, numbers: numbersOf(split) }))
    .filter(({ numbers }) => numbers.length > 0)
    .map(({ split, numbers }) => {
      return { split, gold: numbers.map((at) => sentences[at]), layout: labellingLayout(network, numbers, mostSlots) };
    });
  const [dev] = scored;

  const rateScale = (settings['head-learning-rate'] ?? rate) / rate;
  const ofHeads = Object.entries(headWeights(network)).map(([name, spec]) => [name, { ...spec, rateScale }]);
  const specs = { ...network.weights, ...Object.fromEntries(ofHeads) };
  const graphs = Object.fromEntries(scored.map(({ split, layout }) => [split, labellingGraph(network, layout.grid)]));
  graphs.train = trainingGraph(network, training.grid);
  const adam = { ...setup.adam, clip };
  const session = await runtime.load(recordProgram({ weights: specs, graphs, adam, precision, seed }));

  const loop = new EpochLoop(session, setup, training, settings, host);
  await loop.run(async () =>
    percent(tally(DECIDING_METRIC[task], dev.gold, await label(session, dev.split, network, dev.layout))),
  );

  const { history } = loop;
  const weights = history.bestWeights();
  await session.write(weights);
  const predicted: Labels[][] = [];
  for (const { split, layout } of scored) predicted.push(await label(session, split, network, layout));
  const gold = scored.flatMap(({ gold }) => gold);
  return { gold, predicted: predicted.flat(), weights, epochs: history.progress.epochs, best: history.best };
}
