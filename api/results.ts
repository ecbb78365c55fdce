import type { RecordBatch } from 'apache-arrow';
import { LAST, lostStages } from '../engine/lineage/runs.js';
import { Names } from '../engine/pipeline/names.js';
import { outputFolder, pickOutput, splitAtOutput } from '../engine/pipeline/outputs.js';
import type { StageNode } from '../engine/pipeline/pipeline.js';
import { faultOfPart } from '../engine/pipeline/pipeline.js';
import { partFolder } from '../engine/schedule/definition.js';
import { linkedResult } from '../engine/schedule/inputs.js';
import { planOf } from '../engine/schedule/plan.js';
import type { Run } from '../engine/schedule/run.js';
import { isLeftOutOfTrial } from '../engine/schedule/trial.js';
import type { RecordedStage, RunRecord } from '../engine/store/history.js';
import {
  isIntact,
  lookUpResult,
  readManifest,
  resultOf,
  type StoredManifest,
  shardsIn,
} from '../engine/store/manifest.js';
import type { Store, Stored } from '../engine/store/store.js';
import { readBatch } from '../engine/task/context.js';
import type { Input, Shard } from '../engine/task/values.js';
import { DataError, UsageError, UserError } from '../lib/messages/errors.js';
import { suggest } from '../lib/messages/suggest.js';
import { findCached, openPipeline, openRuns, openStore, type PipelineOptions } from './open.js';

/** Opens the result of one stage: today's, which must be up to date, or that of an earlier run. */

export interface Finished {
  readonly store: Store;
  readonly name: string;
  readonly manifest: StoredManifest;
  /** The sub-folder that `name@part` picked. */
  readonly folder?: string;
  /** The run that `--at` picked. */
  readonly run?: RunRecord;
}

function refuseSeveral(name: string, names: readonly string[]): void {
  if (names.length > 1)
    throw new UsageError(`"${name}" stands for ${names.length} stages. Name one, such as "${names[0]}".`);
}

export function stagesNamed({ id, stages }: RunRecord, name: string): RecordedStage[] {
  const names = new Names(stages);
  const found = names.select(name);
  if (found.length > 0) return stages.filter((stage) => found.includes(stage.name));
  const subject = id === LAST ? 'no run has finished a' : `the run ${id} finished no`;
  throw new UsageError(
    `${subject} stage "${name}". ${suggest(
      name,
      stages.map((stage) => stage.name),
    )}`,
  );
}

async function recordedStage(
  store: Store,
  file: string,
  wanted: string,
  at: string,
  options: PipelineOptions,
): Promise<Finished> {
  const [name, part] = splitAtOutput(wanted);
  const run = openRuns(store, file, options.set, [name]).select(at, options.set, options.trial, name);
  const stages = stagesNamed(run, name);
  refuseSeveral(
    name,
    stages.map((stage) => stage.name),
  );
  const manifest = readManifest(store, stages[0].manifest);
  await lookUpResult(store, manifest);
  if (part === undefined) return { store, name, manifest, run };
  if (manifest.kind === 'documents') {
    if (isIntact(store, manifest)) pickOutput(resultOf(store, manifest, name), outputFolder(part), name);
    return { store, name, manifest, run, folder: outputFolder(part) };
  }
  const parts = manifest.parts ?? {};
  if (!Object.hasOwn(parts, part))
    throw new UsageError(`"${name}" keeps no "${part}". ${suggest(part, Object.keys(parts))}`);
  return { store, name, manifest, run, folder: parts[part] };
}

async function currentStage(store: Store, file: string, wanted: string, options: PipelineOptions): Promise<Finished> {
  const pipeline = await openPipeline(file, options);
  const [name, part] = splitAtOutput(wanted);
  const targets = pipeline.select([name]);
  const [node] = targets as [StageNode];
  refuseSeveral(
    name,
    targets.map((target) => target.name),
  );
  if (options.trial && isLeftOutOfTrial(node)) throw new UsageError(`a trial exports nothing, so it has no "${name}"`);
  const fault = faultOfPart(node, part);
  if (fault) throw new UsageError(fault);
  const run = await findCached(pipeline, { store, targets });
  const { manifest } = run.stage(node.name);
  if (manifest) return { store, name, manifest, folder: partFolder(node, part) };
  throw await notUpToDate(run, node.name, `affinage run ${file} ${name}`, options);
}

