import type { AnyPhase, Stage } from '../pipeline/stage.js';
import { FIRST_SHARDS, firstShards } from './first-shards.js';
import type { StageSpec } from './spec.js';

/** Loads a stage's code in the same way in the command, in a worker and in a cluster's job. */
export async function loadStage({ module, code }: Pick<StageSpec, 'module' | 'code'>): Promise<Stage> {
  if (code === undefined) return (await import(module)).default;
  return (await import('../pipeline/user-stage/load.js')).loadBundle(module);
}

export function phaseOf(stage: Stage, name: string): AnyPhase {
  return stage.phases[name] ?? (name === FIRST_SHARDS ? (source, task) => firstShards(stage, source, task) : undefined);
}
