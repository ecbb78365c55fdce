// Compiled by api.test.ts, and never run.
import { defineFilter, defineStage, file, filterDocuments, type RunEvent, read, run, withColumn, z } from 'affinage';

const params = z.strictObject({ min: z.number().default(1) });

defineFilter({ name: 'a', params, judgeDocument: ({ text }, { min }) => (text.length < min ? 'short' : undefined) });
// @ts-expect-error: a verdict is a reason, not a boolean
defineFilter({ name: 'a', judgeLine: (line) => line === '' });
// @ts-expect-error: the parameters are those of the schema
defineFilter({ name: 'a', params, judgeLine: (_, { max }) => max });

const files = z.strictObject({ words: file().describe('A list.').default('words.txt'), more: file().optional() });
defineFilter({ name: 'a', params: files, judgeLine: (_, { words, more }) => more?.name ?? words.path });

defineStage({
  name: 'b',
  params,
  input: 'documents',
  output: 'documents',
  phases: {
    map(batch, task) {
      // @ts-expect-error: a column of numbers takes no text
      withColumn(batch, 'score', 'number', ['high']);
      return filterDocuments(batch, task, (row) => (row < task.params.min ? 'early' : undefined));
    },
  },
});
// @ts-expect-error: there is no such kind of rows
defineStage({ name: 'b', params, output: 'pictures', phases: {} });

function onEvent(event: RunEvent): number {
  if (event.type === 'finished') return event.summary.rows;
  // @ts-expect-error: a note has no count
  return event.done;
}
const stages = await run('oscar', { set: { language: ['es', 'ca'], count: 3 }, onEvent });
stages.unique.dropped.duplicate satisfies number;

for await (const batch of read('oscar', 'unique')) {
  // @ts-expect-error: a batch is Arrow's, and not any
  batch.numRows satisfies string;
}
