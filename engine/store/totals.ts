import { sum } from '../../lib/algorithms/collections.js';
import { formatCount, plural } from '../../lib/messages/units.js';
import type { Input } from '../task/values.js';
import type { Manifest, Totals } from './manifest.js';
import { addCount, type Counts, type TaskRecord } from './record.js';

/** Adds up what a stage's tasks counted. */

const MOST_NAMES = 6;

export function noTotals(): Totals {
  return { tasks: 0, rowsIn: 0, rows: 0, size: 0, dropped: {}, counts: {}, warnings: [], seconds: 0 };
}

export function addTask(totals: Totals, { dropped, counts, warnings, seconds }: TaskRecord): void {
  totals.tasks++;
  for (const [reason, rows] of Object.entries(dropped)) addCount(totals.dropped, reason, rows);
  for (const [group, amounts] of Object.entries(counts)) {
    totals.counts[group] ??= {};
    for (const [name, amount] of Object.entries(amounts)) addCount(totals.counts[group], name, amount);
  }
  for (const warning of warnings) totals.warnings.push(warning);
  // Whole milliseconds add up to the same in any order.
  totals.seconds = Math.round(1000 * (totals.seconds + seconds)) / 1000;
}

export function droppedRows({ dropped }: Totals): number {
  return sum(Object.values(dropped), (rows) => rows);
}

/** The largest counts, in words. */
export function listCounts(counts: Counts): string {
  const largest = Object.entries(counts).sort(([, first], [, second]) => second - first);
  const shown = largest.slice(0, MOST_NAMES).map(([name, amount]) => `${name} ${formatCount(amount)}`);
  return [...shown, ...(largest.length > MOST_NAMES ? [`and ${largest.length - MOST_NAMES} more`] : [])].join(', ');
}

/** A finished stage's totals, with a warning if it dropped every row of its input. */
export function totalsOf({ totals, inputs }: Manifest): Totals {
  const { rows, rowsIn, dropped, warnings } = totals;
  const hasInput = inputs.some(({ parameter }) => parameter === 'from');
  if (!hasInput || rows > 0 || Object.keys(dropped).length === 0) return totals;
  const warning = `it kept nothing of its ${plural(rowsIn, 'row')} (${listCounts(dropped)})`;
  return { ...totals, warnings: [warning, ...warnings] };
}

/** A source has no `input`: the rows that came in are those that it gave or dropped. */
export function addResult(totals: Totals, result: Input, input?: Pick<Input, 'shards'>): void {
  totals.rows = sum(result.shards, (shard) => shard.rows);
  totals.rowsIn = input ? sum(input.shards, (shard) => shard.rows) : totals.rows + droppedRows(totals);
  totals.size = sum(result.shards, (shard) => shard.size) + sum(Object.values(result.files), (file) => file.size);
}
