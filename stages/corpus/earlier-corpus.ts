import { z } from 'zod';
import { stage } from '../../engine/pipeline/params.js';
import type { Input, Shard } from '../../engine/task/values.js';

/** The parameter `against` of the stages that remove duplicates. */

export const against = z
  .preprocess((value) => [value].flat(), z.array(stage('documents')))
  .optional()
  .describe('An earlier corpus, or a list of them. What it has is removed too, and it is not passed on.');

export function shardsOf(corpora: readonly Input[] = []): Shard[] {
  return corpora.flatMap(({ shards }) => shards);
}
