import { suggest } from '../../messages/suggest.js';
import { labelOf } from '../document-columns.js';
import { isRow } from '../records/record.js';
import type { DatasetFile } from './dataset-file.js';

/** Turns the values of a table's label column into class names, and refuses values that are no classes. */

/** pandas writes `1.0` for 1 in a column that has an empty cell. */
const WHOLE_NUMBER = /^(-?\d+)(?:\.0+|,00?)?$/;
const FRACTION = /^[-+]?(?:\d*[.,]\d+(?:e[-+]?\d+)?|\d+e-\d+)$/i;
const BOOLEAN = /^(?:true|false)$/i;
/** How R, pandas, spreadsheets and databases write that a cell has no value. */
const MISSING = new Set(['', 'NA', 'N/A', '#N/A', '<NA>', 'NaN', 'nan', 'null', 'NULL', '\\N']);
/** The hub's number for a label that is withheld. */
const WITHHELD = '-1';
const MOST_CLASSES = 1000;
const LIST_THEM = 'If these are classes, list them all in "labels"';

export function quoted(label: string): string {
  return JSON.stringify(label.slice(0, 60));
}

export class TextLabels {
  readonly #seen = new Set<string>();
  /** By their names in lower case. */
  readonly #declaredNames: ReadonlyMap<string, string>;

  /** `declared` are the classes that the user has listed. */
  constructor(
    private readonly file: DatasetFile,
    private readonly declared?: readonly string[],
  ) {
    this.#declaredNames = new Map(declared?.map((name) => [name.toLowerCase(), name]));
  }

  /** Nothing if the row has no label. `hubNames` are those that a Parquet file gives to its numbers. */
  classOf(value: unknown, place: string, hubNames?: readonly string[]): string | undefined {
    const written = this.#textOf(value, place);
    const number = WHOLE_NUMBER.exec(written)?.[1];
    if (hubNames && number !== undefined) {
      return number === WITHHELD ? undefined : this.#numbered(number, this.declared ?? hubNames, place);
    }
    const label = number ?? (BOOLEAN.test(written) ? written.toLowerCase() : written);
    if (this.declared?.includes(label)) return label;
    if (MISSING.has(label)) return undefined;
    if (!this.declared) return this.#undeclared(label, place);
    // Where the classes are themselves numbers, such as 1 to 5 stars, a stray 0 must not pass for the first of them.
    if (number !== undefined && !this.declared.some((name) => WHOLE_NUMBER.test(name))) {
      return this.#numbered(number, this.declared, place);
    }
    return (
      this.#declaredNames.get(label.toLowerCase()) ??
      this.file.fail(place, `the label ${quoted(label)} is not in "labels". ${suggest(label, this.declared)}`)
    );
  }

  #textOf(value: unknown, place: string): string {
    // doccano and Label Studio export a list even where one class is chosen.
    const values: unknown[] = Array.isArray(value) ? value : [value];
    if (values.length > 1) this.file.fail(place, `it has ${values.length} labels, and a text may have only one`);
    if (isRow(values[0])) {
      this.file.fail(place, 'the label is a nested value. Name its field in "label-column", after a dot');
    }
    return (labelOf(values[0]) ?? '').trim().replace(/\s+/g, ' ').normalize();
  }

  #numbered(number: string, names: readonly string[], place: string): string {
    const range = `the numbers 0 to ${names.length - 1} stand for ${names.join(', ').slice(0, 200)}`;
    const way = 'Number the classes from 0, or leave out "labels" to keep the numbers';
    return names[Number(number)] ?? this.file.fail(place, `the label is ${number}, but ${range}. ${way}`);
  }

  #undeclared(label: string, place: string): string {
    if (FRACTION.test(label)) {
      const way = `Round the scores to a few classes, or check "label-column". ${LIST_THEM}`;
      this.file.fail(place, `the label is ${label}, which is a score and not a class. ${way}`);
    }
    if (this.#seen.add(label).size > MOST_CLASSES) {
      this.file.fail(place, `there are over ${MOST_CLASSES} different labels. Check "label-column". ${LIST_THEM}`);
    }
    return label;
  }
}
