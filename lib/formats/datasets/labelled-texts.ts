import { documentAt, findPath, listColumns, valueAt } from '../document-columns.js';
import type { Row } from '../records.js';
import type { DatasetFile } from './dataset-file.js';
import { hubClassNames } from './fields.js';
import type { ClassNames, Sentence } from './sentence.js';
import { TextLabels } from './text-labels.js';

/** Texts with a class each, from two columns of any table that `read` takes. */

export interface TextOptions extends ClassNames {
  readonly 'text-column'?: string;
  readonly 'label-column'?: string;
}

const USUAL_NAMES = {
  text: ['text', 'content', 'raw_content', 'sentence'],
  label: ['label', 'labels', 'class'],
  id: ['id'],
};
type Role = keyof typeof USUAL_NAMES;
type Paths = Partial<Record<Role, readonly string[]>>;
const REQUIRED = ['text', 'label'] as const;

/** A text to classify, which is not blank. */
export function textSentence(text: string): Sentence {
  return { text, words: text.trim().split(/\s+/) };
}

function pathsIn(row: Row, options: TextOptions): Paths {
  const find = (role: Role, given?: string): string[] | undefined =>
    (given === undefined ? USUAL_NAMES[role] : [given]).map((name) => findPath(row, name)).find(Boolean);
  return { text: find('text', options['text-column']), label: find('label', options['label-column']), id: find('id') };
}

function isHeader(cells: readonly string[], options: TextOptions): boolean {
  const paths = pathsIn(Object.fromEntries(cells.map((cell) => [cell, ''])), options);
  // One of the two is enough, so that the message about the other can list the real columns.
  return REQUIRED.some((role) => paths[role]);
}

/** Tables that were joined end to end have a header at the start of each. */
function repeatsHeader(row: Row, paths: Paths): boolean {
  return REQUIRED.every((role) => String(valueAt(row, paths[role])).trim() === paths[role]?.[0]);
}

export async function* readLabelledTexts(file: DatasetFile, options: TextOptions): AsyncGenerator<Sentence> {
  const checkColumns = (found: Paths, row: Row): void => {
    const role = REQUIRED.find((one) => !found[one]);
    if (role) {
      const way = `Set ${role}-column to one of the columns there: ${listColumns(row)}`;
      file.refuse(`there is no column "${options[`${role}-column`] ?? role}". ${way}`);
    }
    if (String(found.text) === String(found.label)) file.refuse('the texts and the labels are the same column');
  };
  let hubNames: readonly string[] | undefined;
  const pickColumns = (shape: Row, { huggingface }: Record<string, string>): string[] => {
    const paths = pathsIn(shape, options);
    checkColumns(paths, shape);
    hubNames = hubClassNames(huggingface, paths.label?.join('.') ?? '');
    return [...new Set(Object.values(paths).flatMap((path) => path?.[0] ?? []))];
  };
  const format = await file.tableFormat();
  const isJson = format === 'json' || format === 'jsonl';
  const labels = new TextLabels(file, options.labels);
  const found: Paths = {};
  let first: Row | undefined;
  const records = file.records({ pickColumns, isHeader: (cells) => isHeader(cells, options) }, format);
  for await (const { place, values: row } of records) {
    const paths = first && !isJson ? found : pathsIn(row, options);
    for (const role of [...REQUIRED, 'id'] as const) found[role] ??= paths[role];
    // A JSON record may leave out what it has no value for, so only the end of its file shows that a column is missing.
    if (!first && !isJson) checkColumns(found, row);
    first ??= row;
    if (repeatsHeader(row, paths)) {
      file.counts.drop('repeated-header');
      continue;
    }
    const document = documentAt(row, { text: paths.text, id: paths.id });
    if (typeof document === 'string') file.fail(place, `${document}. Check "text-column"`);
    const content = document?.text ?? '';
    const text = typeof content === 'string' ? content : Buffer.from(content).toString();
    if (text.trim() === '') {
      file.counts.drop('no-text');
      continue;
    }
    const label = labels.classOf(valueAt(row, paths.label), place, hubNames);
    if (label === undefined) file.counts.drop('no-label');
    else yield { id: document?.id?.trim(), ...textSentence(text), label, place, classNames: hubNames };
  }
  if (first) checkColumns(found, first);
}
