import { resolve } from 'node:path';
import { loadPipeline, type Pipeline, type StageNode } from '../engine/pipeline/pipeline.js';
import { linkedResult } from '../engine/run/inputs.js';
import { planOf } from '../engine/run/plan.js';
import { Run, type RunOptions } from '../engine/run/run.js';
import type { StageRun } from '../engine/run/stage-run.js';
import { newOwner } from '../engine/store/presence.js';
import { Store } from '../engine/store/store.js';
import type { Input } from '../engine/values.js';
import { DataError, UsageError } from '../lib/errors.js';
import { suggest } from '../lib/suggest.js';
import { builtInStages } from '../stages/index.js';

/** The options of every command that takes a pipeline. */
export interface PipelineOptions {
  readonly set: string[];
  readonly artifacts: string;
}

export function openStore({ artifacts }: Pick<PipelineOptions, 'artifacts'>): Store {
  return new Store(resolve(artifacts), newOwner());
}

export function openPipeline(file: string, { set }: PipelineOptions): Promise<Pipeline> {
  return loadPipeline({ file, set, workingFolder: process.cwd() }, builtInStages);
}

/** Finds what is cached, and runs nothing. */
export async function survey(pipeline: Pipeline, options: Omit<RunOptions, 'executor'>): Promise<Run> {
  const run = new Run(pipeline, options);
  const [failure] = await run.finish();
  if (failure) throw failure;
  return run;
}

export interface Finished {
  readonly store: Store;
  readonly stage: StageRun;
  readonly result: Input;
}

/** The result of one stage, or of `name@part`, which must be up to date. */
export async function finishedStage(file: string, wanted: string, options: PipelineOptions): Promise<Finished> {
  const pipeline = await openPipeline(file, options);
  const store = openStore(options);
  const [name, part] = wanted.split('@');
  const targets = pipeline.select([name]);
  const [node] = targets as [StageNode];
  if (targets.length > 1)
    throw new UsageError(`"${name}" stands for ${targets.length} stages. Name one, such as "${node.name}".`);
  const parts = Object.keys(node.stage.parts?.(node.params as never) ?? {});
  if (part !== undefined && !parts.includes(part))
    throw new UsageError(`"${name}" keeps no "${part}". ${suggest(part, parts)}`);
  const run = await survey(pipeline, { store, targets });
  const stage = run.stage(node.name);
  if (!stage.result) {
    const why = planOf(run).get(node.name)?.why.join('; ');
    throw new DataError(`stage "${name}" is not up to date (${why}). Run it first: affinage run ${file} ${name}`);
  }
  return { store, stage, result: linkedResult({ part }, node, stage.result) as Input };
}

/** Refuses a stage whose rows were only hashed and counted. */
export function checkStored({ stage, store, result }: Finished): void {
  if (result.shards.every((shard) => store.has(shard))) return;
  throw new DataError(`the rows of stage "${stage.name}" are not stored. Run it with --set ${stage.name}.store=true.`);
}
