import type { RecordBatch } from 'apache-arrow';
import type { ReadOptions, RunOptions, StageSummary } from './types.js';

/** All that `affinage` exports. See docs/reference.md. Every worker loads this file, so the engine is loaded on use. */

export { z } from 'zod';
export { file } from '../engine/pipeline/params.js';
export type { Flow, Stage, Task } from '../engine/pipeline/stage.js';
export { filterDocuments, filterLines, type Verdict } from '../engine/task/filter.js';
export type { FileRef } from '../engine/task/values.js';
export { DataError, UsageError } from '../lib/messages/errors.js';
export { defineMapper } from './mapper.js';
export { type Document, defineFilter, defineStage, withColumn } from './stages.js';
export type { ReadOptions, RunEvent, RunOptions, StageSummary } from './types.js';

/** Runs a pipeline file or a recipe, and says what each stage did. It prints nothing. */
export async function run(pipeline: string, options: RunOptions = {}): Promise<Record<string, StageSummary>> {
  return (await import('./pipelines.js')).run(pipeline, options);
}

/** The rows of a stage that is up to date, in order, a shard at a time. */
export async function* read(pipeline: string, stage: string, options: ReadOptions = {}): AsyncGenerator<RecordBatch> {
  yield* (await import('./pipelines.js')).read(pipeline, stage, options);
}
