import { Field, Float64, type RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { file } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { memoised } from '../../lib/algorithms/collections.js';
import { rowOf, textColumn } from '../../lib/arrow/columns.js';
import { readFastText, readFastTextLabels } from '../../lib/formats/fasttext.js';
import { UsageError } from '../../lib/messages/errors.js';
import { suggest } from '../../lib/messages/suggest.js';
import { FastTextDetector } from '../../lib/text/language/fasttext.js';
import { DOCUMENT_COLUMNS } from '../../schemas/corpus.js';
import { withFields } from './shard-fields.js';

const params = z.strictObject({
  model: file().describe('A fastText classifier, .bin or .ftz.'),
  label: z.string().min(1).describe('The label whose probability is wanted, with or without `__label__`.'),
  column: z
    .string()
    .min(1)
    .refine((name) => !DOCUMENT_COLUMNS.includes(name), { error: 'expected another name than id, url or text' })
    .default('score')
    .describe('The column that gets the probability.'),
});
type Params = z.infer<typeof params>;

const [LINE_FEED, SPACE] = Buffer.from('\n ');
const classifiers = new Map<string, FastTextDetector>();

function findLabel(wanted: string, labels: readonly string[], model: string): number {
  const name = wanted.replace(/^__label__/, '');
  const exact = labels.indexOf(name);
  const index = exact >= 0 ? exact : labels.findIndex((label) => label.toLowerCase() === name.toLowerCase());
  if (index < 0) throw new UsageError(`${model} has no label "${name}". ${suggest(name, labels)}`);
  return index;
}

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const { model, label, column } = task.params;
  const classifier = memoised(
    classifiers,
    model.sha256,
    () => new FastTextDetector(readFastText(model.path, model.name)),
  );
  const wanted = findLabel(label, classifier.labels, model.name);
  const texts = textColumn(batch, 'text');
  const probabilities = Array.from({ length: batch.numRows }, (_, row) => {
    // fastText would stop at the first line feed.
    const line = Buffer.from(rowOf(texts, row));
    for (let at = line.indexOf(LINE_FEED); at >= 0; at = line.indexOf(LINE_FEED, at)) line[at] = SPACE;
    const top = classifier.detect(line, 0, line.length);
    if (top.label < 0) return null;
    // fastText's own figure for the likeliest label can pass 1 by a rounding term.
    return top.label === wanted ? Math.min(1, top.probability) : classifier.probabilityOf(wanted);
  });
  task.count('documents', 'unscored', probabilities.filter((probability) => probability === null).length);
  return addColumn(batch, task, new Field(column, new Float64(), true), probabilities);
}

export default defineStage<Params>({
  name: 'classify',
  version: 1,
  summary: "Adds a column with the probability of one of a fastText classifier's labels. It drops nothing.",
  params,
  input: 'documents',
  output: 'documents',
  phases: { map },
  columns: ({ column }, input) => withFields(input, [new Field(column, new Float64(), true)]),
  check({ model, label = '' }) {
    if (model) findLabel(label, readFastTextLabels(model.path, model.name), model.name);
  },
});
