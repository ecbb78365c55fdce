import { type RecordBatch, Utf8 } from 'apache-arrow';
import { batchFromRows, withColumn } from '../../lib/arrow/batches.js';
import { NumberBuilder, TextBuilder } from '../../lib/arrow/builders.js';
import { bodyColumn, stringAt, textColumn, totalLength } from '../../lib/arrow/columns.js';
import { takeRows } from '../../lib/arrow/take.js';
import { isBlank, LF, lineEndFinder } from '../../lib/text/lines.js';
import { rejects } from '../../schemas/corpus.js';
import type { Task } from '../pipeline/stage.js';

/** The reason to drop something, or nothing to keep it. */
export type Verdict = string | undefined;

/** Counts what a filter removes from a batch of documents, and keeps it if the user asked. */
class Removals {
  readonly #rows: object[] = [];

  constructor(
    private readonly batch: RecordBatch,
    private readonly task: Task,
  ) {}

  document(row: number, reason: string): void {
    this.task.drop(reason);
    if (this.task.keepsRejects) this.#keep(row, 0, reason, stringAt(bodyColumn(this.batch), row));
  }

  line(row: number, line: number, reason: string, bytes: Uint8Array, start: number, end: number): void {
    this.task.count('lines removed', reason);
    if (this.task.keepsRejects) this.#keep(row, line, reason, Buffer.from(bytes.subarray(start, end)).toString());
  }

  #keep(row: number, line: number, reason: string, text: string): void {
    const [id, url] = ['id', 'url'].map((name) => stringAt(textColumn(this.batch, name), row));
    this.#rows.push({ id, url, line, reason, text });
  }

  close(): void {
    if (this.#rows.length > 0) this.task.reject(batchFromRows(rejects, this.#rows));
  }
}

/** The documents that `judge` gives no reason to drop. It sees every row once, in order. */
export function filterDocuments(batch: RecordBatch, task: Task, judge: (row: number) => Verdict): RecordBatch {
  const removals = new Removals(batch, task);
  const kept = new NumberBuilder(Int32Array);
  for (let row = 0; row < batch.numRows; row++) {
    const reason = judge(row);
    if (reason === undefined) kept.push(row);
    else removals.document(row, reason);
  }
  removals.close();
  return kept.length === batch.numRows ? batch : takeRows(batch, kept.toArray());
}

/**
 * The documents with only the lines that `judge` gives no reason to remove. It sees every line once, in order.
 * A document that is left with no line, or only blank ones, is dropped for `emptiedReason`, which may be a function that
 * is called once the document's last line has been judged.
 */
export function filterLines(
  batch: RecordBatch,
  task: Task,
  emptiedReason: string | (() => string),
  judge: (bytes: Uint8Array, start: number, end: number, row: number) => Verdict,
): RecordBatch {
  const column = textColumn(batch, 'text');
  const { values: bytes, offsets } = column;
  const removals = new Removals(batch, task);
  const texts = new TextBuilder(totalLength(column));
  const kept = new NumberBuilder(Int32Array);
  const lineEnd = lineEndFinder(bytes);
  let runs = 0;
  /** Lines that stay are copied a run at a time. `end` is where the line after the run would start. */
  function addRun(start: number, end: number): void {
    if (start === end) return;
    if (runs++ > 0) texts.push(LF);
    texts.append(bytes.subarray(start, end - 1));
  }
  for (let row = 0; row < batch.numRows; row++) {
    const textStart = texts.length;
    let runStart = offsets[row];
    runs = 0;
    for (let start = offsets[row], line = 1; start <= offsets[row + 1]; line++) {
      const end = lineEnd(start, offsets[row + 1]);
      const reason = judge(bytes, start, end, row);
      if (reason !== undefined) {
        removals.line(row, line, reason, bytes, start, end);
        addRun(runStart, start);
        runStart = end + 1;
      }
      start = end + 1;
    }
    addRun(runStart, offsets[row + 1] + 1);
    if (isBlank(texts.values, textStart, texts.length)) {
      texts.length = textStart;
      removals.document(row, typeof emptiedReason === 'string' ? emptiedReason : emptiedReason());
    } else {
      texts.endRow();
      kept.push(row);
    }
  }
  removals.close();
  // The other columns are taken with an empty text column, so that the old text is not copied only to be replaced.
  const blank = { values: new Uint8Array(0), offsets: new Int32Array(batch.numRows + 1) };
  const others = takeRows(withColumn(batch, 'text', new Utf8(), blank), kept.toArray());
  return withColumn(others, 'text', new Utf8(), texts.toColumn());
}
