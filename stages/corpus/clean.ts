import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { filterDocuments } from '../../engine/task/filter.js';
import { cleanText } from '../../lib/text/clean/clean.js';
import { rewriteTexts } from './rewrite.js';

function map(batch: RecordBatch, task: Task): RecordBatch {
  const emptied = new Set<number>();
  const cleaned = rewriteTexts(batch, task, (bytes, row) => {
    const text = cleanText(bytes, (repair) => task.count('lines repaired', repair));
    if (text?.trim() !== '') return text;
    emptied.add(row);
    return undefined;
  });
  return filterDocuments(cleaned, task, (row) => (emptied.has(row) ? 'empty' : undefined));
}

export default defineStage({
  name: 'clean',
  version: 1,
  summary: 'Repairs text that was decoded in the wrong charset, and removes control characters.',
  params: z.strictObject({}),
  input: 'documents',
  output: 'documents',
  columns: (_, input) => input,
  reasons: { empty: 'it held nothing but control characters' },
  phases: { map },
});
