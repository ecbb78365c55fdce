import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, fileOrStage } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type Outputs, type Task } from '../../engine/pipeline/stage.js';
import { forEachPart, partsFor } from '../../engine/task/parts.js';
import type { FileRef, Shard } from '../../engine/task/values.js';
import { allEnded, sum } from '../../lib/algorithms/collections.js';
import { NGRAM_FILE } from '../../lib/formats/ngram-file.js';
import { DataError } from '../../lib/messages/errors.js';
import { MARKERS } from '../../lib/text/ngram/count.js';
import { loadTokenizer } from '../../lib/text/tokenizer/index.js';
import { storeTokenizer } from '../tokens/tokenize.js';
import { type Counted, count, countBigrams, countLonger, type Shape } from './train-ngram/counting.js';
import {
  channelOf,
  type Estimating,
  estimateBigrams,
  estimateLonger,
  estimateUnigrams,
} from './train-ngram/estimating.js';
import {
  countsOf,
  spellBigrams,
  spellLonger,
  spellUnigrams,
  tabulate,
  writeArpa,
  writeModel,
} from './train-ngram/writing.js';

/**
 * Each word of the text is sent with the words before it, to a partition that the last two of those choose. So one task
 * has every order from the third up, with all that it needs but the bigrams, which are merged and estimated apart.
 * The estimates are then sorted into the model's tables. No task holds more than a partition.
 */

const params = z
  .strictObject({
    tokenizer: fileOrStage('tokenizer.json', 'tokenizer').describe(
      "Cuts the text into the model's words: a train-tokenizer stage, a tokenizer.json or a SentencePiece .model.",
    ),
    order: z.int().min(2).max(6).default(5).describe('The length of the longest n-grams.'),
    normalize: choice('ccnet', 'none')
      .default('ccnet')
      .describe("With ccnet, a document in CCNet's lower-case form is one sentence. With none, each line is one."),
    prune: z
      .array(z.int().min(0), { error: 'expected a list such as [0, 0, 1]' })
      .refine(
        (counts) => counts.every((value, at) => at === 0 || value >= counts[at - 1]),
        'expected numbers that never fall',
      )
      .optional()
      .describe(
        'For each order, the occurrences up to which an n-gram is left out. The last holds for all higher orders.',
      ),
    arpa: z.boolean().optional().describe('Whether to write `model.arpa` too, for other tools.'),
  })
  .refine(({ prune = [], order }) => prune.length <= order, {
    path: ['prune'],
    error: 'it has more numbers than "order"',
  });
type Params = z.infer<typeof params>;

/** For the sizes of parts: about how much text a token stands for, and what an n-gram's two entries take. */
const BYTES_PER_TOKEN = 3.5;
const ENTRY_BYTES = 20;

interface Counts {
  readonly longer: { readonly levels: Shard[]; readonly summaries: Counted[] };
  readonly bigrams: Outputs<Counted>;
}

async function prepare(batches: Iterable<RecordBatch>, task: Task<{ tokenizer: FileRef }>): Promise<void> {
  await storeTokenizer(batches, task);
  task.summarise(MARKERS.length + (await loadTokenizer(task.params.tokenizer)).size);
}

async function countAll(flow: Flow<Params>, shape: Shape): Promise<Counts> {
  const { tokenizer, order, normalize } = flow.params;
  const tokens = sum(flow.input.shards, ({ bytes }) => bytes) / BYTES_PER_TOKEN;
  const parts = partsFor(tokens * Uint32Array.BYTES_PER_ELEMENT * (order + 2), flow.input.shards.length);
  const windows = await flow.map(count, flow.input.shards, { tokenizer, order, normalize, parts });
  const counted = await forEachPart(parts, (part) =>
    flow.exchange<Shape, Counted>(countLonger, windows.sent(String(part)), shape),
  );
  const sentOn = (channel: string): Shard[] => counted.flatMap(({ sent }) => sent(channel));
  return {
    longer: { levels: sentOn('levels'), summaries: counted.flatMap(({ summaries }) => summaries) },
    bigrams: await flow.exchange<Shape, Counted>(countBigrams, sentOn('bigrams'), shape),
  };
}

