import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSafetensors, writeSafetensors } from '../formats/safetensors.js';
import type { Shapes } from './architecture.js';
import { asTensors, readTensors } from './folder.js';
import { type Program, SLOTS } from './runtime/program.js';

/**
 * What a training run needs to go on: the weights, Adam's moments, the step and the caller's own state.
 * A checkpoint is a folder that gets its name only once it is whole.
 */

const VERSION = 1;
const PREFIX = `checkpoint-v${VERSION}-`;
const PARTIAL = 'checkpoint.partial';
const STATE_FILE = 'state.json';

function savedSteps(folder: string): number[] {
  const names = readdirSync(folder).filter((name) => name.startsWith(PREFIX));
  return names.map((name) => Number(name.slice(PREFIX.length))).sort((left, right) => left - right);
}

export function isFinite32(values: Float32Array): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false;
  return true;
}

/** Replaces the last checkpoint. If a value is not finite, the last one stays, and the answer is false. */
export function saveCheckpoint(folder: string, program: Program, shapes: Shapes, state: unknown): boolean {
  const older = savedSteps(folder);
  if (older.includes(program.steps)) return true;
  const partial = join(folder, PARTIAL);
  mkdirSync(partial, { recursive: true });
  for (const slot of SLOTS) {
    const values = program.read(slot);
    if (![...values.values()].every(isFinite32)) return false;
    writeSafetensors(join(partial, `${slot}.safetensors`), asTensors(values, shapes));
  }
  writeFileSync(join(partial, STATE_FILE), JSON.stringify(state), { flush: true });
  renameSync(partial, join(folder, `${PREFIX}${program.steps}`));
  for (const step of older) rmSync(join(folder, `${PREFIX}${step}`), { recursive: true });
  return true;
}

/** Puts the last checkpoint into the program and returns its state, if there is one. */
export function restoreCheckpoint<State>(folder: string, program: Program): State | undefined {
  const step = savedSteps(folder).at(-1);
  if (step === undefined) return undefined;
  const checkpoint = join(folder, `${PREFIX}${step}`);
  for (const slot of SLOTS) {
    const path = join(checkpoint, `${slot}.safetensors`);
    program.write(readTensors(openSafetensors({ path, name: path })), slot);
  }
  program.steps = step;
  return JSON.parse(readFileSync(join(checkpoint, STATE_FILE), 'utf8'));
}
