import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { RecordBatch } from 'apache-arrow';
import { sortedOrder } from '../../lib/algorithms/sorting.js';
import { withoutColumns } from '../../lib/arrow/batches.js';
import { hasColumn, numberColumn } from '../../lib/arrow/columns.js';
import type { Task } from '../pipeline/stage.js';
import { sendByPart } from './parts.js';
import type { StageSpec } from './spec.js';
import type { Source } from './values.js';

/** The tasks that the engine adds to a stage's own. */

export interface Scatter {
  /** Part `n` takes the rows whose `column` is from `low + n * width`, and is sent on the channel `n`. */
  readonly column: 'key' | 'to';
  readonly low: number;
  readonly width: number;
  /** The last pass of a delivery sorts each inbox and removes `to`. */
  readonly isLast?: boolean;
}

function scatter(batch: RecordBatch, task: Task<Scatter>): void {
  const { column, low, width, isLast } = task.params;
  const values = numberColumn<Uint32Array>(batch, column);
  const parts = new Uint32Array(values.length);
  for (let row = 0; row < values.length; row++) parts[row] = (values[row] - low) / width;
  const isOrdered = isLast && hasColumn(batch, 'order');
  const order = isOrdered ? sortedOrder(parts, numberColumn(batch, 'order')) : sortedOrder(parts);
  sendByPart(isLast ? withoutColumns(batch, 'to') : batch, parts, order, task);
}

async function download({ location, size, expectedSha256, listedVersion, secret }: Source, task: Task): Promise<void> {
  const { readBytes } = await import('../../lib/io/bytes.js');
  const body = readBytes(secret?.url ?? location, {
    headers: secret?.headers,
    sha256: expectedSha256,
    version: listedVersion,
    size,
    signal: task.signal,
  });
  await pipeline(body, createWriteStream(task.file('download')));
}

export function engineStage(label: string): StageSpec {
  return {
    label,
    module: import.meta.url,
    name: 'engine',
    version: 1,
    columns: {},
    keepsRejects: false,
    compression: 'snappy',
  };
}

export default { phases: { scatter, download } };
