import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { z } from 'zod';
import { writeAtomically } from '../../lib/io/atomic.js';
import { DataError, messageOf, UsageError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import type { PipelineRequest } from '../pipeline/pipeline.js';
import { recipeNameOf } from '../pipeline/recipes.js';

/** A lock file says what a pipeline read and what it gave. It holds no time and no absolute path of the project. */

export const LOCK_FORMAT = 1;
/** A file that does not begin so is not affinage's, as `poetry.lock` beside `poetry.yaml` would not be. */
const OWN_START = /^(?:<{7}.*)?\s*\{\s*"affinage-lock"/;

const hash = z.string().regex(/^[\da-f]{64}$/, 'expected a SHA-256');
const content = { size: z.int().min(0).optional(), sha256: hash.optional() };

const lockedStage = z.object({
  use: z.string(),
  version: z.int(),
  /** For a user's stage: the hashes of its file, and of what that imports. */
  code: z.string().optional(),
  imports: z.string().optional(),
  inputs: z.array(z.string()),
  settings: z.record(z.string(), z.json()),
  /** The files that it read whose hashes are not under `files`, since only a download told them. */
  downloads: z.array(z.object({ name: z.string(), ...content })).optional(),
  rows: z.int(),
  result: hash,
});

const lockFile = z.object({
  'affinage-lock': z.literal(LOCK_FORMAT, 'a later release wrote it, so upgrade affinage'),
  release: z.string(),
  files: z.record(z.string(), z.array(z.object({ address: z.string(), ...content, version: z.string().optional() }))),
  names: z.record(z.string(), z.string().regex(/^[\w.-]+$/)),
  stages: z.record(z.string(), lockedStage),
});

export type LockedStage = z.infer<typeof lockedStage>;
export type LockFile = z.infer<typeof lockFile>;

/** Beside the pipeline's file. That of a recipe is in the working folder. */
export function lockPathOf({ file, workingFolder }: PipelineRequest): string {
  return join(recipeNameOf(file) ? workingFolder : dirname(file), `${basename(file, extname(file))}.lock`);
}

function textOf(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

export function readLock(path: string): LockFile {
  const shown = shownPath(path);
  if (!existsSync(path)) throw new UsageError(`--locked needs ${shown}, which "affinage lock" writes`);
  let parsed: unknown;
  try {
    parsed = JSON.parse(textOf(path));
  } catch (error) {
    throw new DataError(`${shown} is not a lock file, or is damaged: ${messageOf(error)}`);
  }
  const { data, error } = lockFile.safeParse(parsed);
  if (data) return data;
  throw new DataError(`${shown}, at ${error.issues[0].path.join('.') || 'its top'}: ${error.issues[0].message}`);
}

/** Each file and each stage's setting has a line of its own, which suits a review. */
function formatted(value: unknown, indent: string, depth: number): string {
  if (depth === 0 || value === null || typeof value !== 'object') return JSON.stringify(value);
  const [inner, isList] = [`${indent}  `, Array.isArray(value)];
  const lines = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([name, item]) =>
      isList ? inner + JSON.stringify(item) : `${inner}${JSON.stringify(name)}: ${formatted(item, inner, depth - 1)}`,
    );
  const [open, close] = isList ? '[]' : '{}';
  return lines.length > 0 ? `${open}\n${lines.join(',\n')}\n${indent}${close}` : open + close;
}

export function writeLock(path: string, lock: LockFile): void {
  if (existsSync(path) && !OWN_START.test(textOf(path)))
    throw new DataError(
      `${shownPath(path)} is not affinage's, so it is not replaced. Move it, or rename the pipeline.`,
    );
  writeAtomically(path, `${formatted(lock, '', 4)}\n`);
}
