import type { PipelineStatus } from '../../dist/api/status.js';
import { groupBy } from '../../dist/lib/algorithms/collections.js';
import { isClear, type ScoreRow } from '../../dist/report/score-tables.js';
import { count, decimal, type Table } from '../../dist/report/table.js';

/** How often two seeds of a corpus look clearly different from its other two. */
export function luckTable(status: PipelineStatus): Table {
  const scores = status.stages
    .filter(({ name }) => name.startsWith('luck/'))
    .map((stage) => {
      const rows = status.rows<ScoreRow>(stage);
      const row = rows.find(({ split }) => split === 'test') ?? rows[0];
      return { ...row, set: stage.name.split('/').at(-1) as string };
    });
  return {
    name: 'seeds',
    title: 'Two seeds against the other two',
    note: 'A comparison looks clear if its 95% interval leaves out 0, with no correction for their number.',
    heading: 'Evaluation set',
    columns: ['Comparisons', 'Look clear', 'Verdict is better or worse', 'Largest difference'],
    rows: [...groupBy(scores, ({ set }) => set)].map(([label, some]) => ({
      label,
      cells: [
        count(some.length),
        count(some.filter(({ p_value }) => p_value !== null && p_value < 0.05).length),
        count(some.filter(isClear).length),
        decimal(
          Math.max(...some.map(({ difference }) => Math.abs(difference ?? 0))),
          some[0].metric === 'loss' ? 3 : 2,
        ),
      ],
    })),
  };
}
