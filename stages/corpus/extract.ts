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
import { EXTRACTION_REASONS, extract } from '../../lib/text/html/extract.js';
import { FAVORS } from '../../lib/text/html/favors.js';
import { DOCUMENT_COLUMNS, documents } from '../../schemas/corpus.js';
import { withFields } from './shard-fields.js';

const params = z.strictObject({
  favor: choice(...FAVORS)
    .default('balance')
    .describe('What to do with doubtful text: `precision` leaves it out, and `recall` keeps it.'),
});

type Params = z.infer<typeof params>;

const TITLE = new Field('title', new Utf8(), true);
const PUBLISHED = new Field('published', new Utf8(), true);

/** The columns of every document, then those that pass through. */
function documentFields(pageFields: readonly Field[]): Field[] {
  return [...documents.fields, ...pageFields.filter(({ name }) => name !== 'html' && !DOCUMENT_COLUMNS.includes(name))];
}

/** The given rows of a batch of pages, with a text in place of each one's HTML. */
function asDocuments(pages: RecordBatch, rows: number[], texts: TextBuilder): RecordBatch {
  const others = takeRows(withoutColumns(pages, 'html'), Int32Array.from(rows));
  const whole = withColumn(others, 'text', new Utf8(), texts.toColumn());
  const fields = documentFields(pages.schema.fields);
  const columns = fields.map(({ name }) => columnData(whole, name));
  return batchFromData(fields, columns);
}

function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
  const pages = textColumn(batch, 'html');
  const texts = new TextBuilder();
  const kept: { row: number; title?: string; published?: string }[] = [];
  const dropped: { row: number; reason: string }[] = [];
  for (let row = 0; row < batch.numRows; row++) {
    const result = extract(rowOf(pages, row), task.params.favor);
    if (typeof result === 'string') {
      dropped.push({ row, reason: result });
    } else {
      texts.addString(result.text);
      kept.push({ row, title: result.title, published: result.published });
    }
  }
  // Only the dropped pages go through the filter, which counts them, so that the HTML of the others is not copied.
  const droppedRows = Int32Array.from(dropped, ({ row }) => row);
  filterDocuments(takeRows(batch, droppedRows), task, (at) => dropped[at].reason);

  const rows = kept.map(({ row }) => row);
  const titles = kept.map(({ title }) => title ?? null);
  const dates = kept.map(({ published }) => published ?? null);
  return addColumn(addColumn(asDocuments(batch, rows, texts), task, TITLE, titles), task, PUBLISHED, dates);
}

export default defineStage<Params>({
  name: 'extract',
  version: 1,
  summary: 'Takes the main text of each web page, with its title and its date of publication.',
  params,
  input: 'pages',
  output: 'documents',
  keepsRows: true,
  columns: (_, input) => withFields(input && documentFields(input), [TITLE, PUBLISHED]),
  phases: { map },
  reasons: EXTRACTION_REASONS,
});
