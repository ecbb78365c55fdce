import { Float64, type RecordBatch, Utf8 } from 'apache-arrow';
import type { z } from 'zod';
import type { Stage, Task } from '../engine/pipeline/stage.js';
import { USERS_DEFAULTS } from '../engine/pipeline/user-stage/defaults.js';
import { filterDocuments, filterLines, type Verdict } from '../engine/task/filter.js';
import * as batches from '../lib/arrow/batches.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { stringAt, textColumn } from '../lib/arrow/columns.js';
import { DataError, UsageError } from '../lib/messages/errors.js';

/** Stages written with strings, for those who would rather not handle Arrow's buffers. */

/** The columns that an earlier stage added, such as `title` or `perplexity`, are there too. */
export interface Document {
  readonly id: string;
  readonly url: string;
  readonly text: string;
  readonly [column: string]: unknown;
}

export interface Filter<Params> {
  readonly name: string;
  readonly params?: z.ZodType<Params>;
  /** Returns the reason to drop a document, or nothing to keep it. */
  readonly judgeDocument?: (document: Document, params: Params) => Verdict;
  /** Returns the reason to remove a line, or nothing to keep it. It sees only the documents that were kept. */
  readonly judgeLine?: (line: string, params: Params) => Verdict;
}

/** A boolean would be read one way by those who think of keeping and the other by those who think of dropping. */
function checked(verdict: unknown, judge: string, id: string): Verdict {
  if (verdict === undefined || verdict === null) return undefined;
  if (typeof verdict === 'string' && verdict !== '') return verdict;
  const given = verdict instanceof Promise ? 'a promise' : JSON.stringify(verdict);
  throw new DataError(
    `${judge} gave ${given} for ${id}. Return a reason such as 'too-short' to drop, or nothing to keep.`,
  );
}

/** A stage of your own needs no version, summary or parameters. */
export function defineStage<Params = Record<string, never>>(
  stage: Omit<Stage<Params>, 'version' | 'summary' | 'params'> & Partial<Stage<Params>>,
): Stage<Params> {
  return { ...USERS_DEFAULTS, ...stage, params: stage.params ?? (USERS_DEFAULTS.params as z.ZodType<Params>) };
}

export function defineFilter<Params = Record<string, never>>(filter: Filter<Params>): Stage<Params> {
  const { name, params, judgeDocument, judgeLine } = filter;
  if (!judgeDocument && !judgeLine) throw new UsageError('a filter needs "judgeDocument" or "judgeLine"');

  function keepDocuments(batch: RecordBatch, task: Task<Params>): RecordBatch {
    if (!judgeDocument) return batch;
    const documents = rowsOf<Document>(batch);
    return filterDocuments(batch, task, (row) =>
      checked(judgeDocument(documents[row], task.params), 'judgeDocument', documents[row].id),
    );
  }

  function keepLines(batch: RecordBatch, task: Task<Params>): RecordBatch {
    if (!judgeLine) return batch;
    const ids = textColumn(batch, 'id');
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    return filterLines(batch, task, 'no-lines-left', (bytes, start, end, row) => {
      const verdict = judgeLine(decoder.decode(bytes.subarray(start, end)), task.params);
      return verdict === undefined ? undefined : checked(verdict, 'judgeLine', stringAt(ids, row));
    });
  }

  const map = (batch: RecordBatch, task: Task<Params>): RecordBatch => keepLines(keepDocuments(batch, task), task);
  return defineStage({ name, params, input: 'documents', output: 'documents', phases: { map } });
}

/** The batch with a column replaced where it stands, or added at the end. */
export function withColumn(batch: RecordBatch, name: string, type: 'text', values: readonly string[]): RecordBatch;
export function withColumn(batch: RecordBatch, name: string, type: 'number', values: readonly number[]): RecordBatch;
export function withColumn(batch: RecordBatch, name: string, type: string, values: readonly unknown[]): RecordBatch {
  if (type !== 'text' && type !== 'number') throw new DataError(`a column's type is "text" or "number", not "${type}"`);
  return batches.withColumn(batch, name, type === 'text' ? new Utf8() : new Float64(), values);
}
