import type { Store } from '../engine/store/store.js';
import { readBatch } from '../engine/task/context.js';
import type { Input } from '../engine/task/values.js';
import { rowsOf } from '../lib/arrow/cells.js';
import type { TaskName } from '../lib/metrics/metrics.js';
import type { LogRow } from '../lib/model/pretraining/trainer.js';
import { type Metrics, metricsOfEpoch, metricsOfLogRow } from '../lib/model/training-metrics.js';
import type { RunSummary } from '../stages/evaluation/phases.js';
import type { Cell } from '../stages/evaluation/protocol.js';

/** What a finished stage reported while it trained, as far as its result keeps that. */
export function storedMetrics(store: Store, { kind, shards, meta }: Input): Metrics[] {
  if (kind === 'model') {
    const log = shards.filter((shard) => store.has(shard)).flatMap((shard) => rowsOf<LogRow>(readBatch(store, shard)));
    return log.map((row) => metricsOfLogRow(row));
  }
  if (kind !== 'predictions') return [];
  const { task, runs = [] } = meta as { task: TaskName; runs?: (Cell & Partial<RunSummary>)[] };
  return runs.flatMap(({ epochs = [], ...cell }) => epochs.map((epoch) => metricsOfEpoch({ task, ...cell }, epoch)));
}