function totalsOf({ longer, bigrams }: Counts, shape: Shape): Estimating {
  const ofOrders = shape.prune.map((_, at) => {
    if (at === 0) return [];
    return at === 1
      ? bigrams.summaries.map(({ orders }) => orders[0])
      : longer.summaries.map(({ orders }) => orders[at - 2]);
  });
  return {
    ...shape,
    tallies: ofOrders.map((all) =>
      (all[0]?.tallies ?? []).map((_, value) => sum(all, ({ tallies }) => tallies[value])),
    ),
    parts: ofOrders.map((all) => partsFor(ENTRY_BYTES * sum(all, ({ kept }) => kept), all.length)),
  };
}

/** Gives the slots of each order's table, and the probabilities of the words. */
async function estimate(
  flow: Flow<Params>,
  counts: Counts,
  shape: Shape,
): Promise<{ tables: Shard[][]; unigrams: Shard }> {
  const totals = totalsOf(counts, shape);
  const first = await flow.gather(estimateUnigrams, counts.bigrams.sent('unigrams'), totals);
  const [unigrams] = first.sent('probabilities');
  const second = await flow.map(estimateBigrams, counts.bigrams.sent('bigrams'), { ...totals, unigrams });
  const [lists, ranges] = [second.sent('probabilities'), counts.bigrams.summaries];
  const inboxes = counts.longer.summaries.map(({ low, high }) =>
    lists.filter((_, at) => ranges[at].low <= high && ranges[at].high >= low),
  );
  const rest = await flow.map(estimateLonger, counts.longer.levels, totals, { inboxes });
  const tables = totals.parts.map(async (parts, at) => {
    const sorted = await forEachPart(parts, (part) => {
      const entries = [first, second, rest].flatMap(({ sent }) => sent(channelOf(at + 1) + part));
      return flow.exchange(tabulate, entries, { part, parts });
    });
    return sorted.flatMap(({ sent }) => sent());
  });
  return { tables: await allEnded(tables), unigrams };
}

async function arpaFiles(
  flow: Flow<Params>,
  counts: Counts,
  model: FileRef,
  tables: Shard[][],
): Promise<Outputs['files']> {
  const spelt = await allEnded([
    flow.gather(spellUnigrams, [], { model }),
    flow.map(spellBigrams, counts.bigrams.sent('bigrams'), { model }),
    flow.map(spellLonger, counts.longer.levels, { model }),
  ]);
  const sections = tables.map((_, at) => spelt.flatMap(({ sent }) => sent(String(at + 1))));
  return (await flow.gather(writeArpa, [], { counts: countsOf(tables), sections })).files;
}

export default defineStage({
  name: 'train-ngram',
  version: 2,
  corrections: { 2: 'its model was slow to load' },
  summary: 'Trains a modified Kneser-Ney n-gram model over pieces.',
  params,
  input: 'documents',
  output: 'ngram-model',
  phases: {
    ...{ prepare, count, countLonger, countBigrams, estimateUnigrams, estimateBigrams, estimateLonger },
    ...{ tabulate, writeModel, spellUnigrams, spellBigrams, spellLonger, writeArpa },
  },
  async flow(flow) {
    const { tokenizer, normalize, order, prune = [], arpa } = flow.params;
    if (flow.input.shards.every(({ rows }) => rows === 0)) throw new DataError('there is no text to train a model on');
    const prepared = await flow.gather<{ tokenizer: FileRef }, number>(prepare, [], { tokenizer });
    const thresholds = Array.from({ length: order }, (_, at) => prune[at] ?? prune.at(-1) ?? 0);
    const shape = { ids: prepared.summaries[0], prune: thresholds };
    const counts = await countAll(flow, shape);
    const { tables, unigrams } = await estimate(flow, counts, shape);
    const { shards, files } = await flow.gather(writeModel, [], { tokenizer, normalize, unigrams, tables });
    const spelt = arpa ? await arpaFiles(flow, counts, files[NGRAM_FILE], tables) : {};
    return { shards, files: { ...files, ...spelt, ...prepared.files }, meta: { normalize } };
  },
});
