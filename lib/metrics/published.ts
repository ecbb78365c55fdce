/**
 * The figures of Martin et al. (2020), "Les modèles de langue contextuels CamemBERT pour le français", as printed.
 * Rows and columns have the names of the cells in pipelines/paper.yaml. None of this was measured by affinage.
 */

export interface PublishedRow {
  /** The row of ours that it goes with. */
  readonly beside: string;
  readonly label: string;
  readonly values: Readonly<Record<string, number | undefined>>;
}

function rowOf(columns: readonly string[]): (beside: string, label: string, values: number[]) => PublishedRow {
  return (beside, label, values) => ({
    beside,
    label,
    values: Object.fromEntries(columns.map((column, at) => [column, values[at]])),
  });
}

const corpus = rowOf(['bytes', 'tokens', 'documents', 'p5', 'p50', 'p95']);

export const TABLE_1: readonly PublishedRow[] = [
  corpus('wikipedia', 'Wikipedia', [4e9, 990e6, 1.4e6, 102, 363, 2530]),
  corpus('ccnet', 'CCNet', [135e9, 31.9e9, 33.1e6, 128, 414, 2869]),
  corpus('oscar', 'OSCAR', [138e9, 32.7e9, 59.4e6, 28, 201, 1946]),
];

const dataset = rowOf(['tokens', 'sentences']);

export const TABLE_2: readonly PublishedRow[] = [
  dataset('gsd', 'GSD', [389_363, 16_342]),
  dataset('sequoia', 'Sequoia', [68_615, 3099]),
  dataset('spoken', 'Spoken', [34_972, 2786]),
  dataset('partut', 'ParTUT', [27_658, 1020]),
  dataset('ner', 'FTB', [350_930, 27_658]),
];

export const TABLE_3_COLUMNS: readonly string[] = [
  ...['gsd', 'sequoia', 'spoken', 'partut', 'average'].flatMap((data) => [`${data}-upos`, `${data}-las`]),
  'ner-f1',
  'nli-accuracy',
];

const cells = rowOf(TABLE_3_COLUMNS);

// biome-ignore format: a row of the table on each line
const TABLE_3 = [
  cells('tuned/wikipedia', 'Wikipedia, 4 GB', [98.28, 93.04, 98.74, 92.71, 96.61, 79.61, 96.2, 89.67, 97.45, 88.75, 89.86, 78.32]),
  cells('tuned/ccnet-sample', 'CCNet, 4 GB', [98.34, 93.43, 98.95, 93.67, 96.92, 82.09, 96.5, 90.98, 97.67, 90.04, 90.46, 82.06]),
  cells('tuned/oscar-sample', 'OSCAR, 4 GB', [98.35, 93.55, 98.97, 93.7, 96.94, 81.97, 96.58, 90.28, 97.71, 89.87, 90.65, 81.88]),
  cells('tuned/oscar', 'OSCAR, 138 GB', [98.39, 93.8, 98.99, 94, 97.17, 81.18, 96.63, 90.56, 97.79, 89.88, 91.55, 81.55]),
  cells('frozen/wikipedia', 'Wikipedia, 4 GB', [98.09, 92.31, 98.74, 93.55, 96.24, 78.91, 95.78, 89.79, 97.21, 88.64, 91.23]),
  cells('frozen/ccnet-sample', 'CCNet, 4 GB', [98.22, 92.93, 99.12, 94.65, 97.17, 82.61, 96.74, 89.95, 97.81, 90.04, 92.3]),
  cells('frozen/oscar-sample', 'OSCAR, 4 GB', [98.21, 92.77, 99.12, 94.92, 97.2, 82.47, 96.74, 90.05, 97.82, 90.05, 91.9]),
  cells('frozen/oscar', 'OSCAR, 138 GB', [98.18, 92.77, 99.14, 94.24, 97.26, 82.44, 96.52, 89.89, 97.77, 89.84, 91.83]),
];

const design = rowOf(['upos', 'las', 'f1', 'accuracy']);

/** The paper gives the BASE model on CCNet three sets of scores, in the pairs that it is part of. */
const TABLE_4 = {
  word: design('ccnet', 'CCNet, in the pair on masks', [97.79, 89.88, 91.44, 81.55]),
  base: design('ccnet', 'CCNet, in the pairs on size and data', [97.67, 89.46, 90.13, 82.22]),
  short: design('ccnet', 'CCNet, in the pair on steps', [98.04, 89.85, 90.13, 82.2]),
  subword: design('ccnet-subword', 'CCNet, subword masks', [97.78, 89.8, 91.55, 81.04]),
  large: design('ccnet-large', 'CCNet, LARGE', [97.74, 89.82, 92.47, 85.73]),
  oscar: design('oscar', 'OSCAR', [97.79, 89.88, 91.44, 81.55]),
  long: design('ccnet-long', 'CCNet, 500,000 steps', [97.95, 90.12, 91.3, 83.04]),
};

/** A row of Table 3, in the columns of Table 4. */
function averagesOf(row: string): PublishedRow {
  const found = TABLE_3.find(({ beside }) => beside === row) as PublishedRow;
  const { 'average-upos': upos, 'average-las': las, 'ner-f1': f1, 'nli-accuracy': accuracy } = found.values;
  return { ...found, values: { upos, las, f1, accuracy, 'spoken-las': found.values['spoken-las'] } };
}

function difference(beside: string, { values }: PublishedRow, other: PublishedRow): PublishedRow {
  const less = (column: string, value?: number): number | undefined =>
    value && Number((value - (other.values[column] as number)).toFixed(2));
  const differences = Object.entries(values).map(([column, value]) => [column, less(column, value)]);
  return { beside, label: 'difference of its rows', values: Object.fromEntries(differences) };
}

const CLAIMS = [
  ...['tuned', 'frozen'].flatMap((way) => [
    difference(`${way}/ccnet-vs-wikipedia`, averagesOf(`${way}/ccnet-sample`), averagesOf(`${way}/wikipedia`)),
    difference(`${way}/oscar-vs-wikipedia`, averagesOf(`${way}/oscar-sample`), averagesOf(`${way}/wikipedia`)),
    difference(`${way}/all-vs-sample`, averagesOf(`${way}/oscar`), averagesOf(`${way}/oscar-sample`)),
  ]),
  difference('tuned/word-vs-subword', TABLE_4.word, TABLE_4.subword),
  difference('tuned/large-vs-base', TABLE_4.large, TABLE_4.base),
  difference('tuned/ccnet-vs-oscar', TABLE_4.base, TABLE_4.oscar),
  difference('tuned/long-vs-short', TABLE_4.long, TABLE_4.short),
];

/** Dev scores, by the name of the table. */
export const PUBLISHED_SCORES: ReadonlyMap<string, readonly PublishedRow[]> = new Map([
  ['table3', TABLE_3],
  ['table4', Object.values(TABLE_4)],
  ['claims', CLAIMS],
]);

/** CamemBERT itself, fine-tuned, by metric. */
export const CAMEMBERT: PublishedRow['values'] = averagesOf('tuned/oscar').values;
