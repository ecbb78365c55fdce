import type { TaskRecord } from '../store/record.js';
import type { Store } from '../store/store.js';
import { keyOf } from '../task/key.js';
import type { Placement, Work } from '../task/spec.js';

/** A task that a worker has just finished. */
export interface MadeTask {
  readonly stage: string;
  readonly key: string;
  readonly record: TaskRecord;
  /** The stages that took its shards in memory. */
  readonly fused: readonly string[];
}

/** A task and those that were fused with it, as far as their keys are among those `made`. */
export function* madeTasks(
  store: Store,
  { key, stage, fused }: Pick<Work, 'stage'> & Placement & { readonly key: string },
  made: ReadonlySet<string>,
): Generator<MadeTask> {
  const record = made.has(key) ? store.readRecord(key) : undefined;
  if (!record) return;
  yield { stage: stage.label, key, record, fused: fused.map((consumer) => consumer.stage.label) };
  for (const consumer of fused)
    for (const shard of record.shards)
      yield* madeTasks(store, { ...consumer, key: keyOf({ ...consumer, input: { joined: [shard] } }) }, made);
}
