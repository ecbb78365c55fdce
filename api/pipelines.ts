import { addAbortListener } from 'node:events';
import type { RecordBatch } from 'apache-arrow';
import { LocalExecutor } from '../engine/executors/local.js';
import type { RunEvent as EngineEvent, StageReport } from '../engine/schedule/events.js';
import { Run } from '../engine/schedule/run.js';
import { memoised } from '../lib/algorithms/collections.js';
import { toIpc } from '../lib/formats/parquet.js';
import { UsageError } from '../lib/messages/errors.js';
import * as open from './open.js';
import { fetchBatch, finishedStage, readableShards } from './results.js';
import type { PipelineOptions, ReadOptions, RunEvent, RunOptions, StageSummary } from './types.js';

/** What is behind `run` and `read` in index.ts. */

function checkCount(name: string, value: number | undefined): void {
  if (value === undefined || (Number.isInteger(value) && value > 0)) return;
  throw new UsageError(`"${name}" must be a whole number above 0, but is ${JSON.stringify(value)}`);
}

function asCommandOptions(options: PipelineOptions): open.PipelineOptions {
  const { set = {}, artifacts = 'artifacts', trial, locked, remote, remoteReadOnly } = options;
  checkCount('trial', trial);
  const settings = Object.entries(set).map(
    ([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value ?? null)}`,
  );
  const warn = (message: string): void => process.emitWarning(message, 'AffinageWarning');
  return { set: settings, artifacts, trial, locked, remote, remoteReadOnly, warn };
}

function summaryOf({ ran, cached, rows, dropped, counts, warnings }: StageReport): StageSummary {
  return { ran, cached, rows, dropped, counts, warnings };
}

function translator(): (event: EngineEvent) => RunEvent {
  const tasks = new Map<string, { done: number; total: number }>();
  return (event) => {
    const { stage } = event;
    if (event.type === 'note' || event.type === 'progress' || event.type === 'metrics') return event;
    if (event.type === 'finished') return { type: 'finished', stage, summary: summaryOf(event.report) };
    const counts = memoised(tasks, stage, () => ({ done: 0, total: 0 }));
    if (event.type === 'queued') counts.total += event.tasks;
    else counts.done++;
    return { type: 'tasks', stage, ...counts };
  };
}

export async function run(file: string, options: RunOptions): Promise<Record<string, StageSummary>> {
  const { stages = [], workers, signal, onEvent } = options;
  checkCount('workers', workers);
  checkCount('disk', options.disk);
  const commandOptions = asCommandOptions(options);
  const pipeline = await open.openPipeline(file, commandOptions);
  signal?.throwIfAborted();
  const translate = translator();
  const run: Run = new Run(pipeline, {
    ...open.selection(pipeline, stages, { force: options.force }),
    store: await open.openStore({ ...commandOptions, publishes: true }, file),
    executor: new LocalExecutor(workers),
    overwrite: options.overwrite,
    disk: options.disk,
    onEvent(event) {
      try {
        onEvent?.(translate(event));
      } catch (error) {
        run.failures.add(event.stage, error);
      }
    },
  });
  const listener = signal && addAbortListener(signal, () => void run.stop());
  const [failure] = await run.finish().finally(() => listener?.[Symbol.dispose]());
  signal?.throwIfAborted();
  if (failure) throw failure;
  return Object.fromEntries([...run.stages].map(([name, { report }]) => [name, summaryOf(report)]));
}

export async function* read(file: string, stage: string, options: ReadOptions): AsyncGenerator<RecordBatch> {
  const { tableFromIPC } = await import('#installed-arrow');
  const finished = await finishedStage(file, stage, { ...asCommandOptions(options), at: options.at });
  for (const shard of readableShards(finished, options.rejected)) {
    // The engine has a bundled copy of Arrow, whose batches the caller's copy would write out wrongly.
    yield* tableFromIPC(toIpc(await fetchBatch(finished.store, shard))).batches;
  }
}
