import { type RecordBatch, Utf8 } from 'apache-arrow';
import type { z } from 'zod';
import type { Stage, Task } from '../engine/pipeline/stage.js';
import { filterDocuments } from '../engine/task/filter.js';
import { withColumn, withData } from '../lib/arrow/batches.js';
import { TextBuilder } from '../lib/arrow/builders.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { hasColumn } from '../lib/arrow/columns.js';
import { inferColumn } from '../lib/arrow/infer.js';
import { DataError, messageOf, UsageError } from '../lib/messages/errors.js';
import { DOCUMENT_COLUMNS } from '../schemas/corpus.js';
import { type Document, defineStage } from './stages.js';

export interface Mapper<Params> {
  readonly name: string;
  readonly params?: z.ZodType<Params>;
  /**
   * Returns the columns to add or replace, such as `{ text }` or `{ words: 12 }`, or nothing to leave the document as it
   * is. A number becomes a float, a `bigint` an integer and a `Date` a timestamp.
   */
  readonly mapDocument: (document: Document, params: Params) => Readonly<Record<string, unknown>> | undefined;
}

type Changes = Readonly<Record<string, unknown>>;

function checked(changes: unknown, { id }: Document): Changes {
  if (changes === undefined || changes === null) return {};
  if (typeof changes !== 'object' || Array.isArray(changes) || changes instanceof Promise) {
    const given =
      changes instanceof Promise
        ? 'a promise'
        : `a value of the type ${Array.isArray(changes) ? 'array' : typeof changes}`;
    throw new DataError(`mapDocument gave ${given} for ${id}. Return an object of columns, such as { text }.`);
  }
  const wrong = DOCUMENT_COLUMNS.find((name) => name in changes && typeof (changes as Changes)[name] !== 'string');
  if (wrong) throw new DataError(`mapDocument gave a "${wrong}" that is not a string for ${id}`);
  return changes as Changes;
}

/** Sets, maps and typed arrays have no JSON of their own, so they become arrays and objects. */
function plain(value: unknown): unknown {
  if (value === null || typeof value !== 'object' || value instanceof Date || value instanceof Uint8Array) return value;
  if (value instanceof Map) return plain(Object.fromEntries(value));
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, plain);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, plain(item)]));
}

function withChanges(batch: RecordBatch, task: Task, name: string, values: readonly unknown[]): RecordBatch {
  if (DOCUMENT_COLUMNS.includes(name)) {
    const texts = new TextBuilder();
    for (const value of values) texts.addString(value as string);
    return withColumn(batch, name, new Utf8(), texts.toColumn());
  }
  if (hasColumn(batch, name)) task.warn(`it replaces the column "${name}" of its input`);
  try {
    const { field, data } = inferColumn(name, values.map(plain));
    return withData(batch, field, data);
  } catch (error) {
    throw new DataError(`mapDocument gave a "${name}" that cannot be stored: ${messageOf(error)}`);
  }
}

/** A stage that rewrites each document's text, or gives it more columns. */
export function defineMapper<Params = Record<string, never>>({
  name,
  params,
  mapDocument,
}: Mapper<Params>): Stage<Params> {
  if (typeof mapDocument !== 'function') throw new UsageError('a mapper needs "mapDocument"');

  function map(batch: RecordBatch, task: Task<Params>): RecordBatch {
    // A frozen document makes a mapper that assigns to it fail, where it would otherwise change nothing in silence.
    const documents = rowsOf<Document>(batch).map((document) => Object.freeze(document));
    const changes = documents.map((document) => {
      try {
        return checked(mapDocument(document, task.params), document);
      } catch (error) {
        // A fault in a user's code is shown by its stack, which was written when the error was made.
        if (error instanceof Error && !(error instanceof DataError))
          error.stack = `on the document ${document.id}: ${error.stack}`;
        throw error;
      }
    });
    let mapped = batch;
    for (const column of new Set(changes.flatMap(Object.keys))) {
      const values = documents.map(
        (document, row) => (Object.hasOwn(changes[row], column) ? changes[row] : document)[column],
      );
      const changed = values.filter((value, row) => !Object.is(value, documents[row][column])).length;
      if (column === 'text') task.count('documents', 'rewritten', changed);
      // A mapper may return the whole document, and the columns that it left alone then keep their types.
      if (changed > 0) mapped = withChanges(mapped, task, column, values);
    }
    const isEmptied = (row: number): boolean =>
      changes[row].text !== undefined && (changes[row].text as string).trim() === '';
    return filterDocuments(mapped, task, (row) => (isEmptied(row) ? 'empty' : undefined));
  }

  return defineStage({ name, params, input: 'documents', output: 'documents', phases: { map } });
}
