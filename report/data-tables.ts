import type { PipelineStatus } from '../api/status.js';
import { sum } from '../lib/algorithms/collections.js';
import { formatBytes } from '../lib/messages/units.js';
import { type PublishedRow, TABLE_1, TABLE_2 } from '../lib/metrics/published.js';
import type { Kind } from '../schemas/kinds.js';
import { type Cell, count, figure, PENDING, type Row, type Table, withPublished } from './table.js';

/** The paper's Tables 1 and 2, from every `stats` stage. */

type Values = PublishedRow['values'];

function rowsOfKind(
  status: PipelineStatus,
  kind: Kind,
  published: readonly PublishedRow[],
  cellsOf: (values: Values) => Cell[],
): Row[] {
  const ours = status.stages
    .filter(({ node }) => node.kind === kind)
    .map((stage) => {
      const rows = status.rows<Values>(stage);
      // A dataset has a row for each split.
      const totals = ['tokens', 'sentences', 'words'].map((name) => [name, sum(rows, (row) => row[name] ?? 0)]);
      const cells = cellsOf({ ...rows[0], ...Object.fromEntries(totals) });
      return { label: stage.name.replace(/^table[12]\//, ''), cells: stage.result ? cells : cells.map(() => PENDING) };
    });
  return withPublished(ours, published, (label, beside) => label.split('/').includes(beside), cellsOf);
}

export function dataTables(status: PipelineStatus): Table[] {
  return [
    {
      name: 'table1',
      title: 'Table 1. The corpora',
      note: "The last three columns are percentiles of tokens per document. The paper's counts are rounded.",
      heading: 'Corpus',
      columns: ['Text', 'Tokens', 'Documents', '5%', '50%', '95%'],
      rows: rowsOfKind(status, 'corpus-statistics', TABLE_1, ({ bytes, tokens, documents, p5, p50, p95 }) => [
        figure(bytes, formatBytes),
        ...[tokens, documents, p5, p50, p95].map(count),
      ]),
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
  ];
}
