import type { StoredManifest } from '../store/manifest.js';
import { Stale } from './failures.js';
import { FlowRun } from './flow.js';
import { inputsOf, type Upstream } from './manifests.js';
import { Scheduler } from './scheduler.js';
import type { StageRun } from './stage-run.js';
import type { EarlierResult } from './upgrades.js';

/**
 * An upgrade never, by itself, trains a model or downloads a crawl again. The finished result "stands" instead: it is
 * used although it lacks a later version's corrections. So is the input of a training run that was interrupted.
 */

function mayDownload(stage: StageRun): boolean {
  const from = stage.node.from.map(({ name }) => stage.need(name));
  return from.length === 0 || from.some((input) => !input.isStored && mayDownload(input));
}

/** A result of this stage that took training or a download, whichever release made it. */
export async function earlierResultOf(stage: StageRun): Promise<EarlierResult | undefined> {
  return stage.node.stage.trains || mayDownload(stage) ? stage.services.upgrades.finishedResult(stage) : undefined;
}

/** Whether the result is what today's stage would give. A correction above it may have changed none of its input. */
export function isCurrent(stage: StageRun, { definition, inputs }: StoredManifest, upstream: Upstream): boolean {
  const { version, imports } = stage.node.spec;
  const readsTheSame = inputsOf(stage, upstream).every(({ digest }, index) => digest === inputs[index].digest);
  return readsTheSame && definition.version === version && definition.imports === imports;
}

/** Whether training has begun on these inputs, by a pass through the flow that runs nothing. */
async function hasBegun(stage: StageRun, upstream: Upstream): Promise<boolean> {
  const { store, failures } = stage.services;
  const scheduler = new Scheduler({ store, failures, emit: () => {} });
  const rehearsal = new FlowRun(stage.node, stage, { ...stage.services, scheduler }, false);
  return stage.runFlow(rehearsal, upstream).then(
    () => rehearsal.hasTrained,
    (error) => error instanceof Stale && (error.staleness.resumes || rehearsal.hasTrained),
  );
}

/** What the stage's interrupted training was reading, if some of that is an earlier release's. */
export async function interruptedTraining(
  stage: StageRun,
): Promise<{ upstream: Upstream; earlier: EarlierResult[] } | undefined> {
  if (!stage.node.stage.trains || stage.isForced) return undefined;
  const upstream = new Map<string, StoredManifest>();
  const earlier: EarlierResult[] = [];
  for (const need of stage.needs) {
    const outdated = need.node.stage.trains ? undefined : await stage.services.upgrades.outdatedResult(need);
    const isOther = outdated && outdated.manifest.digest !== need.manifest?.digest;
    const manifest = isOther ? outdated.manifest : need.manifest;
    if (!manifest) return undefined;
    if (isOther) earlier.push(outdated);
    upstream.set(need.name, manifest);
  }
  return earlier.length > 0 && (await hasBegun(stage, upstream)) ? { upstream, earlier } : undefined;
}

export function standsMessage({ name, missingCorrections }: StageRun): string {
  return `its result stands, although it lacks ${missingCorrections.join(', and ')}. To take that, run ${name} with --force`;
}

export function resumesMessage({ name, missingCorrections }: StageRun): string {
  const lacking = `the input that it began with stands, although that lacks ${missingCorrections.join(', and ')}`;
  return `its training goes on, and ${lacking}. To take that, run ${name} with --force`;
}
