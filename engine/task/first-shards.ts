import type { Stage, Task } from '../pipeline/stage.js';
import { overriding } from './overriding.js';
import type { Source } from './values.js';

/** The phase of a trial's task. It runs one of the stage's source phases, and stops it once it has made enough shards. */

export const FIRST_SHARDS = 'firstShards';

/** Thrown through a phase to end it before its input does. */
class StopEarly extends Error {}

export async function firstShards(
  stage: Pick<Stage, 'phases'>,
  source: Source,
  task: Task<{ phase: string; params: unknown; shards: number }>,
): Promise<void> {
  const { phase, params, shards } = task.params;
  let emitted = 0;
  const emit: Task['emit'] = async (batch, folder) => {
    await task.emit(batch, folder);
    if (++emitted >= shards) throw new StopEarly();
  };
  const limited = overriding(task, { params, emit });
  try {
    const returned = await stage.phases[phase](source, limited);
    if (returned) await emit(returned);
  } catch (error) {
    if (!(error instanceof StopEarly)) throw error;
  }
}
