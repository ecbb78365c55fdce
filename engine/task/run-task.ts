import { type RecordBatch, Uint32 } from 'apache-arrow';
import { withColumn } from '../../lib/arrow/batches.js';
import { Crash, DataError, messageOf, UsageError } from '../../lib/messages/errors.js';
import { systemMessage } from '../../lib/messages/system-errors.js';
import { checkUnchanged } from '../store/fingerprints.js';
import { LostObject, Store } from '../store/store.js';
import { TaskContext, type TaskServices } from './context.js';
import { filesIn, keyOf } from './key.js';
import { loadStage, phaseOf } from './load-stage.js';
import type { Placement, TaskEvent, TaskFailure, TaskOutcome, TaskSpec, Work } from './spec.js';
import type { Shard } from './values.js';

/** Runs one task to its record, wherever an executor has put it. */

/** Stored files whose hash this worker has checked. Phases open them by path, so nothing else would. */
const checkedFiles = new Set<string>();

function failureOf(error: unknown, stage: string): TaskFailure {
  const message = messageOf(error);
  if (error instanceof LostObject) return { cause: 'lost', stage, message };
  if (error instanceof Crash) return { cause: 'crash', stage, message };
  if (error instanceof DataError) return { cause: 'data', stage, message };
  if (error instanceof UsageError) return { cause: 'usage', stage, message };
  const refusal = systemMessage(error);
  if (refusal) return { cause: 'data', stage, message: refusal };
  return { cause: 'bug', stage, message: (error instanceof Error && error.stack) || message };
}

function inputOf({ input }: Work, task: TaskContext): unknown {
  if ('source' in input) return input.source;
  if ('gathered' in input) {
    return {
      *[Symbol.iterator](): Iterator<RecordBatch> {
        for (const shard of input.gathered) yield task.read(shard);
      },
    };
  }
  const { joined, firstSource, inbox } = input;
  if (inbox?.length) task.inbox = task.readJoined(inbox);
  const batch = task.readJoined(joined);
  if (firstSource === undefined) return batch;
  const sources = new Uint32Array(batch.numRows);
  let start = 0;
  for (const [index, { rows }] of joined.entries()) {
    sources.fill(firstSource + index, start, start + rows);
    start += rows;
  }
  return withColumn(batch, 'source', new Uint32(), sources);
}

class TaskRunner {
  readonly made: string[] = [];
  /** By stage. A fused stage that has failed is given no more shards. */
  readonly fusedFailures = new Map<string, TaskFailure>();

  constructor(private readonly services: TaskServices) {}

  async run(work: Work & Placement & { key: string }, batchInMemory?: RecordBatch): Promise<void> {
    const stage = await loadStage(work.stage);
    const phase = phaseOf(stage, work.phase);
    this.#checkStoredFiles(work.params);
    const task = new TaskContext(work, this.services, (shard, batch) => this.#runFused(work, shard, batch));
    try {
      const returned = await phase(batchInMemory ?? inputOf(work, task), task);
      if (returned) await task.emit(returned);
    } finally {
      // A file that changed is also the likely cause of a failure, so this error takes the other's place.
      task.checkSource();
      for (const file of filesIn(work.params)) if ('stamp' in file && file.stamp) checkUnchanged(file.path, file.stamp);
    }
    task.commit(stage.trains);
    this.made.push(work.key);
  }

  async #runFused({ fused }: Placement, shard: Shard, batch: RecordBatch): Promise<void> {
    for (const consumer of fused) {
      const { label } = consumer.stage;
      const work = { ...consumer, input: { joined: [shard] } };
      const key = keyOf(work);
      if (this.fusedFailures.has(label) || (!consumer.isForced && this.services.store.readRecord(key))) continue;
      await this.run({ ...work, key }, batch).catch((error) => this.fusedFailures.set(label, failureOf(error, label)));
    }
  }

  #checkStoredFiles(params: unknown): void {
    const { store } = this.services;
    for (const file of filesIn(params)) {
      if (!('path' in file) || !store.holds(file) || checkedFiles.has(file.path)) continue;
      store.checkFile(file);
      checkedFiles.add(file.path);
    }
  }
}

export async function runTask(
  spec: TaskSpec,
  signal: AbortSignal,
  report: (event: TaskEvent) => void,
): Promise<TaskOutcome> {
  const store = new Store(spec.store.root, spec.store.runId);
  const runner = new TaskRunner({ store, run: spec.run, signal, report });
  const failure = await runner.run(spec).then(
    () => undefined,
    (error) => failureOf(error, spec.stage.label),
  );
  return { made: runner.made, failure, fusedFailures: [...runner.fusedFailures.values()] };
}
