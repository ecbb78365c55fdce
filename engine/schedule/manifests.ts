import { putList, readIndex } from '../store/documents.js';
import {
  figuresOf,
  findManifest,
  hasWholeLists,
  isIntact,
  lookUpResult,
  type Manifest,
  type ManifestInput,
  putManifest,
  putOutput,
  type StoredManifest,
} from '../store/manifest.js';
import { digestOf } from '../task/key.js';
import type { Input } from '../task/values.js';
import { partsOf, withRelativePaths } from './definition.js';
import type { FlowRun } from './flow.js';
import { staysFreed } from './intermediate.js';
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
  const definition = {
    ...withRelativePaths(await stage.definition(), stage),
    written: undefined,
    order: stage.node.spec.order,
  };
  const inputs = inputsOf(stage, upstream).map(({ parameter, folder, digest }) => [parameter, folder, digest]);
  return digestOf([definition, inputs, putList(stage.services.store, await stage.params.sources())]);
}

/** A volatile stage gives many results under one key, so each has a key of its own, which a lock file can tell. */
export function resultKeyOf(stageKey: string, resultHash: string): string {
  return digestOf([stageKey, resultHash]);
}

/** How the stage keeps today a result that it had made before. */
function keepingOf(stage: StageRun, manifest: Manifest): Pick<Manifest, 'isStored' | 'isFreeable'> {
  return { isStored: stage.isStored, isFreeable: (manifest.isFreeable && staysFreed(stage)) || undefined };
}

/** Whether a manifest's lists and objects are in the store, or in the shared cache. */
async function isAtHand(stage: StageRun, manifest: Manifest): Promise<boolean> {
  const { store } = stage.services;
  if (manifest.kind !== stage.node.kind || !hasWholeLists(store, manifest)) return false;
  const wanted = { ...manifest, ...keepingOf(stage, manifest) };
  await lookUpResult(store, wanted);
  return isIntact(store, wanted) && (await store.fetch(figuresOf(store, wanted)));
}

/** Whether a manifest can be used as it is, without running the stage's flow. */
async function isReusable(stage: StageRun, manifest: Manifest): Promise<boolean> {
  return !manifest.isVolatile && isAtHand(stage, manifest);
}

/** A volatile flow opens files by itself. Where a locked file is not there, the locked result takes the flow's place. */
async function lockedManifest(stage: StageRun, key: string): Promise<Manifest | undefined> {
  const { store, lock } = stage.services;
  const result = lock?.resultOf(stage);
  if (!result || !(await stage.params.absence())) return undefined;
  const resultKey = resultKeyOf(key, result);
  const own = findManifest(store, readIndex(store, resultKey));
  if (own && (await isAtHand(stage, own))) return own;
  const published = await store.shared?.manifestOf(resultKey);
  return published && (await isAtHand(stage, published)) ? published : undefined;
}

/** The stage's result under its key: `last`, which the store has, or else the one in the shared cache. */
export async function cachedManifest(stage: StageRun, key: string, last?: Manifest): Promise<Manifest | undefined> {
  const { store, keepsTasks, lock } = stage.services;
  if (stage.isForced) return undefined;
  if (keepsTasks) return lockedManifest(stage, key);
  const own = last && (await isReusable(stage, last)) ? last : undefined;
  // A model that was trained here may not be the locked one, which a colleague has published.
  if (own && (lock?.accepts(stage, own) ?? true)) return own;
  const published = stage.isPortable ? await store.shared?.manifestOf(key) : undefined;
  if (published && (await isReusable(stage, published))) return published;
  return own ?? lockedManifest(stage, key);
}

/** Stores the same result under a manifest that names the current definition and inputs. */
export async function withCurrentInputs(
  stage: StageRun,
  manifest: Manifest,
  upstream: Upstream,
): Promise<StoredManifest> {
  const today = { definition: await stage.definition(), inputs: inputsOf(stage, upstream) };
  return putManifest(stage.services.store, { ...manifest, ...today, ...keepingOf(stage, manifest) });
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
    sources: putList(store, await stage.params.sources(flow.filesRead)),
    parts: partsOf(node),
    ...putOutput(store, result, flow.rejects),
    tasks: putList(store, flow.keys()),
    totals: flow.totals,
    releases: [...flow.releases].sort(),
    isStored,
    isFreeable: stage.isFreeable || undefined,
    // A user's flow may look at anything.
    isVolatile: flow.isVolatile || (node.spec.code !== undefined && node.stage.flow !== undefined),
    cost: node.stage.trains ? 'training' : downloads ? 'download' : undefined,
  });
}
