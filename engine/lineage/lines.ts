import type { Document } from './find.js';
import type { FoundRow } from './shards.js';

/** Compares a document before and after a stage. */

/** The indices of the lines that went, or nothing if `after` is not `before` with lines taken out. */
export function linesTakenOut(before: string, after: string): number[] | undefined {
  const kept = after.split('\n');
  const gone: number[] = [];
  let next = 0;
  for (const [index, line] of before.split('\n').entries()) {
    if (line === kept[next]) next++;
    else gone.push(index);
  }
  return next === kept.length ? gone : undefined;
}

/** The indices of the lines that a rewritten text no longer has. */
export function linesNotIn(before: string, after: string): number[] {
  const kept = new Set(after.split('\n'));
  return before.split('\n').flatMap((line, index) => (kept.has(line) ? [] : [index]));
}

/** What became of `before[own]`. Ids need not be unique, so documents that share one are paired off in order. */
export function successorOf(
  before: readonly FoundRow<Document>[],
  own: number,
  after: readonly FoundRow<Document>[],
): FoundRow<Document> | undefined {
  if (before.length === after.length || before.length === 1) return after[own];
  let next = 0;
  for (const [index, { cells }] of before.entries()) {
    const candidate = after[next]?.cells;
    const isPage = cells.text === '';
    const isPair = candidate?.url === cells.url && (isPage || linesTakenOut(cells.text, candidate.text) !== undefined);
    if (index === own) return isPair ? after[next] : undefined;
    if (isPair) next++;
  }
  return undefined;
}
