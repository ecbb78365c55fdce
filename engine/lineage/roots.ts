import { groupBy } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import { withoutSecrets } from '../../lib/messages/secrets.js';
import { lastManifests } from '../schedule/plan.js';
import type { Run } from '../schedule/run.js';
import { FORMAT_1_RUN, Format1Results } from '../store/format-1.js';
import type { Roots } from '../store/garbage.js';
import { History, type HistoryFile, lastFinished, type RunRecord, shortRunId, variantOf } from '../store/history.js';
import type { LiveRun } from '../store/live-runs.js';
import { costlyManifests, findManifest, readManifest } from '../store/manifest.js';
import type { Store } from '../store/store.js';

/** What `gc` keeps. */

export interface GcRequest {
  /** The named pipelines, as far as they are cached. */
  readonly cachedRuns: readonly Run[];
  /** Named pipelines whose files are missing, so that only their history tells what they reach. */
  readonly withoutFiles: readonly History[];
  readonly live: ReadonlyMap<string, LiveRun>;
  /** Whether to keep only what the named pipelines reach, and tagged runs. */
  readonly all: boolean;
}

function refuseDamaged({ path }: Pick<HistoryFile, 'path'>, advice: string): never {
  throw new DataError(`${shownPath(path)} is damaged, so gc cannot tell what it keeps. Nothing was removed. ${advice}`);
}

/** The runs since the last one that ended well. What they did of unfinished stages is in no manifest. */
function unfinished(records: readonly RunRecord[]): RunRecord[] {
  const done = records.findIndex(({ outcome }) => outcome === 'done');
  return done < 0 ? [...records] : records.slice(0, done);
}

export function findRoots(store: Store, { cachedRuns, withoutFiles, live, all }: GcRequest): Roots {
  const roots = { manifests: new Set<string>(), tasks: new Set<string>(), runs: new Set<string>() };
  const keep = (ids: Iterable<string | undefined>): void => {
    for (const id of ids) if (id) roots.manifests.add(id);
  };
  const keepLast = (records: readonly RunRecord[]): void => {
    keep(lastFinished(records).map(({ manifest }) => manifest));
    for (const { held = [] } of unfinished(records)) keep(held);
  };
  const keepUnfinished = (records: readonly RunRecord[]): void => {
    for (const { id, outcome } of records) if (outcome !== 'done') roots.runs.add(id);
  };

  const named = new Map<string, boolean>();
  for (const run of cachedRuns) {
    const lastOf = lastManifests(run);
    const stages = [...run.stages.values()];
    for (const { name, manifest, flow, held } of stages) {
      // A stage that is not up to date keeps what it last made, since a rerun above it may well give the same bytes.
      keep([manifest?.id ?? lastOf(name), ...held]);
      if (!manifest) for (const key of flow?.keys() ?? []) roots.tasks.add(key);
    }
    const { set, trial } = run.pipeline.request;
    const variant = variantOf({ set: set.map(withoutSecrets), trial });
    named.set(
      `${run.history.folder} ${variant}`,
      stages.every(({ manifest }) => manifest),
    );
  }

  const liveIds = new Set([...live.keys()].map(shortRunId));
  for (const history of History.all(store)) {
    for (const tag of history.tags()) {
      if (!tag.record) refuseDamaged(tag, `Tag the run again, or remove "${tag.name}" with "affinage tag --delete".`);
      keep(tag.record.stages.map(({ manifest }) => readManifest(store, manifest).id));
    }
    const runs = [...history.runs()];
    const damaged = runs.find(({ record }) => !record);
    if (damaged && !all) refuseDamaged(damaged, 'Delete that file to give up the run.');
    const isWithoutFiles = withoutFiles.some(({ folder }) => folder === history.folder);
    for (const [variant, records] of groupBy(
      runs.flatMap(({ record }) => record ?? []),
      variantOf,
    )) {
      const isAllDone = named.get(`${history.folder} ${variant}`);
      const isLive = records.some(({ id }) => liveIds.has(id));
      const isSpared = isLive || isWithoutFiles || (isAllDone === undefined && !all);
      if (isSpared) keepLast(records);
      if (isSpared || isAllDone === false) keepUnfinished(records);
    }
  }

  const format1 = new Format1Results(store);
  if (!all || withoutFiles.length > 0) {
    if (format1.isDamaged) refuseDamaged(format1, 'Delete that file to give up the names of those results.');
    // Format 1 did not say which pipeline or variant a result was of, so any of them may be the last of one.
    roots.runs.add(FORMAT_1_RUN);
    keep(Object.values(format1.record?.manifests ?? {}));
  }
  // A damaged manifest is kept, since it may be a model's.
  if (!all) keep(costlyManifests(store).filter((id) => findManifest(store, id)?.cost !== 'download'));
  const isAllDone = live.size === 0 && withoutFiles.length === 0 && [...named.values()].every(Boolean);
  return { ...roots, keepsTraining: !all, keepsCheckpoints: !all || !isAllDone };
}
