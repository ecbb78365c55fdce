import { z } from 'zod';
import type { Row } from '../records.js';
import type { DatasetFile } from './dataset-file.js';

/** Picks the fields of a dataset from records, under the names that the hub and labelling tools give them. */

/** The names of each field, best first, in lower case and with no `_`, `-` or space. */
export type FieldNames<Field extends string> = Readonly<Record<Field, readonly string[]>>;

export interface Fields<Field extends string> {
  readonly place: string;
  readonly values: Partial<Record<Field, unknown>>;
  /** The names that a Parquet file from the hub gives to the numbers in a field. */
  readonly classes: Partial<Record<Field, readonly string[]>>;
}

const classLabel = z.object({ names: z.array(z.string()) });
const feature = z.union([classLabel, z.object({ feature: classLabel }).transform(({ feature }) => feature)]);
const hubNote = z.object({ info: z.object({ features: z.record(z.string(), feature.optional().catch(undefined)) }) });

/** The index of each field that the headings have. */
export function findFields<Field extends string>(
  headings: readonly string[],
  names: FieldNames<Field>,
): Map<Field, number> {
  const plain = headings.map((heading) => heading.toLowerCase().replace(/[-_\s]/g, ''));
  const found = new Map<Field, number>();
  for (const field in names) {
    const name = names[field].find((one) => plain.includes(one));
    if (name) found.set(field, plain.indexOf(name));
  }
  return found;
}

/** The names of a column's numbers, from the note that the hub leaves in a Parquet file. */
export function hubClassNames(note: string | undefined, column: string): string[] | undefined {
  try {
    return hubNote.parse(JSON.parse(note ?? '')).info.features[column]?.names;
  } catch {
    return undefined;
  }
}

export async function* readFields<Field extends string>(
  file: DatasetFile,
  names: FieldNames<Field>,
  required: readonly NoInfer<Field>[],
): AsyncGenerator<Fields<Field>> {
  const classes: Fields<Field>['classes'] = {};
  const keysOf = (headings: string[], place: string): [Field, string][] => {
    const found = findFields(headings, names);
    const missing = required.find((field) => !found.has(field));
    if (missing) {
      const columns = headings.join(', ').slice(0, 200);
      file.fail(place, `the ${missing} column is missing. It has: ${columns}. Check "format", or rename a column`);
    }
    return [...found].map(([field, index]) => [field, headings[index]]);
  };
  const pickColumns = (shape: Row, { huggingface }: Record<string, string>): string[] => {
    const keys = keysOf(Object.keys(shape), 'the schema');
    for (const [field, key] of keys) classes[field] = hubClassNames(huggingface, key);
    return keys.map(([, key]) => key);
  };
  let last: { headings: string; keys: [Field, string][] } | undefined;
  for await (const { place, values: row } of file.records({ pickColumns })) {
    const headings = Object.keys(row).join();
    if (last?.headings !== headings) last = { headings, keys: keysOf(Object.keys(row), place) };
    const values: Fields<Field>['values'] = {};
    for (const [field, key] of last.keys) values[field] = row[key] ?? undefined;
    yield { place, values, classes };
  }
}

/** A field that holds text or a number. One with no value is empty. */
export function textOf(value: unknown, field: string, place: string, file: DatasetFile): string {
  if (typeof value === 'object' && value !== null) file.fail(place, `the ${field} is not text or a number`);
  return String(value ?? '');
}

/** A field that holds a value for each word, with class numbers replaced by their names. */
export function listOf<Field extends string>(
  { place, values, classes }: Fields<Field>,
  field: Field,
  file: DatasetFile,
  length?: number,
): string[] {
  const list = values[field];
  if (!Array.isArray(list)) file.fail(place, `the ${field} column is not a list. Check "format"`);
  if (list.length !== (length ?? list.length))
    file.fail(place, `there are ${length} words and ${list.length} ${field}`);
  return list.map((item) => classes[field]?.[Number(item ?? Number.NaN)] ?? textOf(item, field, place, file));
}
