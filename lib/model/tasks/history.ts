import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { openSafetensors, writeSafetensors } from '../../formats/safetensors.js';
import type { Shapes, Weights } from '../architecture.js';
import { restoreCheckpoint, saveCheckpoint } from '../checkpoint.js';
import { asTensors, readTensors } from '../folder.js';
import type { Program } from '../runtime/program.js';

export type Epoch = { readonly epoch: number; readonly loss: number; readonly dev: number };

interface Place {
  readonly epochs: Epoch[];
  /** The updates made in the unfinished epoch, and the sum of their losses. */
  updates: number;
  loss: number;
}

/** Where a run stands, and its best weights so far, kept in a folder so that an interrupted run goes on. */
export class History {
  readonly place: Place;
  #savedAt = performance.now();

  constructor(
    private readonly folder: string,
    private readonly program: Program,
    private readonly shapes: Shapes,
  ) {
    this.place = restoreCheckpoint<Place>(folder, program) ?? { epochs: [], updates: 0, loss: 0 };
  }

  /** The first epoch with the highest dev score. */
  get best(): Epoch {
    return this.place.epochs.reduce((best, epoch) => (epoch.dev > best.dev ? epoch : best));
  }

  get secondsUnsaved(): number {
    return (performance.now() - this.#savedAt) / 1000;
  }

  /** False if a weight is no longer finite, which leaves the last checkpoint in place. */
  save(): boolean {
    this.#savedAt = performance.now();
    return saveCheckpoint(this.folder, this.program, this.shapes, this.place);
  }

  endEpoch(dev: number): boolean {
    const { place } = this;
    const epoch = { epoch: place.epochs.length + 1, loss: place.loss / place.updates, dev };
    const before = place.epochs.length > 0 ? this.best : epoch;
    Object.assign(place, { epochs: [...place.epochs, epoch], updates: 0, loss: 0 });
    if (this.best === epoch) writeSafetensors(this.#pathOf(epoch), asTensors(this.program.read(), this.shapes));
    if (!this.save()) return false;
    // The checkpoint before this one still needed them.
    if (this.best !== before) rmSync(this.#pathOf(before));
    return true;
  }

  bestWeights(): Weights {
    const path = this.#pathOf(this.best);
    return readTensors(openSafetensors({ path, name: path }));
  }

  #pathOf({ epoch }: Epoch): string {
    return join(this.folder, `epoch-${epoch}.safetensors`);
  }
}
