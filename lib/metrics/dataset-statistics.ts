import type { RecordBatch } from 'apache-arrow';
import * as schemas from '../../schemas/evaluation.js';
import { batchFromRows } from '../arrow/batches.js';
import { columnData, hasColumn, numberColumn, stringAt, textColumn } from '../arrow/columns.js';

function listLength(batch: RecordBatch, name: string): (row: number) => number {
  if (!hasColumn(batch, name)) return () => 0;
  const offsets = columnData(batch, name).valueOffsets as Int32Array;
  return (row) => offsets[row + 1] - offsets[row];
}

/** A row for each split. A pair of sentences counts as one, with the words of both. */
export function datasetStatistics(batches: Iterable<RecordBatch>): RecordBatch {
  const totals = new Map<string, { split: string; sentences: number; tokens: number; words: number }>();
  for (const batch of batches) {
    const splits = textColumn(batch, 'split');
    const premise = listLength(batch, 'words');
    const hypothesis = listLength(batch, 'hypothesis');
    const tokens = hasColumn(batch, 'tokens') ? numberColumn<Int32Array>(batch, 'tokens') : undefined;
    for (let row = 0; row < batch.numRows; row++) {
      const split = stringAt(splits, row);
      const total = totals.get(split) ?? { split, sentences: 0, tokens: 0, words: 0 };
      const words = premise(row) + hypothesis(row);
      total.sentences++;
      total.tokens += tokens?.[row] ?? words;
      total.words += words;
      totals.set(split, total);
    }
  }
  return batchFromRows(schemas.datasetStatistics, [...totals.values()]);
}
