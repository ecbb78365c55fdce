import type { Field } from 'apache-arrow';
import { unpackFields } from '../../lib/arrow/packed-fields.js';
import { hasPath, pathsOf } from '../../lib/arrow/paths.js';
import { joinFields } from '../../lib/arrow/widen.js';
import { UsageError } from '../../lib/messages/errors.js';

/** What the stages that name a column need to know of their input's columns. */

/** The fields of all the shards together, from each shard's packed fields. */
export function fieldsOfAll(packed: readonly string[]): Field[] {
  return joinFields([...new Set(packed)].map(unpackFields));
}

export function requireColumn(fields: readonly Field[], parameter: string, path: string): void {
  if (hasPath(fields, path)) return;
  throw new UsageError(`"${parameter}" names "${path}", which is no column. There are: ${pathsOf(fields).join(', ')}`);
}

/** The `columns` hook's answer for a stage that adds these, replacing any of the same names. */
export function withFields(input: readonly Field[] | undefined, added: readonly Field[]): Field[] | undefined {
  return input && [...input.filter(({ name }) => !added.some((field) => field.name === name)), ...added];
}
