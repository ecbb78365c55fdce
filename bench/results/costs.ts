import { cpus, totalmem } from 'node:os';
import type { PipelineStatus } from '../../dist/api/status.js';
import { Estimator } from '../../dist/engine/schedule/cost.js';
import { groupBy } from '../../dist/lib/algorithms/collections.js';
import { formatCount, formatDuration, formatFlops, plural } from '../../dist/lib/messages/units.js';
import { trainingTable } from '../../dist/report/curves.js';
import { secondsOf } from '../../dist/report/graph.js';
import { count, type Table } from '../../dist/report/table.js';

/** What the study took, and what it bought. */

const WORK = new Map([
  ['train', 'Pre-training'],
  ['fine-tune', 'Fine-tuning'],
  ['embed', 'Frozen vectors and heads'],
  ['train-head', 'Frozen vectors and heads'],
  ['score', 'Scores and intervals'],
]);

export function timeTable({ stages }: PipelineStatus): Table {
  const groups = [...groupBy(stages, ({ node }) => WORK.get(node.stage.name) ?? 'Corpora and datasets')];
  const machine = `${plural(cpus().length, 'core')} of ${cpus()[0].model}, with ${Math.round(totalmem() / 2 ** 30)} GiB of memory`;
  return {
    name: 'time',
    title: 'Time',
    note: `On ${machine}. Each task had one core. A task that two stages share is counted twice.`,
    heading: 'Work',
    columns: ['Stages', 'Task time'],
    rows: [...groups, ['All', stages] as const].map(([label, members]) => ({
      label,
      cells: [count(members.length), formatDuration(secondsOf(members))],
    })),
  };
}

/** The last line of each model's log. */
export function modelTable(status: PipelineStatus): Table {
  const logs = trainingTable(status);
  return {
    ...logs,
    name: 'models',
    title: 'The models',
    rows: [...new Map(logs.rows.map((row) => [row.label, row])).values()],
  };
}

export function cheaperThan(paper: PipelineStatus, study: PipelineStatus, name: string): string {
  const [theirs, ours] = [paper, study].map(
    (status) =>
      new Estimator(status.store, (node) => status.of(node).result).whole(status.of({ name }).node)?.flops ??
      Number.NaN,
  );
  const times = formatCount(Number((theirs / ours).toPrecision(2)));
  return `By \`plan\`'s estimate, \`${name}\` takes ${formatFlops(ours)} here and ${formatFlops(theirs)} in the paper: ${times} times as much.\n`;
}