/** The error for a stage that has yet to run, which `command` would do. */
export async function notUpToDate(
  run: Run,
  name: string,
  command: string,
  options: PipelineOptions,
): Promise<DataError> {
  const { trial, locked, remote, set } = options;
  const why = (await planOf(run)).get(name)?.why.join('; ');
  const flags = [trial && `--trial ${trial}`, locked && '--locked', remote && `--remote ${remote}`].filter(Boolean);
  // The settings are not repeated, since one may hold a password.
  const settings = set?.length ? ', with the same --set' : '';
  return new DataError(
    `stage "${name}" is not up to date (${why}). Run it first${settings}: ${[command, ...flags].join(' ')}`,
  );
}

/** Adds `advice` to an error about today's pipeline, if `openEarlier` shows that an earlier run would serve. */
export async function withAdvice(error: unknown, advice: string, openEarlier: () => unknown): Promise<unknown> {
  if (!(error instanceof UserError)) return error;
  try {
    if (await openEarlier()) error.message += `\n${advice}`;
  } catch (other) {
    if (!(other instanceof UserError)) throw other;
  }
  return error;
}

export async function finishedStage(file: string, wanted: string, options: PipelineOptions): Promise<Finished> {
  const store = await openStore(options, file);
  const finished = await (options.at === undefined
    ? currentStageOrAdvice(store, file, wanted, options)
    : recordedStage(store, file, wanted, options.at, options));
  // The shared cache may have the rows that a disk budget has freed here.
  if (finished.manifest.isFreeable) await lookUpResult(store, { ...finished.manifest, isFreeable: false });
  return finished;
}

function currentStageOrAdvice(store: Store, file: string, wanted: string, options: PipelineOptions): Promise<Finished> {
  return currentStage(store, file, wanted, options).catch(async (error) => {
    const advice = `The store has "${wanted}" as it last finished. Add --at last to open that.`;
    const isWhole = async (): Promise<boolean> =>
      isIntact(store, (await recordedStage(store, file, wanted, LAST, options)).manifest);
    throw await withAdvice(error, advice, isWhole);
  });
}

export function lostMessage({ id }: RunRecord, lost: readonly string[]): string {
  const subject = id === LAST ? 'the last results have' : `the run ${id} has`;
  return `${subject} lost ${lost.map((name) => `"${name}"`).join(', ')}: their rows or files are no longer in the store`;
}

function checkNotLost({ store, manifest, run }: Finished): void {
  if (run && !isIntact(store, manifest)) throw new DataError(lostMessage(run, lostStages(store, run)));
}

/** The result, for a caller that needs only its files. Its shards are absent if the stage has `store: false`. */
export function openResult(finished: Finished): Input {
  checkNotLost(finished);
  const { store, manifest, name, folder } = finished;
  const result = linkedResult(resultOf(store, manifest, name), name, { folder }) as Input;
  // One output is a corpus of its own, whose files lie at the top of its folder.
  return folder === undefined ? result : { ...result, shards: result.shards.map(({ folder: _, ...shard }) => shard) };
}

export function openStoredResult(finished: Finished): Input {
  const { store, name, manifest } = finished;
  const result = openResult(finished);
  if (result.shards.every((shard) => store.isAvailable(shard))) return result;
  if (manifest.isFreeable)
    throw new DataError(`--disk freed the rows of stage "${name}". Run it by name to get them back.`);
  throw new DataError(`the rows of stage "${name}" are not stored. Run it with --set ${name}.store=true.`);
}

/** Downloads the objects that only the shared cache has. */
export async function fetchAll(store: Store, items: readonly Stored[]): Promise<void> {
  if (!store.shared) return;
  const isWhole = await store.fetch(items).finally(() => store.removeTemporaries());
  if (!isWhole)
    throw new DataError('the shared cache could not give the whole result. Run its pipeline to make it again.');
}

export async function fetchBatch(store: Store, shard: Shard): Promise<RecordBatch> {
  await fetchAll(store, [shard]);
  return readBatch(store, shard);
}

/** The shards of a stage's rows, or of what it removed. */
export function readableShards(finished: Finished, rejected = false): readonly Shard[] {
  if (!rejected) return openStoredResult(finished).shards;
  const { store, manifest, name, folder } = finished;
  if (folder !== undefined) throw new UsageError(`rejected rows are in no output, so name "${name}" alone`);
  checkNotLost(finished);
  if (manifest.definition.keepsRejects) return [...shardsIn(store, manifest.rejects)];
  throw new UsageError(`stage "${name}" does not keep its rejected rows. Give it "keep-rejected: true" and run it.`);
}
