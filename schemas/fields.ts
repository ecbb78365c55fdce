import { type DataType, Field, List, Schema } from 'apache-arrow';

export function listOf<Item extends DataType>(item: Item): List<Item> {
  return new List(new Field('item', item, true));
}

/** A schema from column names and types, in order. Columns are nullable, as other Parquet writers make them. */
export function schemaOf(columns: Record<string, DataType>): Schema {
  return new Schema(Object.entries(columns).map(([name, type]) => new Field(name, type, true)));
}
