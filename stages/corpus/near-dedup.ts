import { Float64, type RecordBatch, Uint32 } from 'apache-arrow';
import { z } from 'zod';
import { seed } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { filterDocuments } from '../../engine/task/filter.js';
import type { Shard } from '../../engine/task/values.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { NumberBuilder } from '../../lib/arrow/builders.js';
import { numberColumn, textColumn } from '../../lib/arrow/columns.js';
import { isBlank } from '../../lib/text/lines.js';
import { type BandSettings, bandKeys } from '../../lib/text/minhash/bands.js';
import { contract, forEachMatch, isSettled, type Links, Sets } from '../../lib/text/minhash/clusters.js';
import { schemaOf } from '../../schemas/fields.js';
import { against, shardsOf } from './earlier-corpus.js';
import { documentAt, keysOf, rowOf, shardOf } from './near-dedup/numbering.js';
import { CLUSTER_SIZE, clusterTotals, readInbox, sendLocalCopies, sizePhases } from './near-dedup/sizes.js';
import { withFields } from './shard-fields.js';

const params = z.strictObject({
  ngram: z.int().min(1).max(100).default(5).describe('Texts are compared as sets of runs of this many words.'),
  bands: z.int().min(1).max(1000).default(14).describe('More bands find more distant copies.'),
  'band-size': z.int().min(1).max(100).default(8).describe('Hashes in a band. More ask for closer copies.'),
  seed: seed(),
  against,
  annotate: z
    .boolean()
    .optional()
    .describe('Whether to add the column `cluster_size`, which counts a document and its removed copies.'),
});
type Annotating = { annotate?: boolean };

const bandRows = schemaOf({ key: new Uint32(), low: new Uint32(), row: new Uint32() });
const linkRows = schemaOf({ key: new Uint32(), later: new Float64(), earlier: new Float64() });
/** `order` is the row of a copy, and `to` its shard. */
const copyRows = schemaOf({ order: new Uint32() });
const addressedCopyRows = schemaOf({ to: new Uint32(), order: new Uint32() });

/**
 * Clusters the copies within one shard, then sends each distinct band once, on behalf of the first row of its cluster.
 */
function map(batch: RecordBatch, task: Task<BandSettings & Annotating>): void {
  const { bands } = task.params;
  const keys = bandKeys(textColumn(batch, 'text'), task.params);
  const clusters = new Sets(batch.numRows);
  const distinctKeys = new NumberBuilder(Uint32Array);
  forEachMatch(keys, (index, first) => {
    if (index === first) distinctKeys.push(index);
    else clusters.join(Math.floor(index / bands), Math.floor(first / bands));
  });
  const sent = distinctKeys.toArray();
  const row = sent.map((index) => clusters.firstOf(Math.floor(index / bands)));
  const [key, low] = [keys.high, keys.low].map((half) => sent.map((index) => half[index]));
  task.send(makeBatch(bandRows, { key, low, row }), 'bands');
  const rows = new Uint32Array(batch.numRows).map((_, index) => index);
  const copies = rows.filter((index) => clusters.firstOf(index) !== index);
  task.send(makeBatch(copyRows, { order: copies }), 'copies');
  if (!task.params.annotate) return;
  const firsts = copies.map((copy) => clusters.firstOf(copy));
  sendLocalCopies(firsts, task);
}

function sendLinks(links: Links, task: Task): void {
  const { later, earlier } = contract(links);
  task.send(makeBatch(linkRows, { key: keysOf(later), later, earlier }));
}

function link(bands: RecordBatch, task: Task): void {
  const [high, low, rows, shards] = ['key', 'low', 'row', 'source'].map((name) =>
    numberColumn<Uint32Array>(bands, name),
  );
  const later = new NumberBuilder(Float64Array);
  const earlier = new NumberBuilder(Float64Array);
  forEachMatch({ high, low }, (index, first) => {
    if (index === first) return;
    later.push(documentAt(shards[index], rows[index]));
    earlier.push(documentAt(shards[first], rows[first]));
  });
  sendLinks({ later: later.toArray(), earlier: earlier.toArray() }, task);
}

function merge(batch: RecordBatch, task: Task): void {
  const [later, earlier] = ['later', 'earlier'].map((name) => numberColumn<Float64Array>(batch, name));
  task.summarise(isSettled({ later, earlier }));
  sendLinks({ later, earlier }, task);
}

/** The first `earlier` shards are those of `against`, which lose nothing. */
function address(links: RecordBatch, task: Task<{ earlier?: number }>): void {
  const { earlier = 0 } = task.params;
  const copies = numberColumn<Float64Array>(links, 'later').filter((copy) => shardOf(copy) >= earlier);
  const columns = {
    to: Uint32Array.from(copies, (copy) => shardOf(copy) - earlier),
    order: Uint32Array.from(copies, rowOf),
  };
  task.send(makeBatch(addressedCopyRows, columns));
}

function drop(batch: RecordBatch, task: Task<Annotating>): RecordBatch {
  const { copies, sizes } = readInbox(task.inbox);
  const { values, offsets } = textColumn(batch, 'text');
  const keptSizes: number[] = [];
  const kept = filterDocuments(batch, task, (row) => {
    if (isBlank(values, offsets[row], offsets[row + 1])) return 'empty';
    if (copies.has(row)) return 'near-duplicate';
    keptSizes.push(sizes.get(row) ?? 1);
    return undefined;
  });
  return task.params.annotate ? addColumn(kept, task, CLUSTER_SIZE, keptSizes) : kept;
}

/** Merges links, a partition at a time, until each copy has just one. Links that fit one partition need one round. */
async function settle(flow: Flow<unknown>, links: Shard[]): Promise<Shard[]> {
  if (links.length <= 1) return links;
  const merged = await flow.exchange<object, boolean>(merge, links, {});
  return merged.summaries.every(Boolean) ? merged.sent() : settle(flow, merged.sent());
}

export default defineStage<z.infer<typeof params>>({
  name: 'near-dedup',
  version: 2,
  corrections: { 2: 'it took texts with other numbers for copies' },
  summary: 'Keeps the first of each cluster of nearly identical documents, by MinHash.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: true,
  declares: ({ annotate }) => ({ [annotate ? 'with cluster sizes' : 'without cluster sizes']: true }),
  columns: ({ annotate }, input) => withFields(input, annotate ? [CLUSTER_SIZE] : []),
  phases: { map, link, merge, address, drop, ...sizePhases },
  fuses: 'map',
  copyFinder: async () => (await import('./copies.js')).nearCopies,
  async flow(flow) {
    const { shards } = flow.input;
    const { against, annotate, ...settings } = flow.params;
    const earlier = (await flow.map(map, shardsOf(against), settings, { keepsSent: true })).sent('bands');
    const hashed = await flow.map(map, shards, { ...settings, annotate });
    const linked = await flow.exchange(link, [...earlier, ...hashed.sent('bands')], {});
    const links = await settle(flow, linked.sent());
    const addressed = await flow.map(address, links, { earlier: earlier.length || undefined });
    const routed = await flow.route(addressed.sent(), shards.length);
    const totals = annotate ? await clusterTotals(flow, hashed.sent('tallies'), links, earlier.length) : [];
    const routedTotals = await flow.route(totals, shards.length);
    const inboxes = hashed.sent('copies').map((copies, shard) => [copies, ...routed[shard], ...routedTotals[shard]]);
    return { ...flow.input, shards: (await flow.map(drop, shards, { annotate }, { inboxes })).shards };
  },
});
