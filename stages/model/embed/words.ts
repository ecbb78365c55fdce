import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { type ColumnValues, withColumn } from '../../../lib/arrow/batches.js';
import { ListBuilder } from '../../../lib/arrow/builders.js';
import { rowsOf } from '../../../lib/arrow/cells.js';
import { SHARD_BYTES } from '../../../lib/arrow/shard-size.js';
import { sliceRows } from '../../../lib/arrow/take.js';
import { type ModelFiles, openModel } from '../../../lib/model/folder.js';
import type { Precision } from '../../../lib/model/graph/program.js';
import type { RuntimeOptions } from '../../../lib/model/runtimes/options.js';
import { startRuntime } from '../../../lib/model/runtimes/start.js';
import { wordVectors as schema } from '../../../schemas/evaluation.js';

/** A vector for each word of a dataset. */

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

export async function embed(batch: RecordBatch, task: Task<EmbedParams>): Promise<void> {
  const { wordVectors } = await import('../../../lib/model/word-vectors.js');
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
