import { Field, Float64, Int32, type RecordBatch, Uint32 } from 'apache-arrow';
import type { Flow, Task } from '../../../engine/pipeline/stage.js';
import type { Shard } from '../../../engine/task/values.js';
import { mix32 } from '../../../lib/algorithms/random.js';
import { makeBatch } from '../../../lib/arrow/batches.js';
import { numberColumn } from '../../../lib/arrow/columns.js';
import { schemaOf } from '../../../schemas/fields.js';
import { documentAt, keysOf, rowOf, shardOf } from './numbering.js';

/**
 * Counts the documents of each cluster. Settled links are trees, whose roots are the documents that stay. A tally is a
 * number of copies on its way to a root. Each round takes it along one link, and makes every link skip the next one,
 * so a tree of depth d needs about log d rounds, and no task holds more than a partition.
 */

export const CLUSTER_SIZE = new Field('cluster_size', new Int32(), true);

const localRows = schemaOf({ key: new Uint32(), row: new Uint32(), copies: new Uint32() });
/** A row with no `copies` is a link, and any other is a tally. */
const linkRows = schemaOf({ key: new Uint32(), later: new Float64(), earlier: new Float64(), copies: new Uint32() });
const totalRows = schemaOf({ to: new Uint32(), order: new Uint32(), others: new Uint32() });

/** The `later` of the copies that a shard found by itself, to which no link leads. */
const UNNUMBERED = -1;

/** `firsts` has, for each copy that a shard found by itself, the row of its cluster's first document there. */
export function sendLocalCopies(firsts: Uint32Array, task: Task): void {
  const counts = new Map<number, number>();
  for (const first of firsts) counts.set(first, (counts.get(first) ?? 0) + 1);
  const [row, copies] = [Uint32Array.from(counts.keys()), Uint32Array.from(counts.values())];
  task.send(makeBatch(localRows, { key: row.map(mix32), row, copies }), 'tallies');
}

/** Each tally goes to the partition of the document that it has reached, where that document's own link also goes. */
function sendTallies(later: Float64Array, earlier: Float64Array, copies: Uint32Array, task: Task): void {
  task.send(makeBatch(linkRows, { key: keysOf(earlier), later, earlier, copies }));
  const from = later.filter((document) => document !== UNNUMBERED);
  const to = earlier.filter((_, at) => later[at] !== UNNUMBERED);
  task.send(makeBatch(linkRows, { key: keysOf(from), later: from, earlier: to, copies: new Uint32Array(to.length) }));
}

function tallyLocalCopies(batch: RecordBatch, task: Task<{ firstShard: number }>): void {
  const [shards, rows, copies] = ['source', 'row', 'copies'].map((name) => numberColumn<Uint32Array>(batch, name));
  const earlier = Float64Array.from(rows, (row, at) => documentAt(task.params.firstShard + shards[at], row));
  sendTallies(new Float64Array(rows.length).fill(UNNUMBERED), earlier, copies, task);
}

function tallyLinks(batch: RecordBatch, task: Task): void {
  const [later, earlier] = ['later', 'earlier'].map((name) => numberColumn<Float64Array>(batch, name));
  sendTallies(later, earlier, new Uint32Array(later.length).fill(1), task);
}

function sendTotals(roots: Float64Array, copies: Uint32Array, task: Task<{ firstShard: number }>): void {
  const { firstShard } = task.params;
  const totals = new Map<number, number>();
  for (const [at, root] of roots.entries()) {
    if (shardOf(root) >= firstShard) totals.set(root, (totals.get(root) ?? 0) + copies[at]);
  }
  const columns = {
    to: Uint32Array.from(totals.keys(), (root) => shardOf(root) - firstShard),
    order: Uint32Array.from(totals.keys(), rowOf),
    others: Uint32Array.from(totals.values()),
  };
  task.send(makeBatch(totalRows, columns), 'totals');
}

function advanceTallies(batch: RecordBatch, task: Task<{ firstShard: number }>): void {
  const [later, earlier] = ['later', 'earlier'].map((name) => numberColumn<Float64Array>(batch, name));
  const copies = numberColumn<Uint32Array>(batch, 'copies');
  const links = new Map<number, number>();
  for (let at = 0; at < batch.numRows; at++) if (copies[at] === 0) links.set(later[at], earlier[at]);
  const [origins, reached] = [later, earlier].map((column) => column.filter((_, at) => copies[at] > 0));
  const tallied = copies.filter((count) => count > 0);
  const areAtRoots = !reached.some((document) => links.has(document));
  task.summarise(areAtRoots);
  if (areAtRoots) sendTotals(reached, tallied, task);
  const next = reached.map((document) => links.get(document) ?? document);
  sendTallies(origins, next, tallied, task);
}

export const sizePhases = { tallyLocalCopies, tallyLinks, advanceTallies };

/** Rows for `route`, one for each survivor that has copies. The shards before `firstShard` are those of `against`. */
export async function clusterTotals(
  flow: Flow<unknown>,
  localCopies: Shard[],
  links: Shard[],
  firstShard: number,
): Promise<Shard[]> {
  const local = await flow.exchange(tallyLocalCopies, localCopies, { firstShard });
  let tallies = [...local.sent(), ...(await flow.map(tallyLinks, links, {})).sent()];
  for (;;) {
    const round = await flow.exchange<{ firstShard: number }, boolean>(advanceTallies, tallies, { firstShard });
    if (round.summaries.every(Boolean)) return round.sent('totals');
    tallies = round.sent();
  }
}

/** Parts the inbox of a shard into the rows that are copies, and the size of each survivor's cluster if it is above 1. */
export function readInbox(inbox: RecordBatch | undefined): { copies: Set<number>; sizes: Map<number, number> } {
  const [copies, sizes] = [new Set<number>(), new Map<number, number>()];
  const others = inbox?.getChild('others');
  for (const [at, row] of (inbox ? numberColumn<Uint32Array>(inbox, 'order') : []).entries()) {
    const count: number | null | undefined = others?.get(at);
    if (count) sizes.set(row, count + 1);
    else copies.add(row);
  }
  return { copies, sizes };
}
