import { type Data, DataType, Field, makeData, RecordBatch, Schema, Struct, vectorFromArray } from 'apache-arrow';
import { columnData, type NumberArray, type Ragged } from './columns.js';
import { dataFromValues } from './from-values.js';

/** Buffers, which are not copied; or JavaScript values, one a row, for small tables, nulls and nested types. */
export type ColumnValues = NumberArray | Ragged<NumberArray> | readonly unknown[];

/** Arrow's own empty list or struct lacks the columns of its children. */
function emptyData(type: DataType): Data {
  return type.children?.length && !DataType.isFixedSizeList(type) ? dataFromValues(type, []) : makeData({ type });
}

function dataOf(type: DataType, values: ColumnValues): Data {
  if (Array.isArray(values)) return values.length > 0 ? vectorFromArray(values, type).data[0] : emptyData(type);
  if (ArrayBuffer.isView(values)) return makeData({ type, length: values.length, data: values } as never);
  const { values: items, offsets: valueOffsets } = values as Ragged<NumberArray>;
  const length = valueOffsets.length - 1;
  if (!DataType.isList(type)) return makeData({ type, length, valueOffsets, data: items } as never);
  return makeData({ type, length, valueOffsets, child: dataOf(type.valueType, items) });
}

export function batchFromData(fields: Field[], children: Data[]): RecordBatch {
  const length = children[0]?.length ?? 0;
  const uneven = children.findIndex((child) => child.length !== length);
  if (uneven >= 0)
    throw new Error(`column "${fields[uneven].name}" has ${children[uneven].length} rows, not ${length}`);
  return new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), length, nullCount: 0, children }));
}

export function makeBatch(schema: Schema, columns: Record<string, ColumnValues>): RecordBatch {
  return batchFromData(
    schema.fields,
    schema.fields.map((field) => dataOf(field.type, columns[field.name])),
  );
}

export function batchFromRows(schema: Schema, rows: readonly object[]): RecordBatch {
  const cells = (name: string): unknown[] => rows.map((row) => (row as Record<string, unknown>)[name] ?? null);
  return makeBatch(schema, Object.fromEntries(schema.fields.map(({ name }) => [name, cells(name)])));
}

/** Replaces a column where it stands, or adds it at the end. */
export function withData(batch: RecordBatch, field: Field, data: Data): RecordBatch {
  const fields = [...batch.schema.fields];
  const children = [...batch.data.children];
  const found = fields.findIndex(({ name }) => name === field.name);
  const index = found < 0 ? fields.length : found;
  fields[index] = field;
  children[index] = data;
  return batchFromData(fields, children);
}

export function withColumn(batch: RecordBatch, name: string, type: DataType, values: ColumnValues): RecordBatch {
  return withData(batch, new Field(name, type, true), dataOf(type, values));
}

export function withoutColumns(batch: RecordBatch, ...names: string[]): RecordBatch {
  const fields = batch.schema.fields.filter((field) => !names.includes(field.name));
  return batchFromData(
    fields,
    fields.map((field) => columnData(batch, field.name)),
  );
}
