import { findCached, openPipeline, openStore, type PipelineOptions } from '../api/open.js';
import { notUpToDate } from '../api/results.js';
import { lockOf } from '../engine/lock/describe.js';
import { lockPathOf, writeLock } from '../engine/lock/file.js';
import { UsageError } from '../lib/messages/errors.js';
import { shownPath } from '../lib/messages/paths.js';
import { plural } from '../lib/messages/units.js';
import { print } from './terminal.js';

export async function lock(file: string, names: string[], options: PipelineOptions): Promise<void> {
  if (options.trial || options.locked) throw new UsageError('lock takes neither --trial nor --locked');
  const pipeline = await openPipeline(file, options);
  const store = await openStore(options, file);
  const targets = pipeline.upTo(pipeline.select(names)).filter(({ destinations }) => destinations.length === 0);
  const run = await findCached(pipeline, { store, targets });
  const stale = [...run.stages.values()].find(({ manifest, isPortable }) => isPortable && !manifest);
  if (stale) throw await notUpToDate(run, stale.name, `affinage run ${[file, ...names].join(' ')}`, options);
  const [path, locked] = [lockPathOf(pipeline.request), lockOf(run)];
  writeLock(path, locked);
  const stages = Object.values(locked.stages);
  const files = [
    ...Object.values(locked.files).flatMap((listed) => listed.map(({ address }) => address)),
    ...stages.flatMap(({ downloads = [] }) => downloads.map(({ name }) => name)),
  ];
  print(`Locked ${plural(new Set(files).size, 'file')} and ${plural(stages.length, 'stage')} in ${shownPath(path)}.`);
}
