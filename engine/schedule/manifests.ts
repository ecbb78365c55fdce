import { putList } from '../store/documents.js';
import {
  hasWholeLists,
  isIntact,
  type ManifestInput,
  putManifest,
  putOutput,
  type StoredManifest,
} from '../store/manifest.js';
import { digestOf } from '../task/key.js';
import type { Input } from '../task/values.js';
import { partsOf } from './definition.js';
import type { FlowRun } from './flow.js';
import type { StageRun } from './stage-run.js';

/** Finds the manifest of a stage that is cached, and writes that of one whose flow has ended. */

/** The manifests that a stage reads, by the names of their stages. */
export type Upstream = ReadonlyMap<string, StoredManifest>;

export function inputsOf({ edges }: StageRun, upstream: Upstream): ManifestInput[] {
  return edges.map((edge) => {
    const { id, digest } = upstream.get(edge.name) as StoredManifest;
    return { ...edge, manifest: id, digest };
  });
}

/**
 * The key under which a stage's manifest is found. Unlike a task's key it includes file names, since a flow may choose
 * by them. After a mere rename it misses, and the flow then finds its tasks cached.
 */
export async function stageKeyOf(stage: StageRun, upstream: Upstream): Promise<string> {
  const definition = { ...(await stage.definition()), written: undefined, order: stage.node.spec.order };
  const inputs = inputsOf(stage, upstream).map(({ parameter, folder, digest }) => [parameter, folder, digest]);
  return digestOf([definition, inputs, putList(stage.services.store, await stage.sources())]);
}

/** Whether a cached manifest can be used as it is, without running the stage's flow. */
export function isReusable({ services, isForced, isStored }: StageRun, manifest: StoredManifest): boolean {
  const { store, keepsTasks } = services;
  if (manifest.isVolatile || isForced || keepsTasks) return false;
  return isIntact(store, { ...manifest, isStored }) && hasWholeLists(store, manifest);
}

/** Stores the same result under a manifest that names the current definition and inputs. */
export async function withCurrentInputs(
  stage: StageRun,
  manifest: StoredManifest,
  upstream: Upstream,
): Promise<StoredManifest> {
  const today = { definition: await stage.definition(), inputs: inputsOf(stage, upstream), isStored: stage.isStored };
  return putManifest(stage.services.store, { ...manifest, ...today });
}

export async function newManifest(
  stage: StageRun,
  flow: FlowRun,
  result: Input,
  upstream: Upstream,
): Promise<StoredManifest> {
  const { node, services, isStored } = stage;
  const { store } = services;
  const from = node.from.flatMap(({ name }) => upstream.get(name) ?? []);
  const downloads = flow.downloads || from.some((input) => !input.isStored && input.cost === 'download');
  return putManifest(store, {
    definition: await stage.definition(),
    inputs: inputsOf(stage, upstream),
    sources: putList(store, await stage.sources(flow.filesRead)),
    parts: partsOf(node),
    ...putOutput(store, result, flow.rejects),
    tasks: putList(store, flow.keys()),
    totals: flow.totals,
    releases: [...flow.releases].sort(),
    isStored,
    // A user's flow may look at anything.
    isVolatile: flow.isVolatile || (node.spec.code !== undefined && node.stage.flow !== undefined),
    cost: node.stage.trains ? 'training' : downloads ? 'download' : undefined,
  });
}
