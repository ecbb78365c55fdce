import { type RecordBatch, Uint8, Uint32 } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments, filterLines, type Verdict } from '../../engine/task/filter.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { numberColumn, textColumn } from '../../lib/arrow/columns.js';
import { indicesWhere, takeRows } from '../../lib/arrow/take.js';
import { distinctUnits, firstCopies } from '../../lib/text/duplicates.js';
import { isBlank } from '../../lib/text/lines.js';
import { schemaOf } from '../../schemas/fields.js';
import { against, shardsOf } from './earlier-corpus.js';

const params = z.strictObject({
  unit: choice('line', 'document').default('line').describe('What is compared.'),
  keep: choice('first', 'none')
    .default('first')
    .describe('Keep the first copy, as OSCAR does, or no copy of what two documents share, as CCNet does.'),
  normalize: choice('none', 'ccnet')
    .default('none')
    .describe("Compare the bytes, or CCNet's form: lower case, digits as 0, and without some punctuation."),
  against,
});
type Params = Omit<z.infer<typeof params>, 'against'>;

/** The first copy of a line or document in its shard. `shared` says that another document there has it too. */
const candidates = schemaOf({
  key: new Uint32(),
  middle: new Uint32(),
  low: new Uint32(),
  unit: new Uint32(),
  shared: new Uint8(),
});
/** For each line or document that stays: the index of its shard, and its number within that shard. */
const survivors = schemaOf({ to: new Uint32(), order: new Uint32() });

/** A shard sends each hash once, so a line with a billion copies cannot swell a partition. */
function map(batch: RecordBatch, task: Task<Params>): void {
  task.send(makeBatch(candidates, { ...distinctUnits(textColumn(batch, 'text'), task.params) }));
}

/** The first `earlier` shards are those of `against`, which come first and so hold the first copies. */
function findSurvivors(batch: RecordBatch, task: Task<Pick<Params, 'keep'> & { earlier?: number }>): void {
  const { keep, earlier = 0 } = task.params;
  const [key, middle, low, sources, order] = ['key', 'middle', 'low', 'source', 'unit'].map((name) =>
    numberColumn<Uint32Array>(batch, name),
  );
  const firsts = firstCopies({ key, middle, low });
  const shared = numberColumn<Uint8Array>(batch, 'shared').slice();
  for (let row = 0; row < firsts.length; row++) if (firsts[row] !== row) shared[firsts[row]] = 1;
  const survives = (row: number): boolean =>
    sources[row] >= earlier && firsts[row] === row && (keep === 'first' || !shared[row]);
  const to = sources.map((source) => source - earlier);
  task.send(takeRows(makeBatch(survivors, { to, order }), indicesWhere(firsts.length, survives)));
}

function keepSurvivors(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const kept = task.inbox ? numberColumn<Uint32Array>(task.inbox, 'order') : [];
  let unit = 0;
  let next = 0;
  const judge = (): Verdict => {
    if (kept[next] !== unit++) return 'duplicate';
    next++;
    return undefined;
  };
  if (task.params.unit === 'line') return filterLines(batch, task, 'duplicate', judge);
  const { values, offsets } = textColumn(batch, 'text');
  return filterDocuments(batch, task, (row) => {
    const verdict = judge();
    return isBlank(values, offsets[row], offsets[row + 1]) ? 'empty' : verdict;
  });
}

export default defineStage({
  name: 'dedup',
  version: 2,
  corrections: { 2: 'it could leave white space as a document' },
  summary: 'Removes exact copies of lines or documents, across the whole corpus.',
  params,
  input: 'documents',
  output: 'documents',
  columns: (_, input) => input,
  phases: { map, findSurvivors, keepSurvivors },
  fuses: 'map',
  copyFinder: async () => (await import('./copies.js')).exactCopies,
  async flow(flow) {
    const {
      input,
      params: { against, ...params },
    } = flow;
    const earlier = (await flow.map(map, shardsOf(against), params, { keepsSent: true })).sent();
    const hashed = await flow.map(map, input.shards, params);
    const found = await flow.exchange(findSurvivors, [...earlier, ...hashed.sent()], {
      keep: params.keep,
      earlier: earlier.length || undefined,
    });
    const inboxes = await flow.route(found.sent(), input.shards.length);
    const { shards } = await flow.map(keepSurvivors, input.shards, params, { inboxes });
    return { ...input, shards };
  },
});
