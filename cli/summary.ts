import type { Pipeline } from '../engine/pipeline/pipeline.js';
import type { StageRun } from '../engine/schedule/stage-run.js';
import type { Store } from '../engine/store/store.js';
import { listCounts } from '../engine/store/totals.js';
import { readBatch } from '../engine/task/context.js';
import { sum } from '../lib/algorithms/collections.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { shownPath } from '../lib/messages/paths.js';
import { formatBytes, formatCount, formatDuration, plural } from '../lib/messages/units.js';
import type { Kind } from '../schemas/kinds.js';
import { isModel } from '../stages/corpus/export/model/check.js';
import { comparisonSummary } from './comparison.js';
import { table } from './terminal.js';

/** What `run` prints at its end. */

const MOST_WARNINGS = 20;

/** The kinds of rows that are few, and are what the user ran the pipeline for. */
const SHOWN_KINDS: readonly Kind[] = ['corpus-statistics', 'column-statistics', 'dataset-statistics', 'scores'];

function rowsTable(stages: readonly StageRun[]): string {
  const numeric = ['ran', 'cached', 'task time', 'size', 'rows in', 'rows out', 'dropped'];
  const rows = stages.map(({ name, report }) => [
    name,
    formatCount(report.ran),
    formatCount(report.cached),
    formatDuration(report.seconds),
    formatBytes(report.size),
    formatCount(report.rowsIn),
    formatCount(report.rows),
    formatCount(sum(Object.values(report.dropped), (rows) => rows)),
    listCounts(report.dropped),
  ]);
  return table(['stage', ...numeric, ''], rows, numeric);
}

function otherCounts({ name, report }: StageRun): string[] {
  return Object.entries(report.counts).map(([group, counts]) => `${name}, ${group}: ${listCounts(counts)}`);
}

/** Says what an export wrote. The table counts its files as rows, which would mislead by itself. */
function exportLine(stage: StageRun, store: Store): string[] {
  const { name, node } = stage;
  if (node.kind !== 'exported-files') return [];
  const files = (stage.result?.shards ?? []).flatMap((shard) =>
    rowsOf<{ rows: number; size: number }>(readBatch(store, shard)),
  );
  const [rows, size] = [sum(files, (file) => file.rows), sum(files, (file) => file.size)];
  const { to = '.' } = node.params as { to?: string };
  const what = isModel(node.from[0]?.kind) ? 'a model' : plural(rows, 'row');
  return [`${name}, exported to ${shownPath(to)}: ${what} in ${plural(files.length, 'file')}, ${formatBytes(size)}`];
}

function formatCell(row: Record<string, unknown>, column: string): string {
  const value = row[column];
  if (typeof value !== 'number') return String(value ?? '');
  const isFine = row.metric === 'loss' || column.startsWith('p_');
  return Number.isInteger(value) ? formatCount(value) : value.toFixed(isFine ? 3 : 2);
}

function resultsTable(stages: readonly StageRun[], store: Store): string {
  const rows = stages.flatMap(({ name, result }) =>
    (result?.shards ?? []).flatMap((shard) =>
      rowsOf(readBatch(store, shard)).map((row): Record<string, unknown> => ({ stage: name, ...row })),
    ),
  );
  const header = [...new Set(rows.flatMap(Object.keys))].filter(
    (column) => column !== 'reason' && rows.some((row) => row[column] !== null),
  );
  const numeric = header.filter((column) => rows.some((row) => typeof row[column] === 'number'));
  if (rows.length === 0) return '';
  const cells = rows.map((row) => header.map((column) => formatCell(row, column)));
  const doubts = rows.flatMap(({ stage, split, metric, verdict, reason }) =>
    verdict === 'unclear' ? `${stage}, ${split} ${metric}: ${reason}` : [],
  );
  return [table(header, cells, numeric), ...doubts].join('\n');
}

export function summaryOf(stages: readonly StageRun[], store: Store): string {
  const results = SHOWN_KINDS.map((kind) =>
    resultsTable(
      stages.filter(({ node, isStored }) => node.kind === kind && isStored),
      store,
    ),
  );
  const lines = stages.flatMap((stage) => [...otherCounts(stage), ...(stage.isStored ? exportLine(stage, store) : [])]);
  const verdicts = stages
    .filter(({ node, isStored }) => node.kind === 'comparisons' && isStored)
    .map((stage) => comparisonSummary(stage, store));
  return [rowsTable(stages), lines.join('\n'), ...results, ...verdicts].filter(Boolean).join('\n\n');
}

export function warningsOf({ name, report }: StageRun): string[] {
  const warnings = [...new Set(report.warnings)];
  const rest = warnings.length > MOST_WARNINGS ? [`${warnings.length - MOST_WARNINGS} more, which --json lists`] : [];
  return [...warnings.slice(0, MOST_WARNINGS), ...rest].map((warning) => `warning: stage "${name}": ${warning}`);
}

/** Says why forcing a stage did not rerun those that read it. */
export function unchangedNotes(stages: readonly StageRun[], pipeline: Pipeline): string[] {
  const forced = new Set(stages.flatMap(({ node, isForced }) => (isForced ? node : [])));
  return stages
    .filter(({ node, isUnchanged }) => isUnchanged && pipeline.downFrom([node]).some((below) => !forced.has(below)))
    .map(
      ({ name }) =>
        `note: "${name}" gave the same bytes as before, so the stages below it did not need to run. Add --below to force them too.`,
    );
}

export function jsonOf(stages: readonly StageRun[], trial?: number): string {
  const entries = stages.map(
    ({ name, report: { ran, cached, rows, dropped, rowsIn, size, seconds, counts, warnings } }) => [
      name,
      { ran, cached, rows, dropped, rows_in: rowsIn, size, seconds: Number(seconds.toFixed(3)), counts, warnings },
    ],
  );
  return JSON.stringify({ trial, stages: Object.fromEntries(entries) });
}
