import { dirname, resolve } from 'node:path';
import { PipelineRuns } from '../engine/lineage/runs.js';
import { expand } from '../engine/pipeline/expand.js';
import { loadPipeline, type Pipeline } from '../engine/pipeline/pipeline.js';
import { findPipeline, isFile, noSuchPipeline } from '../engine/pipeline/recipes.js';
import { placeOf, Run, type RunOptions } from '../engine/schedule/run.js';
import { newRunId } from '../engine/store/live-runs.js';
import { pathsMatching } from '../engine/store/ownership/in-store.js';
import { localPath } from '../engine/store/ownership/locations.js';
import { Store } from '../engine/store/store.js';
import { DataError, UsageError, UserError } from '../lib/messages/errors.js';
import { shownPath } from '../lib/messages/paths.js';
import { builtInStages } from '../stages/index.js';

/** The options of every command that takes a pipeline. */
export interface PipelineOptions {
  readonly set: string[];
  readonly artifacts: string;
  readonly trial?: number;
  /** A run to read from, in place of the pipeline as it is today. */
  readonly at?: string;
  readonly locked?: boolean;
  /** The address of a shared cache. */
  readonly remote?: string;
  readonly remoteReadOnly?: boolean;
  /** Is told of trouble that the command can do without. */
  readonly warn: (message: string) => void;
}

export type StoreOptions = Pick<PipelineOptions, 'artifacts' | 'remote' | 'remoteReadOnly' | 'warn'> & {
  /** Whether the command runs tasks, whose results go to the shared cache. */
  readonly publishes?: boolean;
};

/** A store of an earlier format is brought up to date first. `file` is the pipeline that it is opened for. */
export async function openStore(options: StoreOptions, file = ''): Promise<Store> {
  const { artifacts, remote, remoteReadOnly: isReadOnly = false, publishes = false, warn } = options;
  const store = new Store(localPath(artifacts, '--artifacts'), newRunId());
  if (store.format() === 1) {
    if (store.isReadOnly)
      throw new DataError(
        `${shownPath(store.root)} is of format 1 and read-only. Open it once as a user who may write there.`,
      );
    const { migrateFormat1 } = await import('./migration/format-1.js');
    const nearby = ['.', dirname(store.root)].flatMap((folder) => pathsMatching(folder, /\.ya?ml$/));
    const files = [...new Set([findPipeline(file, process.cwd()) ?? file, ...nearby].map((one) => resolve(one)))];
    const stagesOf = (one: string): string[] => Array.from(stageNamesIn(one, []), ({ name }) => name);
    await migrateFormat1(
      store,
      files.map((one) => ({ file: one, stages: stagesOf(one) })),
    );
  }
  if (remote !== undefined) {
    const { openSharedCache } = await import('../engine/store/shared/open.js');
    store.shared = await openSharedCache(store, remote, { isReadOnly, publishes, warn });
  }
  return store;
}

export function openPipeline(file: string, { set, trial, locked: isLocked }: PipelineOptions): Promise<Pipeline> {
  if (isLocked && trial) throw new UsageError('a trial cannot be --locked, since it gives other results');
  return loadPipeline({ file, set, trial, isLocked, workingFolder: process.cwd() }, builtInStages);
}

function stageNamesIn(file: string, set: readonly string[]): Iterable<{ name: string; group: string }> {
  try {
    return isFile(file) ? expand(file, set, process.cwd()).drafts.values() : [];
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** A pipeline's runs. Its file may be gone, or no longer valid. `stages` are names that the user has asked for. */
export function openRuns(
  store: Store,
  name: string,
  set: readonly string[],
  stages: readonly string[] = [],
): PipelineRuns {
  const found = findPipeline(name, process.cwd());
  const file = found ?? resolve(name);
  const stageNames = (): { name: string; group: string }[] => [
    ...stages.map((stage) => ({ name: stage, group: stage })),
    ...stageNamesIn(file, set),
  ];
  const runs = new PipelineRuns(store, { file, place: placeOf(store, file), stageNames });
  if (!found && runs.all().length === 0) throw new UsageError(noSuchPipeline(name));
  return runs;
}

/** The stages that a run is asked for, and those among them that it forces. */
export function selection(
  pipeline: Pipeline,
  names: readonly string[],
  { force, below }: { force?: boolean; below?: boolean },
): Pick<RunOptions, 'targets' | 'named' | 'forced'> {
  const named = names.length > 0 ? pipeline.select(names) : pipeline.upTo(pipeline.select([]));
  const targets = below ? pipeline.downFrom(named) : named;
  return { targets, named: pipeline.named(names), forced: force ? targets : [] };
}

/** Goes through the pipeline to find what is cached, and runs no task. */
export async function findCached(pipeline: Pipeline, options: Omit<RunOptions, 'executor'>): Promise<Run> {
  const run = new Run(pipeline, options);
  const [failure] = await run.finish();
  if (failure && !options.keepGoing) throw failure;
  return run;
}
