import type { Field, RecordBatch } from 'apache-arrow';
import { memoised } from '../../lib/algorithms/collections.js';
import { batchFromData } from '../../lib/arrow/batches.js';
import { inferColumn } from '../../lib/arrow/infer.js';
import { isJsonField } from '../../lib/arrow/json-text.js';
import { sizeInMemory } from '../../lib/arrow/size.js';
import { concatBatches, takeRows } from '../../lib/arrow/take.js';
import { joinFields } from '../../lib/arrow/widen.js';
import type { OtherColumns } from '../../lib/formats/documents.js';
import { DOCUMENT_COLUMNS } from '../../schemas/corpus.js';

/** The user's columns beside the id, the URL and the text. */

/** Each column costs something in every row, even where it is null. */
export const MOST_COLUMNS = 1000;

/** Gathers the other columns of one shard. Parquet gives rows of typed batches, and the other formats give values. */
export class OtherColumnsBuilder {
  /** About how much memory they take. */
  bytes = 0;
  /** How many values there were in the columns past the limit. */
  leftOut = 0;
  readonly #values = new Map<string, unknown[]>();
  readonly #rowsOfBatches = new Map<RecordBatch, { rows: number[]; rowBytes: number }>();
  #rows = 0;

  add(others: OtherColumns | undefined): void {
    if (others && 'batch' in others) {
      const { batch, row } = others;
      const picked = memoised(this.#rowsOfBatches, batch, () => ({
        rows: [],
        rowBytes: sizeInMemory(batch) / batch.numRows,
      }));
      picked.rows.push(row);
      this.bytes += picked.rowBytes;
    } else if (others) {
      for (const [name, value] of others.values) {
        if (this.#values.size === MOST_COLUMNS && !this.#values.has(name)) this.leftOut++;
        else memoised(this.#values, name, () => [])[this.#rows] = value;
      }
      this.bytes += others.bytes;
    }
    this.#rows++;
  }

  #toBatch(): RecordBatch {
    if (this.#rowsOfBatches.size > 0)
      return concatBatches([...this.#rowsOfBatches].map(([batch, { rows }]) => takeRows(batch, rows)));
    const columns = [...this.#values].map(([name, values]) =>
      inferColumn(
        name,
        Array.from({ length: this.#rows }, (_, row) => values[row]),
      ),
    );
    return batchFromData(
      columns.map(({ field }) => field),
      columns.map(({ data }) => data),
    );
  }

  /** A column that has the name of one of a document's own, and was not taken for it, becomes `original_NAME`. */
  appendTo(batch: RecordBatch): RecordBatch {
    const { schema, data } = this.#toBatch();
    const taken = new Set(schema.names);
    const renamed = (field: Field): Field => {
      if (field.name !== '' && !DOCUMENT_COLUMNS.includes(field.name.toLowerCase())) return field;
      // pandas writes its index under an empty name, which Arrow cannot hold.
      let name = field.name === '' ? 'unnamed' : `original_${field.name}`;
      while (taken.has(name)) name += '_';
      return field.clone({ name });
    };
    return batchFromData(
      [...batch.schema.fields, ...schema.fields.map(renamed)],
      [...batch.data.children, ...data.children],
    );
  }
}

/** For each column whose types cannot be joined, a sentence that names the first two files that disagree. */
export function typeConflicts(files: readonly { location: string; fields: readonly Field[] }[]): string[] {
  const seen = new Map<string, { location: string; field: Field }>();
  const conflicts = new Map<string, string>();
  for (const { location, fields } of files) {
    for (const field of fields) {
      const before = memoised(seen, field.name, () => ({ location, field }));
      const [joined] = joinFields([[before.field], [field]]);
      if (isJsonField(joined) && !isJsonField(before.field) && !isJsonField(field)) {
        const types = `${before.field.type} in ${before.location} and ${field.type} in ${location}`;
        conflicts.set(field.name, `the column "${field.name}" is ${types}. Where they meet, it is kept as JSON text`);
      }
      seen.set(field.name, {
        location: String(before.field.type) === 'Null' ? location : before.location,
        field: joined,
      });
    }
  }
  return [...conflicts.values()];
}
