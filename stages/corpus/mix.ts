import { Field, type RecordBatch, Uint32, Utf8 } from 'apache-arrow';
import { z } from 'zod';
import { byteSize, seed } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import type { Shard } from '../../engine/task/values.js';
import { allEnded, sum } from '../../lib/algorithms/collections.js';
import { Random } from '../../lib/algorithms/random.js';
import { batchFromData, withColumn, withoutColumns } from '../../lib/arrow/batches.js';
import { rowOf, textColumn, totalLength } from '../../lib/arrow/columns.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { indicesWhere, takeRows } from '../../lib/arrow/take.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { formatBytes } from '../../lib/messages/units.js';
import { type Cutoff, distinctIds, drawsFor } from '../../lib/text/sampling.js';
import { findCutoff, weigh } from './draws.js';
import { withFields } from './shard-fields.js';
import { summingToOne } from './shares.js';

const params = z.strictObject({
  weights: z
    .array(z.number().positive().max(1))
    .min(1)
    .superRefine(summingToOne)
    .describe("Each input's share of the bytes of text, in the order of `from`, such as `[0.7, 0.3]`."),
  size: byteSize()
    .optional()
    .describe('How much text to give, such as 4GB. By default the most that repeats no input.'),
  seed: seed(),
  names: z
    .array(z.string())
    .optional()
    .describe("What the column `source` calls each input. By default its stage's name."),
});
type Params = z.infer<typeof params>;

const MOST_PASSES = 1000;
const SOURCE = new Field('source', new Utf8(), true);
/** Keeps a user's columns apart from those by which rows are routed. */
const CARRIED = '.';

/** One pass over a source. The last takes only the documents whose draw is at most `cutoff`. */
type Pass = { name: string; seed: number; pass: number; cutoff: number; shards: number };

function renamed(batch: RecordBatch, rename: (name: string) => string): RecordBatch {
  return batchFromData(
    batch.schema.fields.map((field) => field.clone({ name: rename(field.name) })),
    batch.data.children,
  );
}

/** Gives each document that the pass takes a shard and a place in it, both at random. */
function deal(batch: RecordBatch, task: Task<Pass>): void {
  const { name, seed, pass, cutoff, shards } = task.params;
  const [ids, texts] = [textColumn(batch, 'id'), textColumn(batch, 'text')];
  const draws = drawsFor(ids, texts, seed);
  const rows = indicesWhere(batch.numRows, (row) => draws[row] <= cutoff);
  const identities = distinctIds(ids, (row) => rowOf(texts, row));
  const [to, order] = [new Uint32Array(rows.length), new Uint32Array(rows.length)];
  const [random, sourceName] = [new Random(), Buffer.from(name)];
  for (const [at, row] of rows.entries()) {
    random.reseed(seed, pass, sourceName, identities[row]);
    to[at] = random.below(shards);
    order[at] = random.uint32();
  }
  const taken = addColumn(takeRows(batch, rows), task, SOURCE, new Array(rows.length).fill(name));
  if (pass === 0) task.drop('not-drawn', batch.numRows - rows.length);
  else task.count('repeated documents', name, rows.length);
  task.summarise(totalLength(textColumn(taken, 'text')));
  const carried = renamed(taken, (column) => CARRIED + column);
  task.send(withColumn(withColumn(carried, 'to', new Uint32(), to), 'order', new Uint32(), order));
}

function write(batch: RecordBatch): RecordBatch {
  return renamed(withoutColumns(batch, 'order'), (column) => column.slice(CARRIED.length));
}

type Account = { name: string; asked: number; given: number; available: number };

function account(_: unknown, task: Task<{ sources: Account[] }>): void {
  const total = sum(task.params.sources, ({ given }) => given);
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  for (const { name, asked, given, available } of task.params.sources) {
    const shares = `${percent(asked)} asked, ${percent(given / total)} given, ${(given / available).toFixed(2)} passes`;
    task.count('bytes of text', `${name} (${shares})`, given);
  }
}

