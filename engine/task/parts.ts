import { type RecordBatch, Uint32 } from 'apache-arrow';
import { allEnded } from '../../lib/algorithms/collections.js';
import { withColumn } from '../../lib/arrow/batches.js';
import { numberColumn } from '../../lib/arrow/columns.js';
import { dealWords, takeRows } from '../../lib/arrow/take.js';
import type { Task } from '../pipeline/stage.js';

/**
 * A stage that knows how much it will send can cut its rows into parts itself, and exchange each part alone.
 * That spares the exchange its first pass over the disk, which is often its only one.
 */

const KEY_RANGE = 2 ** 32;
/** Half of what one task may read, so that few parts need cutting again. */
const PART_BYTES = 16_000_000;
const MOST_PARTS = 256;
/** Each sender makes a piece for each part, and the command holds a note of every piece. */
export const MOST_PIECES = 50_000;

export function partsFor(bytes: number, senders: number): number {
  return Math.max(1, Math.min(MOST_PARTS, Math.floor(MOST_PIECES / senders), Math.ceil(bytes / PART_BYTES)));
}

/** Sends the rows of each part on the channel of its number, after `prefix`. `order` lists the rows by ascending part. */
export function sendByPart(rows: RecordBatch, parts: Uint32Array, order: Int32Array, task: Task, prefix = ''): void {
  for (let start = 0, end = 0; start < order.length; start = end) {
    const part = parts[order[start]];
    while (end < order.length && parts[order[end]] === part) end++;
    task.send(takeRows(rows, order.subarray(start, end)), prefix + part);
  }
}

/**
 * Sends rows of 32-bit numbers in equal ranges of their `key`. Each range is stretched over all keys, so that it can be
 * cut evenly again.
 */
export function sendByKey(rows: RecordBatch, count: number, task: Task, prefix = ''): void {
  const keys = numberColumn<Uint32Array>(rows, 'key');
  const [parts, stretched] = [new Uint32Array(keys.length), new Uint32Array(keys.length)];
  for (let row = 0; row < keys.length; row++) {
    parts[row] = (keys[row] * count) / KEY_RANGE;
    stretched[row] = Math.imul(keys[row], count);
  }
  for (const [part, piece] of dealWords(withColumn(rows, 'key', new Uint32(), stretched), parts, count).entries())
    if (piece.numRows > 0) task.send(piece, prefix + part);
}

/** The keys of a part's rows, as they were before `sendByKey`. */
export function keysBefore(rows: RecordBatch, part: number, count: number): Uint32Array {
  const keys = numberColumn<Uint32Array>(rows, 'key').slice();
  for (let row = 0; row < keys.length; row++) keys[row] = (part * KEY_RANGE + keys[row]) / count;
  return keys;
}

export function forEachPart<Result>(count: number, work: (part: number) => Promise<Result>): Promise<Result[]> {
  return allEnded(Array.from({ length: count }, (_, part) => work(part)));
}
