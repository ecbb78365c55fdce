import type { PipelineStatus, StageOutline, StageStatus } from '../api/status.js';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes, formatCount } from '../lib/messages/units.js';
import { type PublishedRow, TABLE_1, TABLE_2 } from '../lib/metrics/published.js';
import type { Kind } from '../schemas/kinds.js';
import { inputNames } from './funnel.js';
import { mayBeFrench } from './languages.js';
import { publicMessage } from './privacy.js';
import { type Cell, count, figure, PENDING, type Row, rounded, type Table, withPublished } from './table.js';

/** The tables of the `stats` stages: the paper's Tables 1 and 2, and the spread of each column that was asked for. */

const MOST_GROUPS = 50;
const SPREAD = { mean: 'Mean', min: 'Least', p5: '5%', p25: '25%', p50: '50%', p75: '75%', p95: '95%', max: 'Most' };

type Values = PublishedRow['values'];

/** The nearest stages above that give documents or sentences. */
function subjectsOf(node: StageOutline): string[] {
  const names = inputNames(node);
  return node.from.flatMap((input, at) => (input.kind === 'tokens' ? subjectsOf(input) : names[at]));
}

/** A stage that is named after its table, or after its kind, says nothing of its row. The row then has its input's name. */
function labelOf({ name, node }: StageStatus): string {
  const isBare = /^table[12]$/.test(name) || name === node.stage.name;
  return isBare ? subjectsOf(node).join(' + ') || name : name.replace(/^table[12]\//, '');
}

function rowsOfKind(
  status: PipelineStatus,
  kind: Kind,
  published: readonly PublishedRow[],
  cellsOf: (values: Values) => Cell[],
): Row[] {
  const stages = status.stages.filter(({ node }) => node.kind === kind);
  const ours = stages.map((stage) => {
    const rows = status.rows<Values>(stage);
    // A dataset has a row for each split.
    const totals = ['tokens', 'sentences', 'words'].map((name) => [name, sum(rows, (row) => row[name] ?? 0)]);
    const cells = cellsOf({ ...rows[0], ...Object.fromEntries(totals) });
    return { label: labelOf(stage), cells: stage.result ? cells : cells.map(() => PENDING) };
  });
  const goesWith = (label: string, beside: string): boolean => label.split('/').includes(beside);
  const applies = ({ beside }: PublishedRow): boolean =>
    stages.some((stage) => goesWith(labelOf(stage), beside) && mayBeFrench([stage.node]));
  return withPublished(ours, published.filter(applies), goesWith, cellsOf);
}

function columnTable(stage: StageStatus, status: PipelineStatus): Table {
  const { name, node, result } = stage;
  const { column = 'text', by } = node.params as { column?: string; by?: string };
  const groups = status.rows<Values & { group: string | null }>(stage);
  const source = inputNames(node).join(' + ');
  const rows = groups.slice(0, MOST_GROUPS).map((row) => ({
    label: by ? publicMessage(row.group ?? 'null', node.origin.folder) : source,
    cells: [
      count(row.documents),
      figure(row.bytes, formatBytes),
      count(row.nulls),
      ...Object.keys(SPREAD).map((field) => figure(row[field], rounded)),
    ],
  }));
  const rest =
    groups.length > MOST_GROUPS && ` These are the ${MOST_GROUPS} largest of ${formatCount(groups.length)} groups.`;
  return {
    name: `column-${name}`,
    title: `The column ${column} of ${source}${by ? `, by ${by}` : ''}`,
    note: `Its mean and percentiles leave out nulls. A text is measured in bytes, and a list by its length.${rest || ''}`,
    heading: by ?? 'Corpus',
    columns: ['Documents', 'Text', 'Nulls', ...Object.values(SPREAD)],
    units: [undefined, 'bytes'],
    rows: result ? rows : [{ label: source, cells: new Array(3 + Object.keys(SPREAD).length).fill(PENDING) }],
  };
}

export function dataTables(status: PipelineStatus): Table[] {
  const corpora = rowsOfKind(status, 'corpus-statistics', TABLE_1, ({ bytes, tokens, documents, p5, p50, p95 }) => [
    figure(bytes, formatBytes),
    ...[tokens, documents, p5, p50, p95].map(count),
  ]);
  const caveat = corpora.some(({ isPublished }) => isPublished) ? " The paper's counts are rounded." : '';
  return [
    {
      name: 'table1',
      title: 'Table 1. The corpora',
      note: `The last three columns are percentiles of tokens per document.${caveat}`,
      heading: 'Corpus',
      columns: ['Text', 'Tokens', 'Documents', '5%', '50%', '95%'],
      units: ['bytes', undefined, undefined, ...new Array(3).fill('tokens per document')],
      rows: corpora,
    },
    {
      name: 'table2',
      title: 'Table 2. The datasets',
      note: 'All splits together. A multiword token counts once in tokens, and by its parts in words.',
      heading: 'Dataset',
      columns: ['Tokens', 'Sentences', 'Words'],
      rows: rowsOfKind(status, 'dataset-statistics', TABLE_2, ({ tokens, sentences, words }) =>
        [tokens, sentences, words].map(count),
      ),
    },
    ...status.stages.filter(({ node }) => node.kind === 'column-statistics').map((stage) => columnTable(stage, status)),
  ];
}
