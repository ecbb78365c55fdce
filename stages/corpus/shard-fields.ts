import type { Field } from 'apache-arrow';
import { unpackFields } from '../../lib/arrow/packed-fields.js';
import { joinFields } from '../../lib/arrow/widen.js';
import { UsageError } from '../../lib/messages/errors.js';

/** What the stages that name a column need to know of their input's columns. */

/** The fields of all the shards together, from each shard's packed fields. */
export function fieldsOfAll(packed: readonly string[]): Field[] {
  return joinFields([...new Set(packed)].map(unpackFields));
}

export function requireColumn(fields: readonly Field[], parameter: string, name: string): Field {
  const field = fields.find((one) => one.name === name);
  if (field) return field;
  const names = fields.map((one) => one.name).join(', ');
  throw new UsageError(`"${parameter}" names "${name}", which is no column. There are: ${names}`);
}

/** The `columns` hook's answer for a stage that adds these, replacing any of the same names. */
export function withFields(input: readonly Field[] | undefined, added: readonly Field[]): Field[] | undefined {
  return input && [...input.filter(({ name }) => !added.some((field) => field.name === name)), ...added];
}
