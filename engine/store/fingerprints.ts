import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sha256InSteps } from '../../lib/algorithms/hashing.js';
import { readIfPresent } from '../../lib/io/optional-files.js';
import { DataError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { yieldToEventLoop } from '../../lib/system/event-loop.js';
import type { Store } from './store.js';

/** Changes whenever the file does. The change time catches an edit that puts the modification time back. */
export function stampOf(path: string): { stamp: string; size: number } {
  const { size, mtimeNs, ctimeNs, ino } = statSync(path, { bigint: true });
  return { stamp: `${size}:${mtimeNs}:${ctimeNs}:${ino}`, size: Number(size) };
}

export function checkUnchanged(path: string, stamp: string): void {
  if (statSync(path, { throwIfNoEntry: false }) && stampOf(path).stamp === stamp) return;
  throw new DataError(`${shownPath(path)} changed while it was being read. Run again.`);
}

/** The hashes of users' files, so that each is read once. A log that is only added to suits runs side by side. */
export class Fingerprints {
  #known?: Map<string, string>;

  constructor(private readonly store: Store) {}

  get #log(): string {
    return join(this.store.root, 'fingerprints.log');
  }

  #readLog(): Map<string, string> {
    const known = new Map<string, string>();
    for (const [, stamp, hash] of (readIfPresent(this.#log) ?? '').matchAll(/^(\S+) (\w{64})$/gm))
      known.set(stamp, hash);
    return known;
  }

  async of(path: string): Promise<{ sha256: string; size: number; stamp: string }> {
    this.#known ??= this.#readLog();
    const { stamp, size } = stampOf(path);
    return { sha256: this.#known.get(stamp) ?? (await this.#hash(path, stamp)), size, stamp };
  }

  async #hash(path: string, stamp: string): Promise<string> {
    const steps = sha256InSteps(path);
    let step = steps.next();
    for (; !step.done; step = steps.next()) await yieldToEventLoop();
    checkUnchanged(path, stamp);
    this.store.create();
    if (!this.store.isReadOnly) appendFileSync(this.#log, `${stamp} ${step.value}\n`);
    this.#known?.set(stamp, step.value);
    return step.value;
  }
}