interface Source {
  readonly name: string;
  readonly weight: number;
  readonly shards: readonly Shard[];
  readonly draws: readonly Shard[];
  readonly available: number;
}

async function weighSources({ inputs, params, map }: Flow<Params>): Promise<Source[]> {
  return allEnded(
    inputs.map(async ({ shards }, at) => {
      const name = params.names?.[at] as string;
      const { summaries, sent } = await map<{ seed: number }, number>(weigh, shards, { seed: params.seed });
      const available = sum(summaries, (bytes) => bytes);
      if (available === 0)
        throw new DataError(`its input "${name}" has no text, so it cannot have its share of the mix`);
      return { name, weight: params.weights[at], shards, draws: sent(), available };
    }),
  );
}

/** The cutoff of each pass over a source: all of it as often as fits, then a sample for the rest. */
async function cutoffsFor(flow: Flow<Params>, { name, draws, available }: Source, wanted: number): Promise<number[]> {
  const whole = Math.floor(wanted / available);
  if (whole >= MOST_PASSES)
    throw new DataError(
      `"${name}" has ${formatBytes(available)} of text, and would be repeated over ${MOST_PASSES} times. Lower "size" or its weight`,
    );
  const rest = wanted - whole * available;
  const found = rest > 0 ? await flow.gather<{ size: number }, Cutoff>(findCutoff, draws, { size: rest }) : undefined;
  return [...new Array(whole).fill(1), ...(found ? [found.summaries[0].draw] : [])];
}

export default defineStage<Params>({
  name: 'mix',
  version: 1,
  summary: 'Shuffles several corpora into one, each with a given share of the text. A small one is repeated.',
  params,
  input: 'documents',
  output: 'documents',
  keepsRows: false,
  phases: { weigh, findCutoff, deal, write, account },
  infer({ weights, names }, _, from) {
    const stages = from.map((name) => name.split('@')[0]);
    const given = names ?? (new Set(stages).size === stages.length ? stages : from);
    if (weights.length === from.length && given.length === from.length) return { names: [...given] };
    throw new UsageError(
      `needs one of its ${weights.length === from.length ? 'names' : 'weights'} for each stage in "from": ${from.join(', ')}`,
    );
  },
  columns: (_, input) => withFields(input, [SOURCE]),
  async flow(flow) {
    const { seed } = flow.params;
    const sources = await weighSources(flow);
    const unrepeated = Math.min(...sources.map(({ available, weight }) => available / weight));
    // A trial has only the start of each source, which would be repeated over and over.
    const size = Math.min(flow.params.size ?? unrepeated, flow.isTrial ? unrepeated : Number.POSITIVE_INFINITY);
    const shards = Math.ceil(size / SHARD_BYTES);
    const dealt = await allEnded(
      sources.map(async (source) => {
        const cutoffs = await cutoffsFor(flow, source, Math.max(1, Math.round(source.weight * size)));
        const { name } = source;
        return allEnded(
          cutoffs.map((cutoff, pass) =>
            flow.map<Pass, number>(deal, source.shards, { name, seed, pass, cutoff, shards }),
          ),
        );
      }),
    );
    const inboxes = await flow.route(
      dealt.flat().flatMap(({ sent }) => sent()),
      shards,
    );
    const written = await flow.map(
      write,
      inboxes.filter((inbox) => inbox.length > 0),
      {},
    );
    const givenBy = (at: number): number =>
      sum(
        dealt[at].flatMap(({ summaries }) => summaries),
        (bytes) => bytes,
      );
    const accounts = sources.map(({ name, weight, available }, at) => ({
      name,
      asked: weight,
      given: givenBy(at),
      available,
    }));
    await flow.gather(account, [], { sources: accounts });
    return { ...flow.input, shards: written.shards };
  },
});
