import { type Field, RecordBatchReader, RecordBatchStreamWriter, Schema } from 'apache-arrow';

/** Fields as text that a task's summary or a parameter can hold. */

export function packFields(fields: readonly Field[]): string {
  const writer = new RecordBatchStreamWriter().reset(undefined, new Schema([...fields]));
  return Buffer.from(writer.finish().toUint8Array(true)).toString('base64');
}

export function unpackFields(packed: string): Field[] {
  return RecordBatchReader.from(Buffer.from(packed, 'base64')).open().schema.fields;
}
