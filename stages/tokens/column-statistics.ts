import { type Data, DataType, Float64, type RecordBatch, Utf8 } from 'apache-arrow';
import type { Flow, Task } from '../../engine/pipeline/stage.js';
import type { Result } from '../../engine/task/values.js';
import { memoised, sum } from '../../lib/algorithms/collections.js';
import { batchFromRows } from '../../lib/arrow/batches.js';
import { cellReader, isText, rangeOf } from '../../lib/arrow/cells.js';
import { columnData, listColumn, numberColumn, rowOf, textColumn } from '../../lib/arrow/columns.js';
import { packFields } from '../../lib/arrow/packed-fields.js';
import { dataAt } from '../../lib/arrow/paths.js';
import { DataError } from '../../lib/messages/errors.js';
import { type GroupedValues, percentilesByGroup } from '../../lib/metrics/percentiles.js';
import { columnStatistics, DOCUMENT_COLUMNS } from '../../schemas/corpus.js';
import { listOf, schemaOf } from '../../schemas/fields.js';
import { MOST_VALUES, rowsByValue, tooManyValues } from '../corpus/by-value.js';
import { fieldsOfAll, requireColumn } from '../corpus/shard-fields.js';

/** The spread of one column of documents, for `stats`. */

export type ColumnParams = { column: string; by?: string };

const PERCENTS = { min: 0, p5: 5, p25: 25, p50: 50, p75: 75, p95: 95, max: 100 };

/** A row for each group of a shard. `group` is the JSON of its value, so that a null has a name. */
const measured = schemaOf({
  group: new Utf8(),
  documents: new Float64(),
  bytes: new Float64(),
  values: listOf(new Float64()),
});

/** A table gives its numbers as text, and so does a column of JSON. */
function numberIn(text: string, column: string): number {
  const number = text.trim() === '' ? Number.NaN : Number(text.replace(/^"(.*)"$/s, '$1'));
  if (!Number.isNaN(number) || /^\s*(nan)?\s*$/i.test(text)) return number;
  throw new DataError(
    `the column "${column}" holds "${text.slice(0, 40)}", which is no number. To count its values, give it as "by"`,
  );
}

/** A list, or the document's own text, id or URL, is measured by its length. True counts as 1. */
function measureOf(data: Data, column: string): (row: number) => number {
  const { type } = data;
  const cellAt = cellReader(data);
  if (isText(type) && !DOCUMENT_COLUMNS.includes(column)) return (row) => numberIn(cellAt(row) as string, column);
  if (isText(type) || DataType.isBinary(type) || DataType.isList(type))
    return (row) => rangeOf(data, row).reduce((start, end) => end - start);
  if (![DataType.isInt, DataType.isFloat, DataType.isDecimal, DataType.isBool, DataType.isNull].some((is) => is(type)))
    throw new DataError(
      `the column "${column}" is ${type}, which has no spread. Give it as "by", or make a number of it with a mapper`,
    );
  return (row) => Number(cellAt(row) ?? Number.NaN);
}

export function measureColumn(batch: RecordBatch, task: Task<ColumnParams>): void {
  const { column, by } = task.params;
  const found = dataAt(batch, column);
  const measure = found && measureOf(found.data, column);
  const texts = textColumn(batch, 'text');
  const groups = by
    ? rowsByValue(batch, by)
    : new Map([[null, Array.from({ length: batch.numRows }, (_, row) => row)]]);
  const rows = [...groups].map(([value, members]) => ({
    group: JSON.stringify(value),
    documents: members.length,
    bytes: sum(members, (row) => rowOf(texts, row).length),
    values: measure
      ? members
          .filter(found.hasValue)
          .map(measure)
          .filter((number) => !Number.isNaN(number))
      : [],
  }));
  task.send(batchFromRows(measured, rows));
  task.summarise(packFields(batch.schema.fields));
}

export function describeColumn(batches: Iterable<RecordBatch>, task: Task<ColumnParams>): RecordBatch {
  function* parts(): Generator<GroupedValues & { documents: number; bytes: number }> {
    for (const batch of batches) {
      const [documents, bytes] = ['documents', 'bytes'].map((name) => numberColumn<Float64Array>(batch, name));
      const [groupAt, values] = [cellReader(columnData(batch, 'group')), listColumn<Float64Array>(batch, 'values')];
      for (let row = 0; row < batch.numRows; row++)
        yield {
          group: groupAt(row) as string,
          documents: documents[row],
          bytes: bytes[row],
          values: values.values?.subarray(values.offsets[row], values.offsets[row + 1]) ?? new Float64Array(),
        };
    }
  }
  const totals = new Map<string, { documents: number; bytes: number; values: number; total: number }>();
  for (const { group, documents, bytes, values } of parts()) {
    const own = memoised(totals, group, () => ({ documents: 0, bytes: 0, values: 0, total: 0 }));
    own.documents += documents;
    own.bytes += bytes;
    own.values += values.length;
    own.total += sum(values, (value) => value);
    if (totals.size > MOST_VALUES) throw tooManyValues(task.params.by as string);
  }
  const percentiles = percentilesByGroup(parts, Object.values(PERCENTS));
  const rows = [...totals].map(([group, { documents, bytes, values, total }]) => ({
    column: task.params.column,
    group: JSON.parse(group),
    documents,
    bytes,
    nulls: documents - values,
    mean: values > 0 ? total / values : null,
    ...Object.fromEntries(Object.keys(PERCENTS).map((name, at) => [name, percentiles.get(group)?.[at]])),
  }));
  return batchFromRows(
    columnStatistics,
    rows.sort((left, right) => right.bytes - left.bytes),
  );
}

export async function columnFlow(
  { input, map, gather }: Flow<unknown>,
  params: ColumnParams,
): Promise<Partial<Result>> {
  const { summaries, sent } = await map<ColumnParams, string>(measureColumn, input.shards, params);
  if (input.shards.some(({ rows }) => rows > 0)) {
    const fields = fieldsOfAll(summaries);
    for (const [parameter, name] of Object.entries(params)) if (name) requireColumn(fields, parameter, name);
  }
  return gather(describeColumn, sent(), params);
}
