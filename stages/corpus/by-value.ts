import { DataType, type RecordBatch } from 'apache-arrow';
import { EMPTY_OUTPUT, NULL_OUTPUT, pathSegment } from '../../engine/pipeline/outputs.js';
import type { Flow, Task } from '../../engine/pipeline/stage.js';
import type { Shard } from '../../engine/task/values.js';
import { groupBy, memoised } from '../../lib/algorithms/collections.js';
import { cellReader } from '../../lib/arrow/cells.js';
import { packFields } from '../../lib/arrow/packed-fields.js';
import { dataAt } from '../../lib/arrow/paths.js';
import { sizeInMemory } from '../../lib/arrow/size.js';
import { takeRows } from '../../lib/arrow/take.js';
import { DataError } from '../../lib/messages/errors.js';
import { formatCount } from '../../lib/messages/units.js';
import { DOCUMENT_COLUMNS } from '../../schemas/corpus.js';
import { fieldsOfAll, requireColumn } from './shard-fields.js';

/** Sorts rows by a column's value through the disk, for `partition` and for an export's `partition-by`. */

/** GlotLID, the detector with the most languages, has about 2,100. */
export const MOST_VALUES = 4096;
/** File systems allow 255 bytes for a name, and Hive's also holds the column's. */
const MOST_FOLDER_BYTES = 200;
/** Bounds how many pieces one task opens. */
const LEAST_WEIGHT = 16_000;

type Sent = { fields: string; bytes: Record<string, number> };

export function tooManyValues(column: string): DataError {
  return new DataError(`the column "${column}" has more than the limit of ${formatCount(MOST_VALUES)} distinct values`);
}

/** The rows of each value of a column, by the value as text. A batch without that column has only nulls. */
export function rowsByValue(batch: RecordBatch, column: string): Map<string | null, number[]> {
  const { data, hasValue } = dataAt(batch, column) ?? {};
  if (data && (data.children.length > 0 || DataType.isBinary(data.type)))
    throw new DataError(`the column "${column}" is ${data.type}. Only text, numbers, booleans and dates can sort rows`);
  const cellAt = data ? cellReader(data) : () => null;
  const rows = new Map<string | null, number[]>();
  for (let row = 0; row < batch.numRows; row++) {
    const cell = hasValue?.(row) ? cellAt(row) : null;
    memoised(rows, cell === null ? null : String(cell), () => []).push(row);
    if (rows.size > MOST_VALUES) throw tooManyValues(column);
  }
  return rows;
}

function folderOf(value: string | null, column: string): string {
  const folder = value === null ? NULL_OUTPUT : pathSegment(value) || EMPTY_OUTPUT;
  if (folder.length <= MOST_FOLDER_BYTES) return folder;
  throw new DataError(
    `the column "${column}" has a value too long to name a folder, which begins "${value?.slice(0, 40)}"`,
  );
}

export function sendByValue(batch: RecordBatch, task: Task<{ by: string }>): void {
  const sizes = [...rowsByValue(batch, task.params.by)].map(([value, rows]) => {
    const [folder, piece] = [folderOf(value, task.params.by), takeRows(batch, rows)];
    task.send(piece, folder);
    return [folder, sizeInMemory(piece, DOCUMENT_COLUMNS) || sizeInMemory(piece)];
  });
  task.summarise({ fields: packFields(batch.schema.fields), bytes: Object.fromEntries(sizes) } satisfies Sent);
}

/** For each value's folder, in order, its pieces in groups of about `groupBytes`. Rows keep their order. */
export async function groupsByValue(
  flow: Flow<unknown>,
  parameter: string,
  by: string,
  groupBytes: number,
): Promise<Map<string, Shard[][]>> {
  const { summaries, sent } = await flow.map<{ by: string }, Sent>(sendByValue, flow.input.shards, { by });
  const sizes = groupBy(
    summaries.flatMap(({ bytes }) => Object.entries(bytes)),
    ([folder]) => folder,
  );
  if (sizes.size > MOST_VALUES) throw tooManyValues(by);
  if (sizes.size > 0) requireColumn(fieldsOfAll(summaries.map(({ fields }) => fields)), parameter, by);
  const groupsOf = (folder: string): Shard[][] => {
    const groups: Shard[][] = [];
    let filled = Number.POSITIVE_INFINITY;
    for (const [at, piece] of sent(folder).entries()) {
      const weight = Math.max(LEAST_WEIGHT, sizes.get(folder)?.[at][1] ?? 0);
      if (filled + weight > groupBytes) filled = 0;
      if (filled === 0) groups.push([]);
      groups[groups.length - 1].push(piece);
      filled += weight;
    }
    return groups;
  };
  return new Map([...sizes.keys()].sort().map((folder) => [folder, groupsOf(folder)]));
}
