import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { errorCode } from '../../lib/messages/system-errors.js';
import { isLive } from './live-runs.js';
import type { Store } from './store.js';

/**
 * Keeps two runs from sharing a task's checkpoints. A claim is a link to its holder's id, and only the holder removes
 * it. A dead holder's claim is passed over for the next number, since two waiters that both removed it could each
 * remove the other's new one.
 */

const POLL_MS = 500;

function holderOf(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Gives the path of the new claim, or else the live run that holds one. */
function tryClaim(store: Store, key: string): { path?: string; holder?: string } {
  for (let number = 0; ; ) {
    const path = join(store.root, 'claims', `${key}.${number}`);
    try {
      // A symbolic link is made in one step, with its content, on network file systems too.
      symlinkSync(store.runId, path);
      return { path };
    } catch (error) {
      if (errorCode(error) !== 'EEXIST') throw error;
    }
    const holder = holderOf(path);
    if (holder && isLive(store, holder)) return { holder };
    // A holder that ended well has removed its claim since we read it, and the number is free again.
    if (holder && holderOf(path) === holder) number++;
  }
}

/** Waits until no other run holds the key. Returns the release. */
export async function claim(
  store: Store,
  key: string,
  signal: AbortSignal,
  onWait: (holder: string) => void,
): Promise<() => void> {
  mkdirSync(join(store.root, 'claims'), { recursive: true });
  for (;;) {
    const { path, holder } = tryClaim(store, key);
    if (path) return () => rmSync(path, { force: true });
    onWait(holder as string);
    await setTimeout(POLL_MS, undefined, { signal });
  }
}
