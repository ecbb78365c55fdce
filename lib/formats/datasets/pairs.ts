import type { DatasetFile } from './dataset-file.js';
import type { Sentence } from './sentence.js';
import { readTable, type Table } from './table.js';

/** Pairs of sentences with a class, as JSON Lines or as a table, under the column names of XNLI, MNLI and SNLI. */

export interface PairOptions {
  /** The name of each numbered class. */
  readonly labels: readonly string[];
  readonly language?: string;
}

const NAMES = {
  premise: ['premise', 'sentence1'],
  hypothesis: ['hypothesis', 'hypo', 'sentence2'],
  label: ['goldlabel', 'label'],
  language: ['language', 'lang'],
  id: ['id', 'pairid'],
};
type Field = keyof typeof NAMES;
const REQUIRED: Field[] = ['premise', 'hypothesis', 'label'];
type Columns = Record<Field, number>;
type Entry = { line: number; cells: readonly unknown[]; columns: Columns };

/** How SNLI marks a pair on which its annotators disagreed. */
const NO_AGREEMENT = ['-', '-1'];
const NUMBER = /^\d+(?:\.0+)?$/;

function namedColumns(headings: readonly string[]): Columns {
  const plain = headings.map((heading) => heading.toLowerCase().replace(/[-_\s]/g, ''));
  const find = (names: string[]): number => names.map((name) => plain.indexOf(name)).find((at) => at >= 0) ?? -1;
  return Object.fromEntries(Object.entries(NAMES).map(([field, names]) => [field, find(names)])) as Columns;
}

/** With no header there are three columns: the shortest is the label, and the premise comes before the hypothesis. */
function unnamedColumns({ sample, width }: Table, file: DatasetFile, labels: readonly string[]): Columns {
  const rows = sample.filter(({ cells }) => cells.length === width);
  const sizes = REQUIRED.map((_, column) => rows.reduce((sum, { cells }) => sum + cells[column].length, 0));
  const named = sizes.findIndex((_, column) => rows.some(({ cells }) => labels.includes(cells[column].toLowerCase())));
  const label = named >= 0 ? named : sizes.lastIndexOf(Math.min(...sizes));
  const [first, ...rest] = rows.map(({ cells }) => cells[label].toLowerCase());
  const isLabel = first === undefined || NUMBER.test(first) || [...labels, ...NO_AGREEMENT, ...rest].includes(first);
  if (width > REQUIRED.length || !isLabel) {
    file.fail(rows[0].line, `expected a header that names the columns ${REQUIRED.join(', ')}`);
  }
  const [premise, hypothesis] = [0, 1, 2].filter((column) => column !== label);
  return { premise, hypothesis, label, language: -1, id: -1 };
}

async function* tableEntries(file: DatasetFile, labels: readonly string[]): AsyncGenerator<Entry> {
  const table = await readTable(file, {
    separators: ['\t', ';', ',', '|'],
    leastWidth: REQUIRED.length,
    hasLongCells: true,
  });
  const header = table.sample.find(({ cells }) => REQUIRED.every((field) => namedColumns(cells)[field] >= 0));
  const columns = header ? namedColumns(header.cells) : unnamedColumns(table, file, labels);
  const width = header?.cells.length ?? REQUIRED.length;
  for await (const { line, cells } of table.rows) {
    if (cells.length === 0 || (header && line <= header.line)) continue;
    if (cells.length > width || cells.length < REQUIRED.length) {
      file.fail(line, `expected ${width} columns, with ${REQUIRED.join(', ')}, found ${cells.length}`);
    }
    yield { line, cells, columns };
  }
}

async function* jsonEntries(file: DatasetFile): AsyncGenerator<Entry> {
  for await (const { line, object } of file.objects()) {
    yield { line, cells: Object.values(object), columns: namedColumns(Object.keys(object)) };
  }
}

export async function* readPairs(file: DatasetFile, options: PairOptions): AsyncGenerator<Sentence> {
  const labels = options.labels.map((label) => label.toLowerCase());
  const isJson = /^\s*(\{\s*"|\[\s*(\{|$))/.test((await file.firstLines()).find(({ text }) => text.trim())?.text ?? '');
  for await (const { line, cells, columns } of isJson ? jsonEntries(file) : tableEntries(file, labels)) {
    const cell = (field: Field): string => {
      const value = cells[columns[field]] ?? '';
      if (typeof value === 'object') file.fail(line, `the ${field} is not text or a number`);
      const text = String(value).trim();
      return text === '' && REQUIRED.includes(field) ? file.fail(line, `the ${field} is missing`) : text;
    };
    // XNLI's training files write "contradictory" where its other files write "contradiction".
    const label = cell('label').toLowerCase().replace('contradictory', 'contradiction');
    const language = cell('language').toLowerCase();
    if (options.language && language && language !== options.language.toLowerCase()) file.counts.drop('language');
    else if (NO_AGREEMENT.includes(label)) file.counts.drop('no-gold-label');
    else {
      yield {
        id: cell('id') || undefined,
        words: cell('premise').split(/\s+/),
        hypothesis: cell('hypothesis').split(/\s+/),
        label: (NUMBER.test(label) && labels[Number(label)]) || label,
      };
    }
  }
}
