import { StageLink } from '../pipeline/links.js';
import type { FusedStage, Placement } from '../task/spec.js';
import type { StageRun } from './stage-run.js';
import { earlierResultOf } from './standing.js';

/**
 * A worker that has made a shard runs the fused phases of the stages below on it, and stores their records under the
 * usual keys. Their flows then find those tasks cached, so fusion is only a head start.
 */

/** A stage can take shards in memory if it has a phase for that, waits for no other stage, and is to run. */
async function fusedStageOf(consumer: StageRun): Promise<FusedStage | undefined> {
  const { stage, links, spec, pickedOutputs } = consumer.node;
  // A worker would hand it the shards of every output.
  if (pickedOutputs.some((output) => output !== undefined)) return undefined;
  const phase = stage.flow ? stage.fuses : !stage.process && 'map';
  if (!phase || links.some((link) => link instanceof StageLink)) return undefined;
  if (consumer.services.failures.has(consumer.name) || !(await consumer.definitionIfKnown())) return undefined;
  if (await consumer.params.absence()) return undefined;
  if (consumer.stands || (!consumer.manifest && (await earlierResultOf(consumer))?.missingCorrections.length))
    return undefined;
  const isForced = consumer.isForced && !consumer.manifest;
  return { stage: spec, phase, params: await consumer.params.values(), isForced, ...(await placementFor(consumer)) };
}

export async function placementFor({ consumers, isStored }: StageRun): Promise<Placement> {
  const fused: FusedStage[] = [];
  for (const consumer of consumers) {
    const stage = await fusedStageOf(consumer);
    if (stage) fused.push(stage);
  }
  // A consumer with a flow of its own may read each shard a second time.
  const isReadLater =
    fused.length < consumers.length || consumers.some(({ node }) => node.stage.flow && !node.stage.readsOnce);
  return { storesShards: isStored || isReadLater, fused };
}
