import { z } from 'zod';
import { type CheckpointOptions, Checkpoints } from '../checkpoint.js';
import type { Session } from '../runtimes/session.js';
import type { Weights } from '../weights.js';

export type Epoch = { readonly epoch: number; readonly loss: number; readonly dev: number };

const progressSchema = z.object({
  epochs: z.array(z.object({ epoch: z.int(), loss: z.number(), dev: z.number() })),
  /** The updates made in the unfinished epoch, and the sum of their losses. */
  updates: z.int(),
  loss: z.number(),
  firstLoss: z.number().optional(),
});

type Progress = z.infer<typeof progressSchema>;

/** The first epoch with the highest dev score. */
function bestOf(epochs: readonly Epoch[]): Epoch {
  return epochs.reduce((best, epoch) => (epoch.dev > best.dev ? epoch : best));
}

function snapshotOf({ epoch }: Epoch): string {
  return `epoch-${epoch}.safetensors`;
}

/** Where a run stands, and its best weights so far, kept in a folder so that an interrupted run goes on. */
export class EpochHistory {
  progress: Progress = { epochs: [], updates: 0, loss: 0 };
  readonly #session: Session;
  readonly #checkpoints: Checkpoints<Progress>;
  #savedAt = performance.now();

  constructor(options: Omit<CheckpointOptions<Progress>, 'schema' | 'snapshotsOf'>) {
    this.#session = options.session;
    this.#checkpoints = new Checkpoints({
      ...options,
      schema: progressSchema,
      snapshotsOf: ({ epochs }) => (epochs.length > 0 ? [snapshotOf(bestOf(epochs))] : []),
    });
  }

  /** Goes back to the last checkpoint, if there is one. */
  async restore(): Promise<boolean> {
    const restored = await this.#checkpoints.restore();
    this.progress = restored ?? this.progress;
    return restored !== undefined;
  }

  get best(): Epoch {
    return bestOf(this.progress.epochs);
  }

  get secondsUnsaved(): number {
    return (performance.now() - this.#savedAt) / 1000;
  }

  /** False if a weight is no longer finite, which leaves the last checkpoint in progress. */
  save(): Promise<boolean> {
    this.#savedAt = performance.now();
    return this.#checkpoints.save(this.progress);
  }

  async endEpoch(dev: number): Promise<boolean> {
    const { progress } = this;
    const epoch = { epoch: progress.epochs.length + 1, loss: progress.loss / progress.updates, dev };
    const before = progress.epochs.length > 0 ? this.best : epoch;
    Object.assign(progress, { epochs: [...progress.epochs, epoch], updates: 0, loss: 0 });
    if (this.best === epoch) this.#checkpoints.writeSnapshot(snapshotOf(epoch), await this.#session.read());
    if (!(await this.save())) return false;
    // The checkpoint before this one still needs the epoch that was best then.
    for (const earlier of progress.epochs.slice(0, -1))
      if (earlier !== before) this.#checkpoints.removeSnapshot(snapshotOf(earlier));
    return true;
  }

  bestWeights(): Weights {
    return this.#checkpoints.readSnapshot(snapshotOf(this.best));
  }
}
