import { writeFile } from 'node:fs/promises';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, fileOrStage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { textColumn } from '../../lib/arrow/columns.js';
import { encodeDocuments, type Layout } from '../../lib/text/tokenizer/documents.js';
import { loadTokenizer, type Tokenizer, tokenizerJson } from '../../lib/text/tokenizer/index.js';
import { markerId } from '../../lib/text/tokenizer/markers.js';
import { tokens } from '../../schemas/corpus.js';
import { hubName, hubRevision, probe } from '../model/hub-files.js';
import { type Coverage, checkCoverage, checkSizes, coverageOf } from './tokenize/checks.js';
import { checkColumns, withColumnsOf } from './tokenize/columns.js';
import { hubTokenizer } from './tokenize/hub.js';

const marker = z.union([z.boolean(), z.string().min(1)], { error: 'expected true, false or a token' }).optional();

const params = z
  .strictObject({
    tokenizer: fileOrStage('tokenizer.json', 'tokenizer', 'model')
      .optional()
      .describe('A train-tokenizer stage, a model, a tokenizer.json or a SentencePiece .model.'),
    hub: hubName('openai-community/gpt2').describe('A model on the Hugging Face hub, in place of `tokenizer`.'),
    revision: hubRevision(),
    unit: choice('line', 'document')
      .optional()
      .describe('What is encoded at once. By default the document, if the tokenizer can encode line feeds.'),
    bos: marker.describe("A token to put before each document, or true for the tokenizer's own start token."),
    eos: marker.describe("A token to put after each document, or true for the tokenizer's own end token."),
    columns: z
      .union([z.literal('all'), z.array(z.string().min(1))], { error: 'expected all, or a list of columns' })
      .optional()
      .describe('Columns of the documents to pass on: a list, or all but the text.'),
  })
  .refine(
    ({ tokenizer, hub }) => (tokenizer === undefined) !== (hub === undefined),
    'give either "tokenizer" or "hub"',
  );

type Params = z.infer<typeof params>;
type WithTokenizer = Params & { tokenizer: FileRef };
type ShardSummary = Coverage & { columns?: string[] };

function layoutOf(tokenizer: Tokenizer, { unit, bos = false, eos = false }: Params): Layout {
  return {
    unit: unit ?? (tokenizer.encodesLineFeeds ? 'document' : 'line'),
    bos: markerId(tokenizer, 'bos', bos),
    eos: markerId(tokenizer, 'eos', eos),
  };
}

async function map(batch: RecordBatch, task: Task<Params>): Promise<RecordBatch | undefined> {
  // A fused task runs before the flow has fetched a tokenizer from the hub. The flow's own task then does the work.
  if (!task.params.tokenizer) return undefined;
  checkSizes(batch);
  const tokenizer = await loadTokenizer(task.params.tokenizer);
  const layout = layoutOf(tokenizer, task.params);
  const encoded = encodeDocuments(textColumn(batch, 'text'), tokenizer, layout);
  const coverage = coverageOf(encoded, layout, tokenizer);
  task.count('tokens', 'unknown', coverage.unknown);
  for (const role of ['bos', 'eos'] as const) {
    const id = layout[role];
    if (id !== undefined) task.count('tokens', `${role} ${tokenizer.piece(id)} (id ${id})`, batch.numRows);
  }
  const columns = Array.isArray(task.params.columns) ? batch.schema.fields.map(({ name }) => name) : undefined;
  task.summarise({ ...coverage, columns } satisfies ShardSummary);
  const { bytes, ids, lineEnds } = encoded;
  return withColumnsOf(
    makeBatch(tokens, { id: textColumn(batch, 'id'), bytes, ids, line_ends: lineEnds }),
    batch,
    task,
  );
}

/** Stores the tokenizer as the tokenizer.json that later stages read. */
export async function storeTokenizer(_: Iterable<RecordBatch>, task: Task<{ tokenizer: FileRef }>): Promise<void> {
  await writeFile(task.file('tokenizer.json'), await tokenizerJson(task.params.tokenizer));
}

/** Also refuses a start or end token that the tokenizer lacks, and gives its highest id. */
async function prepare(batches: Iterable<RecordBatch>, task: Task<WithTokenizer>): Promise<void> {
  await storeTokenizer(batches, task);
  const tokenizer = await loadTokenizer(task.params.tokenizer);
  layoutOf(tokenizer, task.params);
  task.summarise(tokenizer.size - 1);
}

export default defineStage<Params>({
  name: 'tokenize',
  version: 3,
  corrections: {
    2: 'text that the vocabulary lacks went uncounted, and some tokenizers gave other ids than in Rust',
    3: 'line feeds were lost even where the tokenizer could encode them',
  },
  summary: 'Turns each document into token ids.',
  params,
  input: 'documents',
  output: 'tokens',
  keepsRows: true,
  phases: { map, prepare, probe },
  fuses: 'map',
  forecast: ({ tokenizer }, context) => ({ pieces: context.of(tokenizer).pieces }),
  async flow(flow) {
    const { hub, columns } = flow.params;
    const settings = { ...flow.params, ...(hub && (await hubTokenizer(flow, hub))) } as WithTokenizer;
    const prepared = await flow.gather<WithTokenizer, number>(prepare, [], settings);
    const { shards, summaries } = await flow.map<Params, ShardSummary>(map, flow.input.shards, settings);
    checkColumns(
      columns,
      summaries.map((summary) => summary.columns ?? []),
    );
    checkCoverage(summaries, settings.tokenizer);
    const meta = { highestId: prepared.summaries[0], tokenizerName: hub ?? 'tokenizer.json' };
    return { shards, files: prepared.files, meta };
  },
});
