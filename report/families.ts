import type { PipelineStatus, StageStatus } from '../api/status.js';
import { groupBy } from '../lib/algorithms/collections.js';

/** The graph as rows, with the cells of a matrix folded into one, and a lane for each edge to run down. */

export interface StageFamily {
  readonly name: string;
  readonly members: readonly StageStatus[];
  readonly lane: number;
  /** The lanes of the families that it needs. */
  readonly joining: readonly number[];
  /** The lanes that cross its row from top to bottom. */
  readonly passing: readonly number[];
  readonly isNeeded: boolean;
}

/** `table/${row}/x` is in the family `table`. */
function familyOf({ group }: { group: string }): string {
  return group.replace(/\/?\$\{.*/s, '') || group;
}

/** The families that each needs, in an order that has those first. Folding can make a cycle, which is cut. */
function ordered(members: ReadonlyMap<string, readonly StageStatus[]>): Map<string, string[]> {
  const placed = new Map<string, string[]>();
  const seen = new Set<string>();
  const place = (name: string): void => {
    if (seen.has(name)) return;
    seen.add(name);
    const needs = [...new Set(members.get(name)?.flatMap(({ node }) => node.needs.map(familyOf)))];
    for (const need of needs) place(need);
    const above = needs.filter((need) => placed.has(need));
    placed.set(name, above);
  };
  for (const name of members.keys()) place(name);
  return placed;
}

export function familiesOf({ stages }: PipelineStatus): StageFamily[] {
  const members = groupBy(stages, ({ node }) => familyOf(node));
  const rows = [...ordered(members)];
  const lastUse = new Map(rows.flatMap(([, needs], row) => needs.map((need) => [need, row])));
  const lanes: (string | undefined)[] = [];
  return rows.map(([name, needs], row) => {
    const joining = needs.map((need) => lanes.indexOf(need));
    for (const need of needs) if (lastUse.get(need) === row) lanes[lanes.indexOf(need)] = undefined;
    const passing = lanes.flatMap((holder, lane) => (holder === undefined ? [] : [lane]));
    const lane = [...lanes, undefined].indexOf(undefined);
    const isNeeded = lastUse.has(name);
    if (isNeeded) lanes[lane] = name;
    return { name, members: members.get(name) ?? [], lane, joining, passing, isNeeded };
  });
}
