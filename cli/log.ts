import { openRuns, openStore, type PipelineOptions } from '../api/open.js';
import { lookUpRuns, lostStages } from '../engine/lineage/runs.js';
import type { HistoryFile } from '../engine/store/history.js';
import { shortRunId } from '../engine/store/history.js';
import { liveRuns } from '../engine/store/live-runs.js';
import { findManifest } from '../engine/store/manifest.js';
import type { Store } from '../engine/store/store.js';
import { shownPath } from '../lib/messages/paths.js';
import { formatBytes, formatCount } from '../lib/messages/units.js';
import { oneLine, print, table, tell } from './terminal.js';

interface LoggedRun {
  readonly id: string;
  readonly time?: string;
  readonly outcome: 'done' | 'failed' | 'unfinished' | 'running' | 'damaged';
  readonly tags: readonly string[];
  readonly set: readonly string[];
  readonly trial?: number;
  /** A stage has no counts if its manifest is damaged. */
  readonly stages: Record<string, { rows?: number; bytes?: number; lost: boolean }>;
}

function loggedRuns(store: Store, runs: readonly HistoryFile[], tags: readonly HistoryFile[]): LoggedRun[] {
  const live = [...liveRuns(store).keys()].map(shortRunId);
  const intact = new Map<string, boolean>();
  return runs.map(({ name: id, record }) => {
    if (!record) return { id, outcome: 'damaged', tags: [], set: [], stages: {} };
    const { time, outcome, set = [], trial } = record;
    const lost = lostStages(store, record, intact);
    const stages = record.stages.map(({ name, manifest }) => {
      const totals = findManifest(store, manifest)?.totals;
      return [name, { rows: totals?.rows, bytes: totals?.size, lost: lost.includes(name) }];
    });
    return {
      ...{ id, time, outcome: live.includes(id) ? 'running' : outcome },
      tags: tags.flatMap((tag) => (tag.record?.id === id ? tag.name : [])),
      ...{ set, trial, stages: Object.fromEntries(stages) },
    };
  });
}

function describe({ id, time, outcome, tags, set, trial, stages }: LoggedRun): string {
  const heading = [
    id,
    time && `${time.slice(0, 19).replace('T', ' ')} UTC`,
    outcome,
    tags.length > 0 && `tags: ${tags.join(', ')}`,
    ...set.map((setting) => `--set ${oneLine(setting)}`),
    trial && `--trial ${trial}`,
  ];
  const rows = Object.entries(stages).map(([name, { rows, bytes, lost }]) => [
    name,
    rows === undefined ? '' : formatCount(rows),
    bytes === undefined ? '' : formatBytes(bytes),
    rows === undefined ? 'its manifest is missing or damaged' : lost ? 'lost' : '',
  ]);
  const body = rows.length > 0 ? table(['stage', 'rows', 'size', ''], rows, ['rows', 'size']) : '';
  return [heading.filter(Boolean).join('  '), ...body.split('\n').flatMap((line) => (line ? `  ${line}` : []))].join(
    '\n',
  );
}

export async function log(file: string, options: PipelineOptions & { json?: boolean }): Promise<void> {
  const store = await openStore(options, file);
  const pipelineRuns = openRuns(store, file, []);
  const tags = pipelineRuns.history.tags();
  const files = pipelineRuns.all();
  for (const { name, path, record } of [...files, ...tags])
    if (!record) tell(`warning: ${shownPath(path)}, the record of "${name}", is damaged`);
  await lookUpRuns(
    store,
    files.map(({ record }) => record),
  );
  const runs = loggedRuns(store, files, tags);
  if (options.json) print(JSON.stringify({ runs }));
  else print(runs.map(describe).join('\n\n') || `${file} has no run in ${shownPath(store.root)}.`);
}
