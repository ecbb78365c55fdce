import { Field, type RecordBatch, Utf8 } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { addColumn } from '../../engine/task/columns.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { batchFromData, withColumn, withoutColumns } from '../../lib/arrow/batches.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { columnData, rowOf, textColumn } from '../../lib/arrow/columns.js';
import { takeRows } from '../../lib/arrow/take.js';
import { EXTRACTION_REASONS, type Extracted, extract } from '../../lib/text/html/extract.js';
import { FAVORS } from '../../lib/text/html/favors.js';
import { documents } from '../../schemas/corpus.js';
import { withFields } from './shard-fields.js';

const params = z.strictObject({
  favor: choice(...FAVORS)
    .default('balance')
    .describe('What to do with doubtful text: `precision` leaves it out, and `recall` keeps it.'),
});

type Params = z.infer<typeof params>;

const ADDED = (['title', 'published'] as const).map((name) => new Field(name, new Utf8(), true));

/** The columns that pass through, after those of every document. */
function otherFields(fields: readonly Field[]): Field[] {
  return fields.filter(({ name }) => name !== 'html' && !documents.names.includes(name));
}

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const pages = textColumn(batch, 'html');
  const texts = new TextBuilder();
  const rows: number[] = [];
  const found: Omit<Extracted, 'text'>[] = [];
  for (let row = 0; row < batch.numRows; row++) {
    const result = extract(rowOf(pages, row), task.params.favor);
    if (typeof result === 'string') {
      // Only the dropped page is filtered, so that the HTML of the others is not copied.
      filterDocuments(takeRows(batch, Int32Array.of(row)), task, () => result);
      continue;
    }
    const { text, ...others } = result;
    texts.addString(text);
    rows.push(row);
    found.push(others);
  }
  const kept = withColumn(
    takeRows(withoutColumns(batch, 'html'), Int32Array.from(rows)),
    'text',
    new Utf8(),
    texts.toColumn(),
  );
  const fields = [...documents.fields, ...otherFields(batch.schema.fields)];
  const ordered = batchFromData(
    fields,
    fields.map(({ name }) => columnData(kept, name)),
  );
  const valuesOf = ({ name }: Field): unknown[] => found.map((page) => page[name as keyof typeof page] ?? null);
  return ADDED.reduce((result, field) => addColumn(result, task, field, valuesOf(field)), ordered);
}

export default defineStage<Params>({
  name: 'extract',
  version: 1,
  summary: 'Takes the main text of each web page, with its title and its date of publication.',
  params,
  input: 'pages',
  output: 'documents',
  keepsRows: true,
  columns: (_, input) => withFields(input && [...documents.fields, ...otherFields(input)], ADDED),
  phases: { map },
  reasons: EXTRACTION_REASONS,
});
