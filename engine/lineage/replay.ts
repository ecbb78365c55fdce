import { mkdirSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import { concatBatches } from '../../lib/arrow/take.js';
import type { Task } from '../pipeline/stage.js';
import type { Store } from '../store/store.js';
import { readBatch } from '../task/context.js';
import { loadStage, phaseOf } from '../task/load-stage.js';
import type { Work } from '../task/spec.js';
import type { Shard } from '../task/values.js';

/** Does a finished task again, here, and stores nothing: to see rows or rejects that were not kept. */

export interface Listener {
  /** Is given each shard in turn. Returns true once it has seen enough. */
  readonly emit?: (batch: RecordBatch) => boolean;
  readonly reject?: (rejects: RecordBatch) => void;
}

class ListenerIsDone extends Error {}

/** Only a task that reads a file or whole shards can be replayed. A gather or an exchange cannot. */
export function canReplay({ input }: Work): boolean {
  return 'source' in input || ('joined' in input && input.firstSource === undefined);
}

/** A task that tells the listener what its phase gives, and stores nothing. */
export function listeningTask<Params>(params: Params, store: Store, listener: Listener): Task<Params> {
  const ignore = (): void => {};
  return {
    params,
    signal: new AbortController().signal,
    keepsRejects: listener.reject !== undefined,
    async emit(batch) {
      if (listener.emit?.(batch)) throw new ListenerIsDone();
    },
    reject: listener.reject ?? ignore,
    read: (shard) => readBatch(store, shard),
    pathOf: (shard) => store.objectPath(shard),
    downloaded: ignore,
    file: () => store.temporaryPath(),
    workFolder: () => mkdirSync(store.temporaryPath(), { recursive: true }) as string,
    send: ignore,
    summarise: ignore,
    drop: ignore,
    count: ignore,
    warn: ignore,
    note: ignore,
    progress: ignore,
    metrics: ignore,
  };
}

export async function replay(
  { stage, phase, params, input }: Work,
  store: Store,
  read: (shard: Shard) => Promise<RecordBatch>,
  listener: Listener,
): Promise<void> {
  const readAll = async (shards: readonly Shard[]): Promise<RecordBatch> => {
    const batches: RecordBatch[] = [];
    for (const shard of shards) batches.push(await read(shard));
    return concatBatches(batches);
  };
  const inbox = 'joined' in input && input.inbox?.length ? await readAll(input.inbox) : undefined;
  const task = { ...listeningTask(params, store, listener), inbox };
  const run = phaseOf(await loadStage(stage), phase);
  try {
    const given = 'joined' in input ? await readAll(input.joined) : 'source' in input && input.source;
    const returned = await run(given, task);
    if (returned) await task.emit(returned);
  } catch (error) {
    if (!(error instanceof ListenerIsDone)) throw error;
  }
}
