import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { outputName } from '../../engine/pipeline/outputs.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { allEnded } from '../../lib/algorithms/collections.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { groupsByValue, sendByValue } from './by-value.js';
import { requireColumn } from './shard-fields.js';

const params = z.strictObject({
  by: z.string().min(1).describe('The column. The rows that have the value `fr` are the output `name@fr`.'),
});

function write(batch: RecordBatch, task: Task<{ folder: string }>): Promise<void> {
  task.count('outputs', outputName(task.params.folder), batch.numRows);
  return task.emit(batch, task.params.folder);
}

export default defineStage<z.infer<typeof params>>({
  name: 'partition',
  version: 1,
  summary: 'Sorts documents into an output for each value of a column.',
  params,
  input: 'documents',
  output: 'documents',
  outputs: () => 'any',
  phases: { sendByValue, write },
  fuses: 'sendByValue',
  columns({ by }, input) {
    if (input) requireColumn(input, 'by', by);
    return input;
  },
  async flow(flow) {
    const byFolder = await groupsByValue(flow, 'by', flow.params.by, SHARD_BYTES);
    const written = await allEnded([...byFolder].map(([folder, groups]) => flow.map(write, groups, { folder })));
    return { ...flow.input, shards: written.flatMap(({ shards }) => shards) };
  },
});
