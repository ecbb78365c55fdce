import { readFileSync, writeFileSync } from 'node:fs';
import { z } from 'zod';
import { sha256 } from '../algorithms/hashing.js';
import { DataError } from '../messages/errors.js';
import { shownPath } from '../messages/paths.js';

/** A checkpoint's `state.json`: the trainer's own state, the hash of each file that it needs, and a hash of both. */

export interface SavedState<State> {
  readonly state: State;
  /** The SHA-256 of each file, by its path in the work folder. */
  readonly hashes: Readonly<Record<string, string>>;
}

const sealedSchema = z.strictObject({
  state: z.unknown(),
  hashes: z.record(z.string(), z.string()),
  sha256: z.string(),
});

export function writeState(path: string, { state, hashes }: SavedState<unknown>): void {
  const digest = sha256(JSON.stringify({ state, hashes }));
  writeFileSync(path, JSON.stringify({ state, hashes, sha256: digest }), { flush: true });
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** A store of format 1 holds the bare state, with no hashes. Throws a `DataError` if the file is damaged. */
export function readState<State>(path: string, schema: z.ZodType<State>): SavedState<State> {
  const json = parsed(readFileSync(path, 'utf8'));
  const { sha256: digest, ...saved } = sealedSchema.safeParse(json).data ?? { state: json, hashes: {} };
  const state = schema.safeParse(saved.state);
  if (!state.success || (digest !== undefined && digest !== sha256(JSON.stringify(saved))))
    throw new DataError(`${shownPath(path)} is damaged`);
  return { state: state.data, hashes: saved.hashes };
}
