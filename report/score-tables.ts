import type { PipelineStatus, StageStatus } from '../api/status.js';
import { groupBy } from '../lib/algorithms/collections.js';
import { CAMEMBERT, PUBLISHED_SCORES, TABLE_3_COLUMNS } from '../lib/metrics/published.js';
import { holm, RISK, type Verdict } from '../lib/metrics/verdicts.js';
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
  readonly difference_low: number | null;
  readonly difference_high: number | null;
  readonly p_value: number | null;
  /** A run of an earlier release has none of these. */
  readonly models?: number;
  readonly verdict?: Verdict | null;
  readonly reason?: string | null;
}

const TITLES = new Map([
  ['table3', 'Table 3. The kind and amount of text'],
  ['table4', 'Table 4. Masks, size, data and steps'],
  ['claims', "The paper's claims"],
  ['curve', 'Scores by step'],
  ['luck', 'What pre-training seeds alone do'],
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
  'Loss',
];
const INTERVALS = 'the mean of the runs, with a 95% interval over sentences, and over seeds where there are several.';
export const BASELINE = 'The baseline gives each word, text or pair its commonest label in the train split.';
const DIFFERENCES = 'In bold, the verdict is better or worse, corrected for the number of comparisons in this table.';
const NO_INTERVAL = ' A difference with no interval had too little to judge by, such as one model a side.';
const NOT_AMONG_MANY = 'It would be clear alone, but not among all the comparisons of this table.';
const LOSS_DECIMALS = 3;

export function headingOf(column: string): string {
  const spelt = (word: string): string => SPELLINGS.find((known) => known.toLowerCase() === word) ?? word;
  return column.split('-').map(spelt).join(' ');
}

/** Each stage has corrected its verdicts for its own rows. A table of many stages must correct them for all of its. */
export function correctedForTable(scores: readonly ScoreRow[]): ScoreRow[] {
  const adjusted = holm(scores.map(({ p_value }) => p_value ?? undefined));
  return scores.map((score, at) =>
    isClear(score) && (adjusted[at] as number) >= RISK
      ? { ...score, verdict: 'unclear', reason: NOT_AMONG_MANY }
      : score,
  );
}

export function isClear({ verdict }: Pick<ScoreRow, 'verdict'>): boolean {
  return verdict === 'better' || verdict === 'worse';
}

/** Gives each of these rows as the table shows it. */
function inTable(scores: readonly ScoreRow[]): (score: ScoreRow) => ScoreRow {
  const corrected = correctedForTable(scores);
  return (score) => corrected[scores.indexOf(score)];
}

export function decimalsOf({ metric }: Pick<ScoreRow, 'metric'>): number | undefined {
  return metric === 'loss' ? LOSS_DECIMALS : undefined;
}

/** `ofLabels` is the unit of every metric but the loss. */
function unitOf(scores: readonly ScoreRow[], ofLabels: string): string {
  const units = new Set(scores.map(({ metric }) => (metric === 'loss' ? 'nats' : ofLabels)));
  return units.size > 1 ? `${ofLabels}, or nats for a loss` : ([...units][0] ?? ofLabels);
}

function differencesNote(scores: readonly ScoreRow[]): string {
  const lacksInterval = scores.some(({ difference, p_value }) => difference !== null && p_value === null);
  return `are in ${unitOf(scores, 'points')}, with a 95% interval. ${DIFFERENCES}${lacksInterval ? NO_INTERVAL : ''}`;
}

function scoreCell(score: ScoreRow): Cell {
  const decimals = decimalsOf(score);
  const shown = decimal(score.value, decimals);
  return shown && { ...shown, interval: [score.low, score.high], decimals };
}

export function differenceCell(
  score: Pick<ScoreRow, 'metric' | 'verdict' | 'difference' | 'difference_low' | 'difference_high'>,
): Cell {
  const { difference, difference_low: low, difference_high: high } = score;
  const decimals = decimalsOf(score);
  const change = signed(difference, decimals);
  if (!change || low === null || high === null) return change;
  return { ...change, interval: [low, high], decimals, isClear: isClear(score) };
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
  const scores = cells.flatMap((cell) => scoreOf(cell) ?? []);
  const corrected = inTable(scores);
  const shown = (cell?: GridCell): Cell => {
    const score = scoreOf(cell);
    if (cell && !cell.stage.result) return PENDING;
    return score && (compares ? differenceCell(corrected(score)) : scoreCell(score));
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
      ? `Differences on the ${split} split ${differencesNote(scores)}`
      : `Scores on the ${split} split, in ${unitOf(scores, 'percent')}: ${INTERVALS}${hasBaseline ? ` ${BASELINE}` : ''}`,
    unit: unitOf(scores, compares ? 'points' : 'percent'),
    heading: '',
    columns: columns.map(headingOf),
    rows,
    isFolded: split !== 'dev' && cells.some((cell) => cell.scores.some((score) => score.split === 'dev')),
  };
}

function list(stages: readonly StageStatus[], status: PipelineStatus): Table {
  const scores = stages.map((stage) => status.rows<ScoreRow>(stage));
  const all = scores.flat();
  const corrected = inTable(all);
  const compares = all.some(({ difference }) => difference !== null);
  const ofComparisons = compares ? ['Difference', 'p', 'Models', 'Verdict'] : [];
  const columns = ['Split', 'Metric', 'Score', 'Baseline', 'Runs', ...ofComparisons];
  const cellsOf = (score: ScoreRow): Cell[] => [
    score.split,
    headingOf(score.metric),
    scoreCell(score),
    decimal(score.baseline),
    count(score.runs),
    differenceCell(score),
    figure(score.p_value, (p) => p.toFixed(3)),
    count(score.models),
    score.verdict ?? undefined,
  ];
  const ours = stages.flatMap(({ name: label, result }, at): Row[] =>
    result
      ? scores[at].map((score) => ({ label, cells: cellsOf(corrected(score)) }))
      : [{ label, cells: ['', '', PENDING] }],
  );
  const published = [...new Set(all.map(({ metric }) => metric))]
    .filter((metric) => Object.hasOwn(CAMEMBERT, metric) && isFrench(stages.map(({ node }) => node)))
    .map((metric) => ({
      label: 'CamemBERT, on its own datasets',
      isPublished: true,
      cells: ['dev', headingOf(metric), decimal(CAMEMBERT[metric])],
    }));
  return {
    name: 'scores',
    title: 'Scores',
    note: `Scores are in ${unitOf(all, 'percent')}: ${INTERVALS}${compares ? ` Differences ${differencesNote(all)}` : ''} ${BASELINE}`,
    unit: unitOf(all, 'percent'),
    heading: 'Stage',
    columns,
    rows: [...ours, ...published].map((row) => ({ ...row, cells: columns.map((_, at) => row.cells[at]) })),
  };
}

/** The reason for each verdict of the list that is `unclear`. */
function doubts(stages: readonly StageStatus[], status: PipelineStatus): Table {
  const rows = stages.flatMap((stage) => status.rows<ScoreRow>(stage).map((score) => ({ label: stage.name, score })));
  const corrected = correctedForTable(rows.map(({ score }) => score));
  return {
    name: 'unclear',
    title: 'Why some verdicts are unclear',
    note: 'A design can find a difference if it would call it clear four times in five.',
    heading: 'Stage',
    columns: ['Split', 'Metric', 'Reason'],
    rows: corrected.flatMap(({ split, metric, verdict, reason }, at) =>
      verdict === 'unclear' ? { label: rows[at].label, cells: [split, headingOf(metric), reason ?? undefined] } : [],
    ),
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
    const found = cells.flatMap(({ scores }) => scores.map(({ split }) => split));
    // A loss has no dev split.
    const splits = new Set(found.length > 0 && !found.includes('dev') ? found : ['dev', ...found]);
    return [...splits].map((split) => grid(name, cells, split));
  });
  const others = stages.filter((stage) => !isCell(stage));
  return [...grids, list(others, status), doubts(others, status)];
}
