import { findCached, openPipeline, openStore, type PipelineOptions } from '../api/open.js';
import { SharedGarbage } from '../engine/store/shared/garbage.js';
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

async function stageKeysOf(file: string, store: Store, options: Options): Promise<string[]> {
  const pipeline = await openPipeline(file, options);
  const { stages } = await findCached(pipeline, {
    store,
    targets: pipeline.withAllVariables([...pipeline.nodes.values()]),
  });
  return [...stages.values()].flatMap(({ key }) => key ?? []);
}

/** Cleans the shared cache, and leaves the store as it is. The results of the named pipelines stay at any age. */
export async function gcShared(files: string[], options: Options): Promise<void> {
  const store = await openStore({ ...options, remoteReadOnly: true }, files[0]);
  if (!store.shared) throw new UsageError('--older-than cleans a shared cache, so it needs --remote');
  const garbage = new SharedGarbage(store, store.shared, Date.now() - options.olderThan);
  const kept: string[] = [];
  for (const file of files) kept.push(...(await stageKeysOf(file, store, options)));
  await garbage.find(kept);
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
