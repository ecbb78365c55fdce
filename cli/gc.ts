import { existsSync } from 'node:fs';
import { findCached, openPipeline, openStore, type PipelineOptions } from '../api/open.js';
import { findRoots, type GcRequest } from '../engine/lineage/roots.js';
import { placeOf, type Run } from '../engine/schedule/run.js';
import { DamagedDocument } from '../engine/store/documents.js';
import { FORMAT_1_RUN, Format1Results } from '../engine/store/format-1.js';
import { Garbage, sizeOnDisk } from '../engine/store/garbage.js';
import { History, pipelineAt } from '../engine/store/history.js';
import { liveRuns } from '../engine/store/live-runs.js';
import { findManifest, objectsOf } from '../engine/store/manifest.js';
import type { Store } from '../engine/store/store.js';
import { sum } from '../lib/algorithms/collections.js';
import { DataError, UsageError, UserError } from '../lib/messages/errors.js';
import { shownPath } from '../lib/messages/paths.js';
import { formatBytes, plural } from '../lib/messages/units.js';
import { oneLine, print, table, tell } from './terminal.js';

interface Options extends PipelineOptions {
  readonly yes?: boolean;
  readonly all?: boolean;
}

/** Every result that the store has a name for, from each pipeline's newest. */
function* namedResults(store: Store): Generator<{ id: string; stage?: string; pipeline: string; run: string }> {
  for (const history of History.all(store)) {
    for (const { id, time, pipeline, set = [], trial, stages } of history.records()) {
      const flags = [...set.map((setting) => ` --set ${oneLine(setting)}`), trial ? ` --trial ${trial}` : ''].join('');
      const where = { pipeline: shownPath(pipelineAt(store, pipeline)) + flags, run: `${id} of ${time.slice(0, 10)}` };
      for (const { name, manifest } of stages) yield { id: manifest, stage: name, ...where };
    }
  }
  for (const id of Object.values(new Format1Results(store).record?.manifests ?? {}))
    yield { id, pipeline: '', run: FORMAT_1_RUN };
}

/** Charges each object to the first result that lists it. */
function rowsOf(store: Store, garbage: Garbage): { cells: string[]; bytes: number }[] {
  const uncharged = new Map(garbage.objects);
  const seen = new Set<string>();
  const rows: { cells: string[]; bytes: number }[] = [];
  for (const { id, stage, pipeline, run } of namedResults(store)) {
    const manifest = !seen.has(id) && uncharged.size > 0 && findManifest(store, id);
    seen.add(id);
    if (!manifest) continue;
    let bytes = 0;
    try {
      for (const item of objectsOf(store, { ...manifest, isStored: true })) {
        bytes += uncharged.get(store.objectPath(item)) ?? 0;
        uncharged.delete(store.objectPath(item));
      }
    } catch (error) {
      if (!(error instanceof DamagedDocument)) throw error;
    }
    const what = `${stage ?? manifest.definition.use}${manifest.cost === 'training' ? ' (a trained model)' : ''}`;
    rows.push({ cells: [what, pipeline, run], bytes });
  }
  const { checkpoints } = garbage;
  rows.push({
    cells: [`the checkpoints of ${plural(checkpoints.length, 'unfinished task')}`, '', ''],
    bytes: sum(checkpoints, sizeOnDisk),
  });
  rows.push({
    cells: ['records and leftovers of earlier runs', '', ''],
    bytes: garbage.otherBytes + sum(uncharged.values(), (size) => size),
  });
  return rows.filter(({ bytes }) => bytes > 0);
}

function findGarbage(store: Store, request: GcRequest): Garbage {
  try {
    return new Garbage(store, findRoots(store, request), request.live);
  } catch (error) {
    if (!(error instanceof DamagedDocument)) throw error;
    const advice = 'To give that result up instead, delete the file and any tag of its run.';
    throw new DataError(`${error.message} ${advice} Until then gc cannot tell what to keep, so nothing was removed.`);
  }
}

export async function gc(files: string[], options: Options): Promise<void> {
  if (files.length === 0)
    throw new UsageError(
      'name the pipelines whose results are to stay, or clean a shared cache with --remote and --older-than',
    );
  const store = await openStore(options, files[0]);
  if (store.format() === undefined) throw new DataError(`there is no store at ${shownPath(store.root)}`);
  const live = liveRuns(store);
  const cachedRuns: Run[] = [];
  const withoutFiles: History[] = [];
  // With `--trial`, the results of the whole run are kept as well as the trial's.
  for (const trial of new Set([undefined, options.trial])) {
    for (const file of files) {
      const pipeline = await openPipeline(file, { ...options, trial });
      try {
        cachedRuns.push(
          await findCached(pipeline, { store, targets: pipeline.withAllVariables([...pipeline.nodes.values()]) }),
        );
      } catch (error) {
        const history = History.of(store, placeOf(store, pipeline.request.file));
        if (!(error instanceof UserError)) throw error;
        if (!existsSync(history.folder) && !new Format1Results(store).record) throw error;
        tell(`note: keeping the last runs of ${file}, since it cannot be planned: ${error.message}`);
        withoutFiles.push(history);
      }
    }
  }
  // A run that began while the pipelines were being read counts as live too.
  for (const [id, run] of liveRuns(store)) live.set(id, run);
  const garbage = findGarbage(store, { cachedRuns, withoutFiles, live, all: options.all ?? false });
  const rows = rowsOf(store, garbage);
  if (rows.length === 0) return print('Nothing to remove.');
  const header = [options.yes ? 'removed' : 'to remove', 'pipeline', 'last in run', 'size'];
  print(
    table(
      header,
      rows.map(({ cells, bytes }) => [...cells, formatBytes(bytes)]),
      ['size'],
    ),
  );
  const total = formatBytes(sum(rows, ({ bytes }) => bytes));
  if (!options.yes) return print(`Nothing was removed. Add --yes to free ${total}.`);
  garbage.remove();
  print(`Freed ${total}.`);
}
