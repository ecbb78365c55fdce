import { randomBytes } from 'node:crypto';
import { existsSync, rmSync, statSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { parseIfWhole, readIfPresent } from '../../lib/io/optional-files.js';
import { errorCode } from '../../lib/messages/system-errors.js';
import { ownPaths } from './ownership/in-store.js';
import type { Store } from './store.js';

/** How runs that share a store know of one another. */

const HEARTBEAT_MS = 10_000;
/** A run on another machine that has been silent this long is taken for dead. */
const SILENCE_MS = 120_000;

export interface LiveRun {
  readonly host: string;
  readonly pid: number;
  readonly started: number;
}

export function newRunId(): string {
  return randomBytes(8).toString('hex');
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

function liveRunAt(path: string): LiveRun | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || Date.now() - stats.mtimeMs > SILENCE_MS) return undefined;
  const run = parseIfWhole<LiveRun>(readIfPresent(path));
  return run && (run.host !== hostname() || isRunning(run.pid)) ? run : undefined;
}

export function isLive(store: Store, runId: string): boolean {
  return liveRunAt(join(store.root, 'runs', runId)) !== undefined;
}

/** The runs at work in this store, by their ids. */
export function liveRuns(store: Store): Map<string, LiveRun> {
  return new Map(
    [...ownPaths(store.root, 'runs')].flatMap((path) => {
      const run = liveRunAt(path);
      return run ? [[basename(path), run]] : [];
    }),
  );
}

/** Announces a run until the returned function is called. */
export function announce(store: Store): () => void {
  const path = join(store.root, 'runs', store.runId);
  store.writeJson(path, { host: hostname(), pid: process.pid, started: Date.now() } satisfies LiveRun);
  const heartbeat = setInterval(() => existsSync(path) && utimesSync(path, new Date(), new Date()), HEARTBEAT_MS);
  heartbeat.unref();
  return () => {
    clearInterval(heartbeat);
    rmSync(path, { force: true });
    store.removeTemporaries();
  };
}
