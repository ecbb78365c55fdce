import { sum } from '../../algorithms/collections.js';
import type { CsvRow } from '../records/csv.js';
import { isRow } from '../records/record.js';
import { type DatasetFile, sampled } from './dataset-file.js';
import { type Fields, findFields, readFields, textOf } from './fields.js';
import { NLI_CLASSES, NO_AGREEMENT, NUMBER, PairLabels } from './pair-labels.js';
import type { ClassNames, Sentence } from './sentence.js';
import { rowOf } from './table.js';

/** Pairs of sentences with a class, as records or as a table, under the column names of XNLI, MNLI and SNLI. */

export interface PairOptions extends ClassNames {
  readonly language?: string;
}

const NAMES = {
  premise: ['premise', 'sentence1', 'text1', 'sentencea'],
  hypothesis: ['hypothesis', 'hypo', 'sentence2', 'text2', 'sentenceb'],
  label: ['goldlabel', 'label', 'labels', 'labeltext', 'labelname'],
  name: ['labeltext', 'labelname', 'labelstr', 'label'],
  language: ['language', 'lang'],
  id: ['id', 'pairid'],
};
type Field = keyof typeof NAMES;
const REQUIRED: Field[] = ['premise', 'hypothesis', 'label'];
const TWO_TABS = /^[^\t\n]*\t[^\t\n]*\t/gm;
/** A quoted cell that runs over a line, as pandas writes it. */
const LONG_CELL = /(?:^|\t)"(?:[^"\t\n]|"")*\n(?:[^"\t]|"")*"[\t\r\n]/m;
const MOST_LISTED_LANGUAGES = 20;

function isHeader(cells: readonly string[]): boolean {
  const found = findFields(cells, NAMES);
  return REQUIRED.every((field) => found.has(field));
}

function widthOf({ cells }: CsvRow): number {
  return cells.findLastIndex((cell) => cell.trim() !== '') + 1;
}

/** With no header there are three columns: the shortest is the label, and the premise comes before the hypothesis. */
function unnamedColumns(sample: readonly CsvRow[], file: DatasetFile, classes: readonly string[]): Map<Field, number> {
  const rows = sample.filter((row) => widthOf(row) === REQUIRED.length);
  const columns = REQUIRED.map((_, column) => rows.map(({ cells }) => cells[column].trim().toLowerCase()));
  const sizes = columns.map((cells) => sum(cells, ({ length }) => length));
  const named = columns.findIndex((cells) => cells.some((cell) => classes.includes(cell)));
  const label = named >= 0 ? named : sizes.lastIndexOf(Math.min(...sizes));
  const [first, ...rest] = columns[label];
  const isLabel = NUMBER.test(first) || NO_AGREEMENT.test(first) || [...classes, ...rest].includes(first);
  if (rows.length < sample.length / 2 || !isLabel) {
    file.fail(sample[0].line, `expected a header that names the columns ${REQUIRED.join(', ')}`);
  }
  const [premise, hypothesis] = [0, 1, 2].filter((column) => column !== label);
  return new Map(Object.entries({ premise, hypothesis, label }) as [Field, number][]);
}

/** XNLI and MNLI put tabs between cells and leave quotation marks bare, even at the start of one. A line is a row. */
async function* tabbedRows(file: DatasetFile): AsyncGenerator<CsvRow> {
  for await (const line of file.lines()) if (line.text.trim() !== '') yield rowOf(line, '\t');
}

async function* tableFields(file: DatasetFile, labels: readonly string[]): AsyncGenerator<Fields<Field>> {
  const head = await file.head();
  const isTabbed =
    (head.match(TWO_TABS)?.length ?? 0) > (head.match(/^.*\S/gm)?.length ?? 0) / 3 && !LONG_CELL.test(head);
  const { sample, all } = await sampled(isTabbed ? tabbedRows(file) : file.rows(isHeader));
  if (sample.length === 0) return;
  const header = sample.find(({ cells }) => isHeader(cells));
  const above = sample.find((row) => header && row.line < header.line && widthOf(row) >= widthOf(header));
  if (header && above)
    file.fail(header.line, `this header is below the pair on line ${above.line}. Move it to the top`);
  const classes = labels.map((label) => label.toLowerCase());
  const columns = header ? findFields(header.cells, NAMES) : unnamedColumns(sample, file, classes);
  const width = header?.cells.length ?? REQUIRED.length;
  for await (const row of all) {
    const { line, cells } = row;
    if (header && line <= header.line) continue;
    if (row.isRunOn) file.fail(line, 'a quoted cell is never closed');
    if (widthOf(row) > width || cells.length < REQUIRED.length - 1) {
      file.fail(line, `expected ${width} columns, with ${REQUIRED.join(', ')}, found ${widthOf(row)}`);
    }
    const values: Fields<Field>['values'] = {};
    for (const [field, column] of columns) values[field] = cells[column];
    if (/label/i.test(String(values.label)) && isHeader(cells)) {
      file.fail(line, 'this is a second header. Remove it, or list the files apart');
    }
    yield { place: `line ${line}`, values, classes: {} };
  }
}

/** The hub's XNLI holds every language in one row: as an object by language, or as two lists. */
function translations(value: unknown): Record<string, unknown> | undefined {
  if (!isRow(value)) return undefined;
  const { language, translation } = value;
  if (!Array.isArray(language) || !Array.isArray(translation)) return value;
  return Object.fromEntries(language.map((name, index) => [name, translation[index]]));
}

export async function* readPairs(file: DatasetFile, options: PairOptions): AsyncGenerator<Sentence> {
  const wanted = options.language?.toLowerCase();
  const languages = new Set<string>();
  const refuseLanguages = (names: Iterable<string>): never => {
    const held = `it holds the languages ${[...names].sort().join(', ')}`;
    return file.refuse(`${held}${wanted ? `, and not ${wanted}` : ''}. Choose one with "language"`);
  };
  const rows = (await file.hasRecords())
    ? readFields(file, NAMES, REQUIRED)
    : tableFields(file, options.labels ?? NLI_CLASSES);
  let labels: PairLabels | undefined;
  for await (const { place, values, classes } of rows) {
    const cell = (field: Field): string => {
      const all = field === 'premise' || field === 'hypothesis' ? translations(values[field]) : undefined;
      const value = all ? (all[wanted ?? ''] ?? refuseLanguages(Object.keys(all))) : values[field];
      const text = textOf(value, field, place, file).trim();
      return text === '' && REQUIRED.includes(field) ? file.fail(place, `the ${field} is missing`) : text;
    };
    const language = cell('language').toLowerCase();
    if (language && languages.size < MOST_LISTED_LANGUAGES) languages.add(language);
    labels ??= new PairLabels(file, options.labels ?? classes.label);
    if (wanted && language && language !== wanted) file.counts.drop('language');
    else if (NO_AGREEMENT.test(cell('label')) && !options.labels?.includes(cell('label'))) {
      file.counts.drop('no-gold-label');
    } else if (wanted || languages.size <= 1) {
      yield {
        id: cell('id') || undefined,
        words: cell('premise').split(/\s+/),
        hypothesis: cell('hypothesis').split(/\s+/),
        label: labels.classOf(cell('label'), cell('name'), place),
      };
    }
  }
  if (!wanted && languages.size > 1) refuseLanguages(languages);
}
