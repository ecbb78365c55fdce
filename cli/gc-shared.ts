import { findCached, openPipeline, openStore, type PipelineOptions } from '../api/open.js';
import type { StageRun } from '../engine/schedule/stage-run.js';
import { History, lastFinished } from '../engine/store/history.js';
import { findManifest } from '../engine/store/manifest.js';
import { SharedGarbage, type Wanted } from '../engine/store/shared/garbage.js';
import type { Area } from '../engine/store/shared/layout.js';
import type { Store } from '../engine/store/store.js';
import { sum } from '../lib/algorithms/collections.js';
import { UsageError } from '../lib/messages/errors.js';
import { formatBytes, formatCount } from '../lib/messages/units.js';
import { print, table } from './terminal.js';

interface Options extends PipelineOptions {
  readonly yes?: boolean;
  /** In milliseconds. */
  readonly olderThan: number;
}

const TITLES: Record<Area, string> = {
  stages: 'manifests of stages',
  tasks: 'records of tasks',
  lists: 'lists of shards and tasks',
  objects: 'shards and files',
};

/** The store's tagged runs, and what the named pipelines reach. A stage that is not up to date keeps its last result. */
async function wantedBy(files: readonly string[], store: Store, options: Options): Promise<Wanted> {
  const recorded = History.all(store).flatMap((history) =>
    history.tags().flatMap(({ record }) => record?.stages ?? []),
  );
  const reached: StageRun[] = [];
  for (const file of files) {
    const pipeline = await openPipeline(file, options);
    const run = await findCached(pipeline, { store, targets: pipeline.withAllVariables([...pipeline.nodes.values()]) });
    reached.push(...run.stages.values());
    recorded.push(...lastFinished(run.history.records()).filter(({ name }) => !run.stages.get(name)?.manifest));
  }
  const manifests = [
    ...reached.map(({ manifest }) => manifest),
    ...recorded.map(({ manifest }) => findManifest(store, manifest)),
  ];
  return {
    results: new Set(manifests.flatMap((manifest) => manifest?.digest ?? [])),
    tasks: reached.flatMap(({ manifest, flow }) => (manifest || !flow ? [] : [...flow.keys()])),
  };
}

/** Cleans the shared cache, and leaves the store as it is. */
export async function gcShared(files: string[], options: Options): Promise<void> {
  const store = await openStore({ ...options, remoteReadOnly: true }, files[0]);
  if (!store.shared) throw new UsageError('--older-than cleans a shared cache, so it needs --remote');
  const garbage = new SharedGarbage(store, store.shared, Date.now() - options.olderThan);
  await garbage.find(await wantedBy(files, store, options));
  const found = [...garbage.files].filter(([, some]) => some.length > 0);
  if (found.length === 0) return print(`Nothing to remove from ${store.shared.remote.address}.`);
  const bytesOf = (some: readonly { size: number }[]): string => formatBytes(sum(some, ({ size }) => size));
  const rows = found.map(([area, some]) => [TITLES[area], formatCount(some.length), bytesOf(some)]);
  print(table([options.yes ? 'removed' : 'to remove', 'files', 'size'], rows, ['files', 'size']));
  const total = `${bytesOf(found.flatMap(([, some]) => some))} in ${store.shared.remote.address}`;
  if (!options.yes) return print(`Nothing was removed. Add --yes to free ${total}.`);
  await garbage.remove();
  print(`Freed ${total}.`);
}
