import { FIGURE_KINDS } from '../../schemas/figures.js';
import { filesIn } from '../task/key.js';
import type { Input } from '../task/values.js';
import type { FlowRun } from './flow.js';
import type { Upstream } from './manifests.js';
import type { StageRun } from './stage-run.js';

/** A task's inputs are put in the store when its turn comes. These are the objects that are needed outside any task. */

/** A flow reads its input's settings and tokenizer, and leaves larger files, such as weights, to its tasks. */
const SMALL_FILE_BYTES = 64_000_000;

/** Downloads the files that a flow may open, where only the shared cache has them. */
export async function fetchFlowFiles(
  { node, services }: StageRun,
  flow: FlowRun,
  params: unknown,
  inputs: readonly Input[],
): Promise<void> {
  const { store, scheduler } = services;
  if (!store.shared || !node.stage.flow) return;
  const named = [...filesIn(params)].filter((item) => 'path' in item && store.holds(item));
  const carried = inputs.flatMap(({ files }) => Object.values(files)).filter(({ size }) => size <= SMALL_FILE_BYTES);
  await scheduler.restore([...named, ...carried], flow.owner);
}

/** Stores the shards that a stage passes on unchanged from one that need not have them, and fetches its figures. */
export async function storeResult(stage: StageRun, flow: FlowRun, result: Input, upstream: Upstream): Promise<void> {
  const { store, scheduler } = stage.services;
  if (!stage.needsShards) return;
  if (FIGURE_KINDS.includes(result.kind)) return scheduler.restore(result.shards, flow.owner);
  const from = stage.node.from.map(({ name }) => upstream.get(name));
  if (from.every((manifest) => manifest?.isStored && !manifest.isFreeable)) return;
  await store.lookUp(result.shards);
  const absent = result.shards.filter((shard) => !store.isAvailable(shard));
  await scheduler.restore(absent, flow.owner);
}
