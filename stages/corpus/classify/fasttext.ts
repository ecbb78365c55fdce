import { Field, Float64, type RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import { addColumn } from '../../../engine/task/columns.js';
import type { FileRef } from '../../../engine/task/values.js';
import { rowOf, textColumn } from '../../../lib/arrow/columns.js';
import { loadDetector } from '../../../lib/text/language/fasttext.js';
import { findLabel } from './labels.js';

/** Scores documents with a fastText classifier. */

export interface FastTextParams {
  readonly model: FileRef;
  readonly label?: string;
  readonly column: string;
}

const [LINE_FEED, SPACE] = Buffer.from('\n ');

export async function map(batch: RecordBatch, task: Task<FastTextParams>): Promise<RecordBatch> {
  const { model, label, column } = task.params;
  const classifier = await loadDetector(model);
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
