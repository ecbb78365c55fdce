import { sum } from '../../lib/algorithms/collections.js';
import { withoutSecrets } from '../../lib/messages/secrets.js';
import { plural } from '../../lib/messages/units.js';
import { changesSince } from '../lineage/changes.js';
import { readList } from '../store/documents.js';
import { lastFinished, variantOf } from '../store/history.js';
import { findManifest, hasWholeLists, type StoredManifest } from '../store/manifest.js';
import type { Staleness } from './failures.js';
import type { Run } from './run.js';
import type { StageRun } from './stage-run.js';
import { resumesMessage, standsMessage } from './standing.js';

export interface StagePlan {
  readonly state: 'cached' | 'stale' | 'waiting';
  /** Tasks to run, as far as they are known: a phase's tasks appear once the phase before it is done. */
  readonly run: number;
  readonly cached: number;
  readonly why: string[];
  /** A guess at the bytes that it will add to the store, where there is something to go by. */
  readonly disk?: number;
}

const MOST_NAMES = 4;

export function waitsFor(names: readonly string[]): string {
  const rest = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
  return `waits for ${names.slice(0, MOST_NAMES).join(', ')}${rest}`;
}

/** The ids of the manifests that the stages last had: under the same `--set`s if they have run so, else under any. */
export function lastManifests(run: Run): (stage: string) => string | undefined {
  const { request } = run.pipeline;
  const records = [...run.history.records()].filter(({ trial }) => trial === request.trial);
  const ofVariant = records.filter(
    (record) => variantOf(record) === variantOf({ ...request, set: request.set.map(withoutSecrets) }),
  );
  const last = new Map(lastFinished([...ofVariant, ...records]).map(({ name, manifest }) => [name, manifest]));
  return (stage) => last.get(stage) ?? run.format1(stage);
}

function costsOf({ recomputes, downloads }: Staleness): string[] {
  return [
    ...(recomputes.length > 0 ? [`recomputes the unstored rows of ${recomputes.join(', ')}`] : []),
    ...(downloads > 0 ? [`downloads ${plural(downloads, 'file')}`] : []),
  ];
}

async function changesOf(stage: StageRun, last: StoredManifest, run: Run): Promise<string[]> {
  const definition = await stage.definitionIfKnown();
  if (!definition) return ['a file that it names has yet to be downloaded'];
  const inputs = stage.edges.map((edge) => ({ ...edge, digest: stage.need(edge.name).manifest?.digest }));
  return changesSince(run.store, last, { definition, inputs, sources: await stage.params.sources() });
}

async function causesOf(stage: StageRun, staleness: Staleness, run: Run, last?: StoredManifest): Promise<string[]> {
  if (stage.isForced) return ['forced'];
  if (stage.held.length > 0) return [resumesMessage(stage)];
  const causes = last ? await changesOf(stage, last, run) : [];
  // Output that was made under other settings may have been removed by `gc`, which is not worth reporting as a loss.
  if (causes.length === 0 && staleness.lost > 0) {
    const wasUnstored = last && !last.isStored && stage.isStored;
    const tasks = plural(staleness.lost, 'task');
    causes.push(wasUnstored ? 'its rows were not stored' : `the output of ${tasks} is missing or damaged`);
  }
  if (causes.length === 0 && staleness.undone > 0) causes.push('what it wrote outside the store has changed or gone');
  if (staleness.resumes) causes.push('goes on from a checkpoint');
  if (causes.length > 0) return causes;
  if (last) return ['its results are no longer stored'];
  return [stage.report.cached > 0 ? 'unfinished' : 'never run'];
}

/** Estimates the disk space of a source from its last run on similar files. Other stages get no estimate. */
async function diskFor(stage: StageRun, run: Run, last?: StoredManifest): Promise<number | undefined> {
  if (!stage.isStored) return 0;
  if (!last || stage.edges.length > 0 || !hasWholeLists(run.store, last)) return undefined;
  const sources = [...readList(run.store, last.sources)];
  const [read, now] = [sum(sources, ({ size = 0 }) => size), await stage.definitionIfKnown()];
  const isAlike = Object.entries(now?.settings ?? {}).every(
    ([name, value]) =>
      sources.some(({ parameter }) => parameter === name) ||
      JSON.stringify(value) === JSON.stringify(last.definition.settings[name]),
  );
  const toRead = stage.staleness?.inputSize;
  return read > 0 && toRead && isAlike ? Math.round((last.totals.size * toRead) / read) : undefined;
}

/** What a run would do with each stage, and why, from a finished run that had no executor. */
export async function planOf(run: Run): Promise<Map<string, StagePlan>> {
  let lastOf: ReturnType<typeof lastManifests> | undefined;
  const planFor = async (stage: StageRun): Promise<StagePlan> => {
    const { staleness, report } = stage;
    const { cached } = report;
    if (stage.manifest) return { state: 'cached', run: 0, cached, why: stage.stands ? [standsMessage(stage)] : [] };
    if (!staleness) {
      const unfinished = stage.node.needs.filter(({ name }) => !run.stage(name).manifest);
      return { state: 'waiting', run: 0, cached, why: [waitsFor(unfinished.map(({ name }) => name))] };
    }
    lastOf ??= lastManifests(run);
    const last = findManifest(run.store, lastOf(stage.name));
    const why = [...(await causesOf(stage, staleness, run, last)), ...costsOf(staleness)];
    return { state: 'stale', run: staleness.missing, cached, why, disk: await diskFor(stage, run, last) };
  };
  const plans = new Map<string, StagePlan>();
  for (const [name, stage] of run.stages) plans.set(name, await planFor(stage));
  return plans;
}
