import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import type { Cut } from '../../engine/pipeline/cuts.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { stringAt, textColumn } from '../../lib/arrow/columns.js';
import { Condition } from '../../lib/arrow/condition.js';
import { packFields } from '../../lib/arrow/packed-fields.js';
import { DataError } from '../../lib/messages/errors.js';
import { fieldsOfAll } from './shard-fields.js';

const params = z.strictObject({
  keep: z.string().min(1).describe("A condition in CEL, such as `score > 3.0 && language == 'fr'`."),
});
type Params = z.infer<typeof params>;

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  task.summarise(packFields(batch.schema.fields));
  const answerAt = new Condition(task.params.keep).on(batch);
  return filterDocuments(batch, task, (row) => {
    try {
      const answer = answerAt(row);
      return answer ? undefined : answer === null ? 'null' : 'condition';
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      throw new DataError(
        `the condition fails on the document "${stringAt(textColumn(batch, 'id'), row)}": ${error.message}`,
      );
    }
  });
}

async function cuts(sample: RecordBatch, task: Task<Params>): Promise<Cut[]> {
  map(sample, task);
  const { comparisonsIn, numbersAt } = await import('../../lib/arrow/comparisons.js');
  return comparisonsIn(task.params.keep).map(({ path, operator, value, always, never }) => {
    const [ifPasses, ifFails] = [always, never].map((source) => new Condition(source).on(sample));
    const scoreAt = numbersAt(sample, path);
    return {
      setting: 'keep',
      measure: path.join('.'),
      unit: 'document',
      comparison: operator,
      value,
      texts: Array.from({ length: sample.numRows }, (_, row) => ({
        row,
        score: scoreAt(row),
        isKeptIfPasses: ifPasses(row) === true,
        isKeptIfFails: ifFails(row) === true,
      })),
    };
  });
}

export default defineStage<Params>({
  name: 'where',
  version: 1,
  summary: 'Keeps the documents for which a condition on their columns holds.',
  params,
  input: ['documents', 'pages'],
  output: (kind) => kind,
  phases: { map },
  fuses: 'map',
  readsOnce: true,
  cuts,
  reasons: { condition: 'the condition is false', null: 'a column that the condition needs is null' },
  columns({ keep }, input) {
    const condition = new Condition(keep);
    if (input) condition.check(input);
    return input;
  },
  async flow({ input, params, map: mapShards }) {
    const { shards, summaries } = await mapShards<Params, string>(map, input.shards, params);
    // A column may be absent from some shards, so only all of them together can show that it is misspelt.
    if (input.shards.some(({ rows }) => rows > 0)) new Condition(params.keep).check(fieldsOfAll(summaries));
    return { ...input, shards };
  },
});
