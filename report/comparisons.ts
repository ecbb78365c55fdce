import * as Plot from '@observablehq/plot';
import type { PipelineStatus } from '../api/status.js';
import { groupBy } from '../lib/algorithms/collections.js';
import type { CorpusRow } from '../lib/metrics/corpus-table.js';
import type { Drawing } from './curves.js';
import { draw, plainText } from './plot.js';
import { decimalsOf, differenceCell, headingOf } from './score-tables.js';
import { type Cell, count, decimal, type Table } from './table.js';

/** The table, the chart and the sentences of a `comparison` stage. */

type Row = { [Column in keyof Required<CorpusRow>]: Required<CorpusRow>[Column] | null } & Pick<
  CorpusRow,
  'set' | 'corpus' | 'metric' | 'value' | 'values'
> & { readonly passes: number | null };

export interface ComparisonView {
  readonly table: Table;
  readonly charts: readonly Drawing[];
  readonly sentences: readonly string[];
}

const ROW_HEIGHT = 36;
const CHART_NOTE =
  "A dot is one pre-trained model. A line is the 95% interval of its corpus's difference from the first.";

function cellsOf(row: Row): Cell[] {
  return [
    row.corpus,
    headingOf(row.metric),
    decimal(row.value, decimalsOf(row)),
    differenceCell(row),
    row.verdict ?? undefined,
    count(row.models),
    decimal(row.passes),
  ];
}

/** The rows have one metric. Each set is measured from its first corpus, so that all can share an axis. */
function chartOf(name: string, rows: readonly Row[]): Drawing {
  const [{ metric, corpus: first }] = rows;
  const lines = rows.map((row, y) => ({ ...row, y, origin: row.value - (row.difference ?? 0) }));
  const dots = lines.flatMap(({ values, origin, y }) => values.map((value) => ({ x: value - origin, y, value })));
  const direction = metric === 'loss' ? 'lower is better' : 'higher is better';
  const svg = draw({
    title: `${headingOf(metric)}, against ${first}`,
    description: `Each model's ${headingOf(metric)}, as its difference from the mean of ${first}`,
    height: ROW_HEIGHT * rows.length,
    x: { ticks: 5, nice: 5, label: `difference (${direction})` },
    y: { domain: [rows.length - 0.6, -0.7], axis: null, grid: false, label: '' },
    marks: [
      Plot.ruleX([0], { strokeDasharray: '3 3', className: 'reference' }),
      Plot.ruleY(lines, { y: 'y', x1: 'difference_low', x2: 'difference_high', strokeWidth: 2, className: 'second' }),
      Plot.dot(dots, { x: 'x', y: 'y', r: 3.5, fill: 'currentColor', fillOpacity: 0.75, className: 'main' }),
      Plot.text(lines, {
        ...{ y: 'y', frameAnchor: 'left', dx: -36, dy: -13, className: 'ink' },
        text: ({ set, corpus, verdict }) => plainText(`${set}: ${corpus}${verdict ? `, ${verdict}` : ''}`),
      }),
    ],
  });
  return { name: `${name}-${metric}`, svg, note: CHART_NOTE };
}

export function comparisons(status: PipelineStatus): ComparisonView[] {
  return status.stages
    .filter(({ node, result }) => node.kind === 'comparisons' && result)
    .map((stage) => {
      const rows = status.rows<Row>(stage);
      const table: Table = {
        name: stage.name,
        title: `Each corpus against ${rows[0].corpus}`,
        note:
          'A loss is in nats, and other scores are in percent. Differences have a 95% interval, and verdicts are corrected for their number. ' +
          'Above one pass, the models saw their corpus more than once.',
        heading: 'Evaluation set',
        columns: ['Corpus', 'Metric', 'Score', 'Difference', 'Verdict', 'Models', 'Passes'],
        rows: rows.map((row) => ({ label: row.set, cells: cellsOf(row) })),
      };
      const charts = Array.from(groupBy(rows, ({ metric }) => metric).values(), (some) => chartOf(stage.name, some));
      return { table, charts, sentences: rows.flatMap(({ sentence }) => sentence ?? []) };
    });
}
