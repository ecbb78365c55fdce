import { writeFile } from 'node:fs/promises';
import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { fileOrStage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { FileRef } from '../../engine/task/values.js';
import { sum } from '../../lib/algorithms/collections.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { stringAt, textColumn, totalLength } from '../../lib/arrow/columns.js';
import { DataError } from '../../lib/messages/errors.js';
import { formatBytes } from '../../lib/messages/units.js';
import { encodeDocuments } from '../../lib/text/tokenizer/documents.js';
import { loadTokenizer, tokenizerJson } from '../../lib/text/tokenizer/index.js';
import { tokens } from '../../schemas/corpus.js';

const params = z.strictObject({
  tokenizer: fileOrStage('tokenizer.json', 'tokenizer', 'model').describe(
    'A train-tokenizer stage, a model, a tokenizer.json or a SentencePiece .model.',
  ),
});
type Params = z.infer<typeof params>;

/** A run of unknown characters is one token however long it is, so what is lost is measured in bytes. */
type Coverage = { bytes: number; covered: number; unknown: number };

const MOST_UNKNOWN_SHARE = 0.5;
/** Writing a shard of ids takes many times its size in memory, and a document cannot be shared between shards. */
const MOST_DOCUMENT_BYTES = 24_000_000;

function checkSizes(batch: RecordBatch): void {
  const { offsets } = textColumn(batch, 'text');
  for (let row = 0; row < batch.numRows; row++) {
    if (offsets[row + 1] - offsets[row] <= MOST_DOCUMENT_BYTES) continue;
    const limit = `the limit of ${formatBytes(MOST_DOCUMENT_BYTES)} for tokenizing`;
    throw new DataError(
      `the document "${stringAt(textColumn(batch, 'id'), row)}" passes ${limit}. Cut it into shorter ones.`,
    );
  }
}

function checkCoverage(shards: readonly Coverage[], { name }: FileRef): void {
  const share = 1 - sum(shards, ({ covered }) => covered) / sum(shards, ({ bytes }) => bytes);
  if (share <= MOST_UNKNOWN_SHARE || shards.every(({ unknown }) => unknown === 0)) return;
  const lost = `about ${Math.round(100 * share)}% of the text becomes unknown tokens (<unk>)`;
  throw new DataError(`${lost}, since ${name} lacks its characters. Train a vocabulary on this text.`);
}

async function map(batch: RecordBatch, task: Task<Params>): Promise<RecordBatch> {
  checkSizes(batch);
  const tokenizer = await loadTokenizer(task.params.tokenizer);
  const { bytes, ids, lineEnds } = encodeDocuments(textColumn(batch, 'text'), tokenizer);
  const { pieceSizes } = tokenizer;
  const coverage = { bytes: totalLength(textColumn(batch, 'text')), covered: 0, unknown: 0 };
  for (let at = 0; at < totalLength(ids); at++) {
    const size = pieceSizes[ids.values[at]];
    coverage.covered += size;
    if (size === 0) coverage.unknown++;
  }
  task.count('tokens', 'unknown', coverage.unknown);
  task.summarise(coverage satisfies Coverage);
  return makeBatch(tokens, { id: textColumn(batch, 'id'), bytes, ids, line_ends: lineEnds });
}

/** Stores the tokenizer as the tokenizer.json that later stages read. */
export async function storeTokenizer(_: Iterable<RecordBatch>, task: Task<Params>): Promise<void> {
  await writeFile(task.file('tokenizer.json'), await tokenizerJson(task.params.tokenizer));
}

export default defineStage({
  name: 'tokenize',
  version: 2,
  corrections: { 2: 'text that the vocabulary lacks went uncounted, and some tokenizers gave other ids than in Rust' },
  summary: 'Turns each line of each document into token ids.',
  params,
  input: 'documents',
  output: 'tokens',
  keepsRows: true,
  phases: { map, storeTokenizer },
  fuses: 'map',
  forecast: ({ tokenizer }, context) => ({ pieces: context.of(tokenizer).pieces }),
  async flow(flow) {
    const { files } = await flow.gather(storeTokenizer, [], flow.params);
    const { shards, summaries } = await flow.map<Params, Coverage>(map, flow.input.shards, flow.params);
    checkCoverage(summaries, flow.params.tokenizer);
    return { shards, files };
  },
});
