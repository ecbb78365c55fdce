import { Int32, type RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { sum } from '../../lib/algorithms/collections.js';
import { batchFromRows, makeBatch } from '../../lib/arrow/batches.js';
import { listColumn, numberColumn } from '../../lib/arrow/columns.js';
import { UsageError } from '../../lib/messages/errors.js';
import { datasetStatistics } from '../../lib/metrics/dataset-statistics.js';
import { Histogram } from '../../lib/metrics/histogram.js';
import { corpusStatistics } from '../../schemas/corpus.js';
import { schemaOf } from '../../schemas/fields.js';
import { columnFlow, describeColumn, measureColumn } from './column-statistics.js';

/** How many documents have each number of tokens. */
const lengthCounts = schemaOf({ length: new Int32(), count: new Int32() });

function countLengths(batch: RecordBatch, task: Task): void {
  const { offsets } = listColumn(batch, 'ids');
  const lengths = new Histogram();
  for (let row = 0; row < batch.numRows; row++) lengths.add(offsets[row + 1] - offsets[row]);
  const { counts } = lengths;
  task.send(
    makeBatch(lengthCounts, { length: Int32Array.from(counts.keys()), count: Int32Array.from(counts.values()) }),
  );
  task.summarise(sum(numberColumn<Int32Array>(batch, 'bytes'), (bytes) => bytes));
}

function describeCorpus(batches: Iterable<RecordBatch>, task: Task<{ bytes: number }>): RecordBatch {
  const lengths = new Histogram();
  for (const batch of batches) {
    const counts = numberColumn<Int32Array>(batch, 'count');
    for (const [row, length] of numberColumn<Int32Array>(batch, 'length').entries()) lengths.add(length, counts[row]);
  }
  const tokens = sum(lengths.counts, ([length, count]) => length * count);
  const [p5, p50, p95] = [5, 50, 95].map((percent) => lengths.percentile(percent));
  return batchFromRows(corpusStatistics, [
    { documents: lengths.total, bytes: task.params.bytes, tokens, p5, p50, p95 },
  ]);
}

export default defineStage({
  name: 'stats',
  version: 1,
  summary:
    "Gives the spread of a column of documents; or describes tokens or a dataset, as the paper's Tables 1 and 2 do.",
  params: z.strictObject({
    column: z
      .string()
      .min(1)
      .optional()
      .describe('For documents: a column of numbers, or of lists. By default `text`, which is measured in bytes.'),
    by: z.string().min(1).optional().describe('For documents: a column whose values each get a row.'),
  }),
  input: ['tokens', 'sentences', 'documents'],
  output: (kind) =>
    kind === 'tokens' ? 'corpus-statistics' : kind === 'documents' ? 'column-statistics' : 'dataset-statistics',
  phases: { countLengths, describeCorpus, datasetStatistics, measureColumn, describeColumn },
  async flow(flow) {
    const {
      input,
      map,
      gather,
      params: { column, by },
    } = flow;
    if (input.kind === 'documents') return columnFlow(flow, { column: column ?? 'text', by });
    if (column || by) throw new UsageError(`"column" and "by" are for documents, and its input is ${input.kind}`);
    if (input.kind === 'sentences') return gather(datasetStatistics, input.shards, {});
    const counted = await map<unknown, number>(countLengths, input.shards, {});
    return gather(describeCorpus, counted.sent(), { bytes: sum(counted.summaries, (bytes) => bytes) });
  },
});
