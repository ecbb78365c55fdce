import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { z } from 'zod';
import { sha256OfFile } from '../algorithms/hashing.js';
import { openSafetensors, type StoredTensor, writeSafetensors } from '../formats/safetensors.js';
import { DataError } from '../messages/errors.js';
import { shownPath } from '../messages/paths.js';
import { readState, writeState } from './checkpoint-state.js';
import { asTensors, readTensors } from './folder.js';
import { type Session, SLOTS, type Slot } from './runtimes/session.js';
import type { Weights } from './weights.js';

/**
 * What a training run needs to go on: the weights, Adam's moments, the step and the caller's own state.
 * A checkpoint is a folder that gets its name only once it is whole. The one before it stays, in case it is damaged.
 */

const PREFIX = 'checkpoint-v1-';
const NAME = new RegExp(`^${PREFIX}\\d+$`);
const PARTIAL = 'checkpoint.partial';
const STATE_FILE = 'state.json';

export interface CheckpointOptions<State> {
  readonly folder: string;
  readonly session: Session;
  readonly schema: z.ZodType<State>;
  /** The snapshots without which a run could not end from this checkpoint. */
  snapshotsOf(state: State, step: number): string[];
  note(message: string): void;
}

interface OpenCheckpoint<State> {
  readonly step: number;
  readonly state: State;
  readonly slots: readonly { readonly slot: Slot; readonly tensors: ReadonlyMap<string, StoredTensor> }[];
}

export function isFinite32(values: Float32Array): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false;
  return true;
}

function fileOf(step: number, slot: Slot): string {
  return `${PREFIX}${step}/${slot}.safetensors`;
}

/** A run's checkpoints, and its snapshots: weights of earlier steps that it will need at its end. */
export class Checkpoints<State> {
  /** The hash of each snapshot as it was written, by its name. */
  readonly #hashes = new Map<string, string>();

  constructor(private readonly options: CheckpointOptions<State>) {}

  /** If a value is not finite, nothing is saved, and the answer is false. */
  async save(state: State): Promise<boolean> {
    const { session, snapshotsOf } = this.options;
    const older = this.#savedSteps();
    if (older.includes(session.steps)) return true;
    const hashes: Record<string, string> = {};
    mkdirSync(this.#at(PARTIAL), { recursive: true });
    for (const slot of SLOTS) {
      const values = await session.read(slot);
      if (![...values.values()].every(isFinite32)) return false;
      const path = this.#at(`${PARTIAL}/${slot}.safetensors`);
      writeSafetensors(path, asTensors(values, session.program.weights));
      hashes[fileOf(session.steps, slot)] = sha256OfFile(path);
    }
    for (const name of snapshotsOf(state, session.steps)) hashes[name] = this.#hashes.get(name) as string;
    writeState(this.#at(`${PARTIAL}/${STATE_FILE}`), { state, hashes });
    renameSync(this.#at(PARTIAL), this.#at(`${PREFIX}${session.steps}`));
    for (const step of older.slice(1)) this.#remove(step);
    return true;
  }

  /** Puts the newest sound checkpoint into the session and returns its state, if there is one. */
  async restore(): Promise<State | undefined> {
    const { session } = this.options;
    const newest = this.#newestSound();
    if (!newest) return undefined;
    for (const { slot, tensors } of newest.slots) await session.write(readTensors(tensors), slot);
    session.steps = newest.step;
    return newest.state;
  }

  /** `name` is a path in the work folder. */
  writeSnapshot(name: string, weights: Weights): void {
    mkdirSync(dirname(this.#at(name)), { recursive: true });
    writeSafetensors(this.#at(name), asTensors(weights, this.options.session.program.weights));
    this.#hashes.set(name, sha256OfFile(this.#at(name)));
  }

  readSnapshot(name: string): Weights {
    return readTensors(this.#open(name, this.#hashes.get(name)).tensors);
  }

  removeSnapshot(name: string): void {
    rmSync(this.#at(name), { force: true });
  }

  /** Damaged checkpoints are removed on the way. */
  #newestSound(): OpenCheckpoint<State> | undefined {
    const steps = this.#savedSteps();
    for (const step of steps) {
      try {
        return this.#verify(step);
      } catch (error) {
        // A disk that fails for a moment is no reason to give up days of training.
        if (!(error instanceof DataError)) throw error;
        const next = step === steps.at(-1) ? 'starts again' : 'goes back to the checkpoint before';
        this.options.note(`the checkpoint of step ${step} is damaged, so training ${next}: ${error.message}`);
        this.#remove(step);
      }
    }
    return undefined;
  }

  #verify(step: number): OpenCheckpoint<State> {
    const { schema, snapshotsOf } = this.options;
    const { state, hashes } = readState(this.#existing(`${PREFIX}${step}/${STATE_FILE}`), schema);
    const slots = SLOTS.map((slot) => ({ slot, ...this.#open(fileOf(step, slot), hashes[fileOf(step, slot)], slot) }));
    for (const name of snapshotsOf(state, step)) this.#hashes.set(name, this.#open(name, hashes[name]).hash);
    return { step, state, slots };
  }

  #open(name: string, expected?: string, slot: Slot = 'weight'): { tensors: Map<string, StoredTensor>; hash: string } {
    const { session } = this.options;
    const shapes = session.program.weights;
    const path = this.#existing(name);
    const tensors = openSafetensors({ path, name: shownPath(path) });
    const hash = sha256OfFile(path);
    const fits = session.names(slot).every((one) => String(tensors.get(one)?.shape) === String(shapes[one].shape));
    if (!fits || hash !== (expected ?? hash))
      throw new DataError(`${shownPath(path)} has changed since it was written`);
    return { tensors, hash };
  }

  #existing(name: string): string {
    if (!existsSync(this.#at(name))) throw new DataError(`${shownPath(this.#at(name))} is missing`);
    return this.#at(name);
  }

  /** Newest first. */
  #savedSteps(): number[] {
    const names = readdirSync(this.options.folder).filter((name) => NAME.test(name));
    return names.map((name) => Number(name.slice(PREFIX.length))).sort((left, right) => right - left);
  }

  #remove(step: number): void {
    rmSync(this.#at(`${PREFIX}${step}`), { recursive: true, force: true });
  }

  #at(name: string): string {
    return join(this.options.folder, name);
  }
}
