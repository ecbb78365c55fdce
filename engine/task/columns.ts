import type { Field, RecordBatch } from 'apache-arrow';
import { withData } from '../../lib/arrow/batches.js';
import { hasColumn } from '../../lib/arrow/columns.js';
import { dataFromValues } from '../../lib/arrow/from-values.js';
import type { Task } from '../pipeline/stage.js';

/** The batch with a column that a stage has computed. It replaces one of the same name, and the run says so. */
export function addColumn(batch: RecordBatch, task: Task, field: Field, values: readonly unknown[]): RecordBatch {
  if (hasColumn(batch, field.name)) task.warn(`it replaces the column "${field.name}" of its input`);
  return withData(batch, field, dataFromValues(field.type, values));
}
