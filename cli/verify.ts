import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { findCached, openPipeline, openStore, type PipelineOptions } from '../api/open.js';
import { lookUpRuns, lostStages } from '../engine/lineage/runs.js';
import { damagedRecords } from '../engine/store/damaged.js';
import { History, pipelineAt } from '../engine/store/history.js';
import type { Inspection } from '../engine/store/inspect.js';
import { objectsOf } from '../engine/store/manifest.js';
import { ownPaths } from '../engine/store/ownership/in-store.js';
import { outputsOf } from '../engine/store/record.js';
import { objectName } from '../engine/store/shared/layout.js';
import type { Store } from '../engine/store/store.js';
import { DataError } from '../lib/messages/errors.js';
import { shownPath } from '../lib/messages/paths.js';
import { plural } from '../lib/messages/units.js';
import { print, tell } from './terminal.js';

interface Options extends PipelineOptions {
  readonly quick?: boolean;
  readonly workers?: number;
}

/** What the pipeline's finished tasks made, by path, with the stage's name; and which of those are gone or cut short. */
async function objectsOfPipeline(
  file: string,
  names: string[],
  store: Store,
  options: Options,
): Promise<{ present: Map<string, string>; lost: Map<string, string>; names?: string[] }> {
  const pipeline = await openPipeline(file, options);
  const { scheduler, stages } = await findCached(pipeline, {
    store,
    targets: pipeline.select(names),
    keepsTasks: true,
  });
  const waiting = [...stages.values()].filter((stage) => !stage.manifest && !stage.staleness).map(({ name }) => name);
  if (waiting.length > 0) tell(`Not checked, as they wait for a stage that is not up to date: ${waiting.join(', ')}`);
  const present = new Map<string, string>();
  const all = new Set<string>();
  for (const { name, manifest, flow } of stages.values()) {
    const made = [...(flow?.keys() ?? [])].flatMap((key) => store.readRecord(key) ?? []).flatMap(outputsOf);
    for (const item of [...made, ...(manifest ? objectsOf(store, manifest) : [])]) {
      const path = store.objectPath(item);
      all.add(objectName(store, item));
      if (!present.has(path) && existsSync(path)) present.set(path, name);
    }
  }
  return { present, lost: scheduler.cache.lost, names: [...all] };
}

export async function verify(file: string | undefined, names: string[], options: Options): Promise<void> {
  const store = await openStore(options, file);
  if (store.format() === undefined && !store.shared)
    throw new DataError(`there is no store at ${shownPath(store.root)}`);
  const {
    present,
    lost,
    names: objectNames,
  } = file
    ? await objectsOfPipeline(file, names, store, options)
    : {
        present: new Map(Array.from(ownPaths(store.root, 'objects'), (path) => [path, ''])),
        lost: new Map<string, string>(),
        names: undefined,
      };
  let problems = 0;
  let readTwice = 0;
  const complain = (path: string, stage: string, problem: string): void => {
    problems++;
    print(`${shownPath(path)}${stage && ` (stage "${stage}")`}: ${problem}`);
  };
  for (const [path, stage] of lost) complain(path, stage, existsSync(path) ? 'it has the wrong size' : 'it is missing');
  for (const path of damagedRecords(store)) complain(path, '', 'it is damaged');

  const filename = new URL('../engine/store/inspect.js', import.meta.url).href;
  const pool = new Piscina({ filename, minThreads: 0, maxThreads: options.workers ?? availableParallelism() });
  await Promise.all(
    [...present].map(async ([path, stage]) => {
      const { problem, isReadTwice }: Inspection = await pool.run({ path, isQuick: options.quick });
      if (problem) complain(path, stage, problem);
      if (isReadTwice) readTwice++;
    }),
  );
  for (const { name, record } of file ? [] : History.all(store).flatMap((history) => history.tags())) {
    if (!record) continue;
    await lookUpRuns(store, [record]);
    const pipeline = pipelineAt(store, record.pipeline);
    for (const stage of lostStages(store, record)) complain(pipeline, stage, `the tag ${name} has lost it`);
  }
  print(`Checked ${plural(present.size, 'file')}, and read ${plural(readTwice, 'shard')} back with parquetjs-lite.`);
  if (store.shared) {
    const { checked, damaged } = await (await import('./verify-shared.js')).verifyShared(store.shared, objectNames);
    print(`Checked ${plural(checked, 'file')} in the shared cache.`);
    problems += damaged;
  }
  if (problems > 0) throw new DataError(`found ${plural(problems, 'problem')}. The next run makes lost files again.`);
}
