import { resolve } from 'node:path';
import type { RecordBatch } from 'apache-arrow';
import { listeningTask } from '../engine/lineage/replay.js';
import type { Cut } from '../engine/pipeline/cuts.js';
import { isFile } from '../engine/pipeline/recipes.js';
import type { Stage } from '../engine/pipeline/stage.js';
import { localFile } from '../engine/schedule/files.js';
import { readList } from '../engine/store/documents.js';
import { Fingerprints } from '../engine/store/fingerprints.js';
import { findManifest, type Manifest, resultOf, type SourceFile } from '../engine/store/manifest.js';
import type { Store } from '../engine/store/store.js';
import { loadStage } from '../engine/task/load-stage.js';
import type { FileRef } from '../engine/task/values.js';
import { DataError } from '../lib/messages/errors.js';
import { builtInStages } from '../stages/index.js';

/** Has a finished filter judge a sample again. It goes by the manifest alone, so it serves for an earlier run too. */

export interface Examination {
  readonly cuts: readonly Cut[];
  readonly rejects: readonly RecordBatch[];
}

/** Today's code for a result, unless that is of a user's stage or of another version, which judged otherwise. */
export async function stageBehind({ definition }: Manifest): Promise<Stage | undefined> {
  const module = definition.code === undefined ? builtInStages.get(definition.use) : undefined;
  const stage = module ? await loadStage({ module }) : undefined;
  return stage?.version === definition.version ? stage : undefined;
}

async function fileOf(
  { name = '', sha256 = '', size = 0 }: SourceFile,
  store: Store,
  folder: string,
): Promise<FileRef> {
  if (sha256 && (await store.fetch([{ sha256, size }]))) return store.locate({ sha256, size }, name);
  const path = resolve(folder, name);
  const file = isFile(path) ? await localFile(path, new Fingerprints(store)) : undefined;
  if (file?.sha256 === sha256) return file;
  throw new DataError(`${path} has changed or gone`);
}

async function paramsOf(manifest: Manifest, store: Store, folder: string): Promise<Record<string, unknown>> {
  const params: Record<string, unknown> = { ...manifest.definition.settings };
  for (const source of readList(store, manifest.sources))
    if (source.parameter) params[source.parameter] = await fileOf(source, store, folder);
  for (const { parameter, name, manifest: id } of manifest.inputs.filter(({ parameter }) => parameter !== 'from')) {
    const linked = findManifest(store, id);
    const result = linked && resultOf(store, linked, name);
    if (!result || !(await store.fetch(Object.values(result.files))))
      throw new DataError(`the result of "${name}" is no longer in the store`);
    params[parameter] = result;
  }
  return params;
}

/** Throws a `DataError` if a file that the stage read is gone. The manifest names files from `folder`. */
export async function examine(
  cutsOf: NonNullable<Stage['cuts']>,
  manifest: Manifest,
  sample: RecordBatch,
  store: Store,
  folder: string,
): Promise<Examination> {
  const rejects: RecordBatch[] = [];
  const params = await paramsOf(manifest, store, folder);
  const task = listeningTask(params, store, { reject: (batch) => rejects.push(batch) });
  return { cuts: await cutsOf(sample, task, manifest.totals.counts), rejects };
}
