import { type Data, DataType, type Field, type RecordBatch } from 'apache-arrow';

/** A path names a column, or a field of a struct as in `meta.score`. A column's own name may hold dots. */

/** The position of each step among its siblings. */
function stepsOf(fields: readonly Field[], path: string): number[] | undefined {
  const whole = fields.findIndex(({ name }) => name === path);
  if (whole >= 0) return [whole];
  const at = fields.findIndex(({ name, type }) => DataType.isStruct(type) && path.startsWith(`${name}.`));
  const rest = at < 0 ? undefined : stepsOf(fields[at].type.children, path.slice(fields[at].name.length + 1));
  return rest && [at, ...rest];
}

export function hasPath(fields: readonly Field[], path: string): boolean {
  return stepsOf(fields, path) !== undefined;
}

/** Every path that does not end in a struct. */
export function pathsOf(fields: readonly Field[]): string[] {
  return fields.flatMap(({ name, type }) =>
    DataType.isStruct(type) ? pathsOf(type.children).map((path) => `${name}.${path}`) : [name],
  );
}

/** A row has no value where the field is null, or any struct around it. */
export function dataAt(batch: RecordBatch, path: string): { data: Data; hasValue(row: number): boolean } | undefined {
  const steps = stepsOf(batch.schema.fields, path);
  if (!steps) return undefined;
  const levels: Data[] = [];
  for (const step of steps) levels.push((levels.at(-1) ?? batch.data).children[step]);
  return { data: levels[levels.length - 1], hasValue: (row) => levels.every((level) => level.getValid(row)) };
}
