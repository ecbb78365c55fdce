import { Float64, Int32, type RecordBatch } from 'apache-arrow';
import type { Task } from '../../engine/pipeline/stage.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { bodyColumn, numberColumn, textColumn, totalLength } from '../../lib/arrow/columns.js';
import { cutoffFor, drawsFor, type Weighed } from '../../lib/text/sampling.js';
import { schemaOf } from '../../schemas/fields.js';

/** The phases by which `sample` and `mix` find the documents that hold a given amount of text. */

const weighed = schemaOf({ draws: new Float64(), weights: new Int32() });

export function weigh(batch: RecordBatch, task: Task<{ seed: number }>): void {
  const text = bodyColumn(batch);
  const weights = Int32Array.from({ length: batch.numRows }, (_, row) => text.offsets[row + 1] - text.offsets[row]);
  task.send(makeBatch(weighed, { draws: drawsFor(textColumn(batch, 'id'), text, task.params.seed), weights }));
  task.summarise(totalLength(text));
}

export function findCutoff(batches: Iterable<RecordBatch>, task: Task<{ size: number }>): void {
  function* parts(): Iterable<Weighed> {
    for (const batch of batches) yield { draws: numberColumn(batch, 'draws'), weights: numberColumn(batch, 'weights') };
  }
  task.summarise(cutoffFor(parts, task.params.size));
}
