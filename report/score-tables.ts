import type { PipelineStatus, StageStatus } from '../api/status.js';
import { groupBy } from '../lib/algorithms/collections.js';
import { CAMEMBERT, PUBLISHED_SCORES, TABLE_3_COLUMNS } from '../lib/metrics/published.js';
import { isFrench, mayBeFrench } from './languages.js';
import { type Cell, count, decimal, figure, PENDING, type Row, signed, type Table, withPublished } from './table.js';

/** A `score` stage with a `metric` and a name such as `table/row/column` is a cell of a grid. Others are listed. */

export interface ScoreRow {
  readonly split: string;
  readonly metric: string;
  readonly value: number;
  readonly runs: number;
  readonly low: number;
  readonly high: number;
  readonly baseline: number | null;
  readonly difference: number | null;
  readonly difference_low: number;
  readonly difference_high: number;
  readonly p_value: number | null;
}

const TITLES = new Map([
  ['table3', 'Table 3. The kind and amount of text'],
  ['table4', 'Table 4. Masks, size, data and steps'],
  ['claims', "The paper's claims"],
  ['curve', 'Scores by step'],
  ['luck', 'The second pre-training seed against the first'],
]);
const SPELLINGS = [
  'GSD',
  'Sequoia',
  'Spoken',
  'ParTUT',
  'Average',
  'NER',
  'NLI',
  'UPOS',
  'UAS',
  'LAS',
  'F1',
  'Macro',
  'Accuracy',
];
const INTERVALS = 'in percent: the mean of the runs, with a 95% bootstrap interval over sentences.';
export const BASELINE = 'The baseline gives each word, text or pair its commonest label in the train split.';
const DIFFERENCES = 'are paired, in points. In bold, the 95% interval leaves out 0.';

export function headingOf(column: string): string {
  const spelt = (word: string): string => SPELLINGS.find((known) => known.toLowerCase() === word) ?? word;
  return column.split('-').map(spelt).join(' ');
}

function scoreCell({ value, low, high }: ScoreRow): Cell {
  const score = decimal(value);
  return score && { ...score, interval: [low, high] };
}

function differenceCell({ difference, difference_low: low, difference_high: high }: ScoreRow): Cell {
  const change = signed(difference);
  return change && { ...change, interval: [low, high], isClear: low > 0 || high < 0 };
}

interface GridCell {
  readonly row: string;
  readonly column: string;
  readonly stage: StageStatus;
  readonly scores: readonly ScoreRow[];
}

function grid(name: string, cells: readonly GridCell[], split: string): Table {
  const rank = (column: string): number => TABLE_3_COLUMNS.indexOf(column);
  const columns = [...new Set(cells.map(({ column }) => column))];
  if (columns.every((column) => rank(column) >= 0)) columns.sort((first, second) => rank(first) - rank(second));
  const compares = cells.every(({ stage }) => (stage.node.params as { against?: unknown }).against);
  const scoreOf = (cell?: GridCell): ScoreRow | undefined => cell?.scores.find((score) => score.split === split);
  const shown = (cell?: GridCell): Cell => {
    const score = scoreOf(cell);
    if (cell && !cell.stage.result) return PENDING;
    return score && (compares ? differenceCell(score) : scoreCell(score));
  };
  const ours = [...groupBy(cells, ({ row }) => row)].map(([label, inRow]) => ({
    label,
    cells: columns.map((column) => shown(inRow.find((cell) => cell.column === column))),
  }));
  const published = (PUBLISHED_SCORES.get(name) ?? []).filter(
    ({ beside }) =>
      split === 'dev' && mayBeFrench(cells.filter(({ row }) => row === beside).map(({ stage }) => stage.node)),
  );
  const rows = withPublished(ours, published, Object.is, (values) =>
    columns.map((column) => (compares ? signed : decimal)(values[column])),
  );
  const baselines = columns.map((column) =>
    decimal(scoreOf(cells.find((cell) => cell.column === column && scoreOf(cell)))?.baseline),
  );
  const hasBaseline = !compares && baselines.some(Boolean);
  if (hasBaseline) rows.push({ label: 'trivial baseline', cells: baselines });
  const title = TITLES.get(name) ?? name;
  return {
    name: split === 'dev' ? name : `${name}-${split}`,
    title: split === 'dev' ? title : `${title}, on the ${split} split`,
    note: compares
      ? `Differences on the ${split} split ${DIFFERENCES}`
      : `Scores on the ${split} split, ${INTERVALS}${hasBaseline ? ` ${BASELINE}` : ''}`,
    unit: compares ? 'points' : 'percent',
    heading: '',
    columns: columns.map(headingOf),
    rows,
    isFolded: split !== 'dev',
  };
}

function list(stages: readonly StageStatus[], status: PipelineStatus): Table {
  const scores = stages.map((stage) => status.rows<ScoreRow>(stage));
  const compares = scores.flat().some(({ difference }) => difference !== null);
  const columns = ['Split', 'Metric', 'Score', 'Baseline', 'Runs', ...(compares ? ['Difference', 'p'] : [])];
  const cellsOf = (score: ScoreRow): Cell[] => [
    score.split,
    headingOf(score.metric),
    scoreCell(score),
    decimal(score.baseline),
    count(score.runs),
    differenceCell(score),
    figure(score.p_value, (p) => p.toFixed(3)),
  ];
  const ours = stages.flatMap(({ name: label, result }, at): Row[] =>
    result ? scores[at].map((score) => ({ label, cells: cellsOf(score) })) : [{ label, cells: ['', '', PENDING] }],
  );
  const published = [...new Set(scores.flat().map(({ metric }) => metric))]
    .filter((metric) => Object.hasOwn(CAMEMBERT, metric) && isFrench(stages.map(({ node }) => node)))
    .map((metric) => ({
      label: 'CamemBERT, on its own datasets',
      isPublished: true,
      cells: ['dev', headingOf(metric), decimal(CAMEMBERT[metric])],
    }));
  return {
    name: 'scores',
    title: 'Scores',
    note: `Scores are ${INTERVALS}${compares ? ` Differences ${DIFFERENCES}` : ''} ${BASELINE}`,
    unit: 'percent',
    heading: 'Stage',
    columns,
    rows: [...ours, ...published].map((row) => ({ ...row, cells: columns.map((_, at) => row.cells[at]) })),
  };
}

export function scoreTables(status: PipelineStatus): Table[] {
  const stages = status.stages.filter(({ node }) => node.kind === 'scores');
  const isCell = ({ name, node }: StageStatus): boolean =>
    name.split('/').length > 2 && (node.params as { metric?: string }).metric !== undefined;
  const grids = [...groupBy(stages.filter(isCell), ({ name }) => name.split('/')[0])].flatMap(([name, members]) => {
    const cells = members.map((stage) => {
      const steps = stage.name.split('/');
      const [row, column] = [steps.slice(1, -1).join('/'), steps[steps.length - 1]];
      return { row, column, stage, scores: status.rows<ScoreRow>(stage) };
    });
    const splits = new Set(['dev', ...cells.flatMap(({ scores }) => scores.map(({ split }) => split))]);
    return [...splits].map((split) => grid(name, cells, split));
  });
  const others = stages.filter((stage) => !isCell(stage));
  return [...grids, list(others, status)];
}
