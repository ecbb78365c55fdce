import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, stage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { type ColumnValues, withColumn } from '../../lib/arrow/batches.js';
import { ListBuilder } from '../../lib/arrow/builders.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { sliceRows } from '../../lib/arrow/take.js';
import { asEncoderFiles } from '../../lib/model/downstream/head-files.js';
import { vectorFlops } from '../../lib/model/flops.js';
import { type ModelFiles, modelFilesOf, openModel } from '../../lib/model/folder.js';
import type { Precision } from '../../lib/model/graph/program.js';
import { type RuntimeOptions, splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment, startRuntime } from '../../lib/model/runtimes/start.js';
import { wordVectors as schema } from '../../schemas/evaluation.js';
import { runtimeParams, withRuntimeCheck } from './runtime-params.js';

const params = z.strictObject({
  model: stage('model').describe('A trained or published model, or `name@step`.'),
  precision: choice('fp32', 'bf16').default('fp32').describe('Of matrix products. Vectors are stored as float32.'),
  ...runtimeParams,
});

interface EmbedParams {
  readonly model: ModelFiles;
  readonly precision: Precision;
  readonly runtimeOptions?: RuntimeOptions;
}

function withVectors(sentences: RecordBatch, vectors: ListBuilder<Float32Array>, width: number): RecordBatch {
  const { values, offsets } = vectors.toColumn();
  const words = { values, offsets: Int32Array.from({ length: values.length / width + 1 }, (_, word) => word * width) };
  const column = { values: words, offsets: offsets.map((offset) => offset / width) } as unknown as ColumnValues;
  return withColumn(sentences, 'vectors', schema.select(['vectors']).fields[0].type, column);
}

async function embed(batch: RecordBatch, task: Task<EmbedParams>): Promise<void> {
  const { wordVectors } = await import('../../lib/model/word-vectors.js');
  const model = openModel(task.params.model);
  const sentences = rowsOf<{ words: string[] }>(batch).map(({ words }) => words);
  await using runtime = await startRuntime(task.params.runtimeOptions);
  let shard = new ListBuilder(Float32Array);
  let done = 0;
  for await (const vectors of wordVectors(runtime, model, sentences, task.params.precision)) {
    task.signal.throwIfAborted();
    shard.addRow(vectors);
    task.progress(++done, batch.numRows);
    if (done < batch.numRows && shard.length * Float32Array.BYTES_PER_ELEMENT < SHARD_BYTES) continue;
    await task.emit(withVectors(sliceRows(batch, done - shard.rows, done), shard, model.config.hidden));
    shard = new ListBuilder(Float32Array);
  }
}

export default defineStage({
  name: 'embed',
  version: 1,
  summary: "Gives each word a vector: the mean of a model's last four layers, over the word's subwords.",
  params: withRuntimeCheck(params),
  input: 'sentences',
  output: 'word-vectors',
  keepsRows: true,
  phases: { embed },
  forecast: ({ model }, context) => ({ shape: context.of(model).shape }),
  cost({ model, runtime, device, precision }, context) {
    const { words } = context.input();
    const { shape } = context.of(model);
    return {
      runs: 1,
      flops: words && shape ? vectorFlops(shape, words) : undefined,
      runsOn: { runtime, device, precision },
    };
  },
  process: runtimeEnvironment,
  async flow(flow) {
    const [runtimeOptions, { model, precision }] = splitRuntimeOptions(flow.params);
    const { shards } = await flow.map(embed, flow.input.shards, {
      model: modelFilesOf(model.files),
      precision,
      runtimeOptions,
    });
    return { shards, files: asEncoderFiles(model.files), meta: flow.input.meta };
  },
});
