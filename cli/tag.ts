import { openRuns, openStore, type PipelineOptions } from '../api/open.js';
import { lostMessage } from '../api/results.js';
import { lookUpRuns, lostStages } from '../engine/lineage/runs.js';
import type { RecordedStage } from '../engine/store/history.js';
import { neededObjectsOf, readManifest } from '../engine/store/manifest.js';
import { UsageError } from '../lib/messages/errors.js';
import { plural } from '../lib/messages/units.js';
import { print, tell } from './terminal.js';

export async function tag(file: string, name: string, options: PipelineOptions & { delete?: boolean }): Promise<void> {
  const { at, set, trial } = options;
  const store = await openStore(options, file);
  const runs = openRuns(store, file, set);
  if (options.delete) {
    if (at !== undefined) throw new UsageError('--delete takes no --at');
    runs.untag(name);
    return print(`Removed the tag ${name}. Its results stay until gc no longer keeps them.`);
  }
  await lookUpRuns(store, runs.history.records());
  const record = at === undefined ? runs.withStagesBelow(runs.newest(set, trial)) : runs.select(at, set, trial);
  runs.tag(name, record);
  store.removeTemporaries();
  const lost = lostStages(store, record);
  if (lost.length > 0) tell(`warning: ${lostMessage(record, lost)}`);
  const isFetched = ({ manifest }: RecordedStage): boolean =>
    [...neededObjectsOf(store, readManifest(store, manifest))].every((item) => store.has(item));
  const shared = record.stages.filter((stage) => store.shared && !lost.includes(stage.name) && !isFetched(stage));
  if (shared.length > 0) {
    const names = shared.map((stage) => `"${stage.name}"`).join(', ');
    tell(
      `warning: only the shared cache has ${names}, where a gc on another machine may remove them. "path" downloads a stage.`,
    );
  }
  const state =
    record.outcome === 'done' ? '' : ` The run ${record.outcome === 'failed' ? 'failed' : 'did not finish'}.`;
  const settings = (record.set ?? []).map((setting) => ` --set ${setting}`).join('');
  print(
    `${name} names the run ${record.id}${settings && ` (${settings.trim()})`}, with ${plural(record.stages.length, 'finished stage')}.${state}`,
  );
}
