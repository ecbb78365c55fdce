import { closeSync, openSync, readSync } from 'node:fs';
import { type Field, Schema } from 'apache-arrow';
import { groupBy } from '../../lib/algorithms/collections.js';
import { describeFields, joinFields, undescribed } from '../../lib/arrow/widen.js';
import { decodeParquet } from '../../lib/formats/parquet.js';
import { TRAILER_BYTES } from '../../lib/formats/shard/layout.js';
import { parquetMetadata } from '../../lib/formats/shard/thrift.js';
import type { Shard } from '../task/values.js';
import type { Store } from './store.js';

/** The names and types of a shard's columns, as a text, from its footer alone. */
function columnsOf(store: Store, shard: Shard): string {
  const file = openSync(store.objectPath(shard), 'r');
  const last = (length: number): Buffer<ArrayBuffer> => {
    const bytes = Buffer.alloc(length);
    readSync(file, bytes, { position: shard.size - length });
    return bytes;
  };
  try {
    const { schema } = parquetMetadata(last(last(TRAILER_BYTES).readUInt32LE() + TRAILER_BYTES).buffer);
    return JSON.stringify(schema.slice(1).map((one) => [one.name, one.type, one.converted_type, one.logical_type]));
  } finally {
    closeSync(file);
  }
}

/** All the columns of these shards together, if the shards differ in theirs. */
export function jointColumns(store: Store, shards: readonly Shard[]): Schema | undefined {
  const kinds = [...groupBy(shards, (shard) => columnsOf(store, shard)).values()];
  if (kinds.length < 2) return undefined;
  const fieldsOf = ([shard]: Shard[]): Field[] => describeFields(decodeParquet(store.readShard(shard)));
  const schemas = kinds.map(fieldsOf);
  // Our two writers may spell the same columns differently.
  return new Set(schemas.map(String)).size > 1 ? new Schema(joinFields(schemas).map(undescribed)) : undefined;
}
