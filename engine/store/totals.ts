import { sum } from '../../lib/algorithms/collections.js';
import type { Input } from '../task/values.js';
import type { Totals } from './manifest.js';
import { addCount, type TaskRecord } from './record.js';

/** Adds up what a stage's tasks counted. */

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

/** A source has no `input`: the rows that came in are those that it gave or dropped. */
export function addResult(totals: Totals, result: Input, input?: Pick<Input, 'shards'>): void {
  totals.rows = sum(result.shards, (shard) => shard.rows);
  totals.rowsIn = input ? sum(input.shards, (shard) => shard.rows) : totals.rows + droppedRows(totals);
  totals.size = sum(result.shards, (shard) => shard.size) + sum(Object.values(result.files), (file) => file.size);
}
