import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, seed, stage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { sum } from '../../lib/algorithms/collections.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { rowOf, stringAt, textColumn } from '../../lib/arrow/columns.js';
import { sliceRows } from '../../lib/arrow/take.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { readConfig } from '../../lib/model/config-file.js';
import { architectureOf, windowOf } from '../../lib/model/encoder.js';
import { CONFIG_FILE, type ModelFiles, modelFilesOf, openModel, TOKENIZER_FILE } from '../../lib/model/folder.js';
import type { Precision } from '../../lib/model/graph/program.js';
import { type Questions, questionsOf } from '../../lib/model/held-out/questions.js';
import { type RuntimeOptions, splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment, startRuntime } from '../../lib/model/runtimes/start.js';
import { encodeDocuments } from '../../lib/text/tokenizer/documents.js';
import { loadTokenizer, type Tokenizer } from '../../lib/text/tokenizer/index.js';
import { documentLosses } from '../../schemas/evaluation.js';
import { runtimeParams, withRuntimeCheck } from '../model/runtime-params.js';
import { checkLength } from '../model/text-model.js';
import { writtenTexts } from './written-texts.js';

const params = z.strictObject({
  model: stage('model').describe('A trained or published model, or `name@step`.'),
  seed: seed(),
  length: z
    .int()
    .min(8)
    .optional()
    .describe('The most tokens in a sequence. The default is the length that the model was trained on.'),
  precision: choice('fp32', 'bf16').default('fp32').describe('Of matrix products.'),
  ...runtimeParams,
});

interface LossParams {
  readonly model: ModelFiles;
  readonly seed: number;
  readonly length: number;
  readonly precision: Precision;
  readonly isDataset: boolean;
  readonly total: number;
  readonly runtimeOptions?: RuntimeOptions;
}

/** Bounds memory, and sets how often progress is shown. */
const DOCUMENTS_AT_ONCE = 256;
const LEAST_KNOWN_SHARE = 0.5;

function* parts(batches: Iterable<RecordBatch>): Generator<RecordBatch> {
  for (const batch of batches)
    for (let first = 0; first < batch.numRows; first += DOCUMENTS_AT_ONCE)
      yield sliceRows(batch, first, Math.min(batch.numRows, first + DOCUMENTS_AT_ONCE));
}

/** `asked` has the documents so far. A copy would pass for new evidence, and text in an unknown script for easy text. */
function questionsIn(
  part: RecordBatch,
  tokenizer: Tokenizer,
  asked: Set<string>,
  task: Task<LossParams>,
): (Questions & { id: string })[] {
  const { isDataset, length, seed } = task.params;
  const texts = isDataset ? writtenTexts(part) : textColumn(part, 'text');
  const { bytes, ids, lineEnds } = encodeDocuments(texts, tokenizer, {
    unit: tokenizer.encodesLineFeeds ? 'document' : 'line',
  });
  return Array.from(bytes).flatMap((size, row) => {
    const document = { ids: rowOf(ids, row), lineEnds: rowOf(lineEnds, row) };
    const questions = questionsOf(document, tokenizer.vocabulary, length, seed);
    const unknown = document.ids.filter((id) => id === tokenizer.vocabulary.unk).length;
    const knownBytes = document.ids.reduce((total, id) => total + tokenizer.pieceSizes[id], 0);
    task.count('tokens', 'unknown', unknown);
    if (questions.examples.length === 0) task.drop('nothing-to-mask');
    else if (unknown > 0 && knownBytes < LEAST_KNOWN_SHARE * size) task.drop('unknown-text');
    else if (asked.has(questions.hash)) task.drop('duplicate');
    else {
      asked.add(questions.hash);
      return { ...questions, id: stringAt(textColumn(part, 'id'), row) };
    }
    return [];
  });
}

async function measure(batches: Iterable<RecordBatch>, task: Task<LossParams>): Promise<RecordBatch> {
  const { MaskedLosses } = await import('../../lib/model/held-out/losses.js');
  const { seed, length, precision, total, runtimeOptions } = task.params;
  const model = openModel(task.params.model);
  if (!model.has(architectureOf(model.config).outputBias))
    throw new UsageError('the model has no head that predicts pieces, so it has no masked loss');
  const tokenizer = await loadTokenizer(model.tokenizer);
  await using runtime = await startRuntime(runtimeOptions, 'length');
  const losses = await MaskedLosses.on(runtime, model, length, precision);
  const rows: object[] = [];
  const asked = new Set<string>();
  let done = 0;
  for (const part of parts(batches)) {
    task.signal.throwIfAborted();
    const questions = questionsIn(part, tokenizer, asked, task);
    const ofTokens = await losses.of(questions.flatMap(({ examples }) => examples));
    let first = 0;
    for (const { id, hash, examples } of questions) {
      const masked = sum(examples, ({ positions }) => positions.length);
      const loss = sum(ofTokens.slice(first, first + masked), Number);
      first += masked;
      rows.push({ id, split: 'test', seed, masks: hash, masked, loss });
    }
    done += part.numRows;
    task.progress(done, total);
  }
  if (rows.length === 0)
    throw new DataError("the evaluation set has no document that the model's vocabulary can spell");
  return batchFromRows(documentLosses, rows);
}

export default defineStage({
  name: 'masked-loss',
  version: 2,
  corrections: { 2: 'copies, and text that the vocabulary lacks, were measured too' },
  summary:
    "Measures a model's loss on each document of an evaluation set, under masks that are the same for every model.",
  params: withRuntimeCheck(params),
  input: ['documents', 'sentences'],
  output: 'predictions',
  keepsRows: true,
  phases: { measure },
  process: runtimeEnvironment,
  async flow(flow) {
    const [runtimeOptions, { model, seed, length, precision }] = splitRuntimeOptions(flow.params);
    const { kind, shards } = flow.input;
    const total = sum(shards, ({ rows }) => rows);
    if (total === 0) throw new DataError('the evaluation set is empty, so there is no loss to measure');
    checkLength(model.files, length);
    const outputs = await flow.gather(measure, shards, {
      ...{ model: modelFilesOf(model.files), seed, precision, total, runtimeOptions },
      length: length ?? windowOf(readConfig(model.files[CONFIG_FILE]).config),
      isDataset: kind === 'sentences',
    });
    const vocabulary = model.files[TOKENIZER_FILE].sha256;
    return { shards: outputs.shards, meta: { task: 'masked-loss', vocabulary, passes: model.meta.passes ?? null } };
  },
});
