import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { batchFromData } from '../../../lib/arrow/batches.js';
import { columnData, hasColumn } from '../../../lib/arrow/columns.js';
import { DataError } from '../../../lib/messages/errors.js';
import { suggest } from '../../../lib/messages/suggest.js';

/** The columns of the documents that go on to their rows of tokens. */

export type Columns = 'all' | readonly string[] | undefined;

/** `all` leaves out the text, for which the ids now stand. A list may name it. */
function isWanted(name: string, columns: Columns): boolean {
  return name !== 'id' && (columns === 'all' ? name !== 'text' : Boolean(columns?.includes(name)));
}

/** Adds the wanted columns of `documents` to `rows`, with no copy. */
export function withColumnsOf(
  rows: RecordBatch,
  documents: RecordBatch,
  task: Task<{ columns?: Columns }>,
): RecordBatch {
  const fields = [...rows.schema.fields];
  const children = [...rows.data.children];
  for (const field of documents.schema.fields.filter(({ name }) => isWanted(name, task.params.columns))) {
    if (hasColumn(rows, field.name)) {
      task.warn(`it replaces the column "${field.name}" of its input`);
      continue;
    }
    fields.push(field);
    children.push(columnData(documents, field.name));
  }
  return batchFromData(fields, children);
}

/** Shards may differ in their columns, so a name is wrong only if no shard has it. */
export function checkColumns(columns: Columns, namesByShard: readonly (readonly string[])[]): void {
  if (columns === 'all' || namesByShard.length === 0) return;
  const names = [...new Set(namesByShard.flat())];
  const missing = columns?.find((name) => !names.includes(name));
  if (missing !== undefined)
    throw new DataError(`the documents have no column "${missing}". ${suggest(missing, names)}`);
}
