import type { StageOutline } from '../api/status.js';
import { isCorpus } from '../schemas/kinds.js';

/**
 * A user's own stage may be there to remove what must not be seen. Unless it has `keep-rejected`, it is private:
 * what it removed is quoted neither under it nor under any stage that still has those documents.
 */

export function isPrivate({ spec, kind, from }: StageOutline): boolean {
  return Boolean(spec.code) && !spec.keepsRejects && isCorpus(kind) && from.length > 0;
}

/** The stage and those whose rows flow into it, other than by way of `avoided`. */
function upstreamOf(node: StageOutline, avoided?: StageOutline): Set<StageOutline> {
  const found = new Set([node]);
  for (const { from } of found) for (const input of from) if (input !== avoided) found.add(input);
  return found;
}

export function isUpstream(node: StageOutline, of: StageOutline): boolean {
  return upstreamOf(of).has(node);
}

/** The private stages whose removed documents `node` may hold: those below it, and those on other branches. */
export function privateStagesBeyond(node: StageOutline, all: readonly StageOutline[]): StageOutline[] {
  return all.filter((other) => {
    if (other === node || !isPrivate(other)) return false;
    const unfiltered = upstreamOf(node, other);
    return [...upstreamOf(other)].some((source) => unfiltered.has(source));
  });
}
