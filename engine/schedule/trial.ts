import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { isCorpus } from '../../schemas/kinds.js';
import type { StageNode } from '../pipeline/pipeline.js';
import { FIRST_SHARDS } from '../task/first-shards.js';
import { inputBytes } from '../task/size.js';
import type { Work } from '../task/spec.js';
import type { WorkList } from './tasks.js';

/**
 * A trial takes the first few shards of each source of documents. They are the very shards that the whole run makes,
 * so the tasks on them have their usual keys, and nothing below them can be mistaken for the whole result.
 */

export function isCutInTrial({ from, kind }: StageNode): boolean {
  return from.length === 0 && isCorpus(kind);
}

/** Other tools could not tell a trial's files from the corpus, so it writes none. */
export function isLeftOutOfTrial({ kind, needs }: StageNode): boolean {
  return kind === 'exported-files' || needs.some(isLeftOutOfTrial);
}

/** The same task, stopped after so many shards. It has a key of its own. */
function cutShort({ stage, phase, params, input }: Work, shards: number): Work {
  return { stage, phase: FIRST_SHARDS, params: { phase, params, shards }, input };
}

function isSmall(work: Work): boolean {
  return (inputBytes(work) ?? Number.POSITIVE_INFINITY) <= SHARD_BYTES;
}

/**
 * Has the first source tasks done, until they give `wanted` shards. Small files are read whole, and side by side.
 * `complete` returns how many shards there are so far.
 */
export async function firstSources(
  works: WorkList,
  wanted: number,
  complete: (works: readonly Work[]) => Promise<number>,
): Promise<void> {
  for (let done = 0, missing = wanted; missing > 0 && done < works.length; ) {
    const next = Array.from({ length: Math.min(missing, works.length - done) }, (_, at) => works.at(done + at) as Work);
    const large = next.findIndex((work) => !isSmall(work));
    const round = large === 0 ? [cutShort(next[0], missing)] : next.slice(0, large < 0 ? undefined : large);
    missing = wanted - (await complete(round));
    done += round.length;
  }
}
