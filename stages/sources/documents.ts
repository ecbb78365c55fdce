import type { Field, RecordBatch, Schema } from 'apache-arrow';
import type { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import type { Task } from '../../engine/pipeline/stage.js';
import type { Source } from '../../engine/task/values.js';
import { makeBatch } from '../../lib/arrow/batches.js';
import { TextBuilder } from '../../lib/arrow/builders.js';
import { SHARD_BYTES } from '../../lib/arrow/shard-size.js';
import { describeFields, joinFields } from '../../lib/arrow/widen.js';
import type { RecordName, SourceDocument, SourcePage, Tally } from '../../lib/formats/documents.js';
import type { Chunks } from '../../lib/io/byte-reader.js';
import type { ByteRange } from '../../lib/io/bytes.js';
import { Damage } from '../../lib/io/damage.js';
import { DataError } from '../../lib/messages/errors.js';
import { formatCount } from '../../lib/messages/units.js';
import { BODY_COLUMNS, documents } from '../../schemas/corpus.js';
import { DroppedRecords } from './dropped-records.js';
import { MOST_COLUMNS, OtherColumnsBuilder } from './other-columns.js';
import { SourceFile } from './source-file.js';

/** What the stages that read documents from files have in common. */

export interface OnError {
  readonly 'on-error': 'stop' | 'skip';
}

const MOST_OTHER_BYTES = 4 * SHARD_BYTES;
/** A shard starts with room for the text that its file is likely to hold, so that it is not copied as it grows. */
const MOST_TEXT_ROOM = 1.1 * SHARD_BYTES;
const USUAL_COMPRESSION = 3;
const MOST_LISTED_SKIPS = 100;
/** 96 bits of a source's hash keep the ids of millions of files apart. */
const ID_HASH_DIGITS = 24;

export function onError(): z.ZodType<OnError['on-error']> {
  return choice('stop', 'skip')
    .default('stop')
    .describe('Whether a bad record or a damaged file stops the run, or is counted, listed and skipped.');
}

/** A source's unpacked bytes. A range must hold whole members, frames or streams. */
export function contentOf(source: Source, task: Task, range?: ByteRange): Chunks {
  return SourceFile.of(source, task).content(range);
}

/** Gathers documents into the columns of one shard. */
class ShardBuilder {
  bytes = 0;
  readonly others = new OtherColumnsBuilder();
  readonly #columns: [string, TextBuilder][];

  constructor(
    private readonly schema: Schema,
    textRoom: number,
  ) {
    this.#columns = schema.fields.map(({ name }) => [
      name,
      new TextBuilder(BODY_COLUMNS.includes(name) ? textRoom : undefined),
    ]);
  }

  add(document: SourceDocument | SourcePage): void {
    this.bytes = 0;
    for (const [name, column] of this.#columns) {
      const value = (document as SourceDocument)[name as 'text'] ?? '';
      if (typeof value === 'string') column.addString(value);
      else column.addRow(value);
      this.bytes += column.length;
    }
    this.others.add(document.others);
  }

  /** Other columns do not count, so that they change no shard's rows, unless they would take too much memory. */
  get isFull(): boolean {
    return this.bytes >= SHARD_BYTES || this.others.bytes >= MOST_OTHER_BYTES;
  }

  toBatch(): RecordBatch {
    const columns = Object.fromEntries(this.#columns.map(([name, column]) => [name, column.toColumn()]));
    return this.others.appendTo(makeBatch(this.schema, columns));
  }
}

/** Applies `on-error`, and numbers the records, so that mending a bad one shifts no other's number. */
class SourceTally implements Tally {
  records = 0;
  #skips = 0;
  /** How many records of each kind gave no document. */
  readonly #others = new Map<string, number>();

  constructor(
    private readonly source: Source,
    private readonly task: Task<OnError>,
    private readonly dropped: DroppedRecords,
  ) {}

  skip(damage: Damage, records = 1): void {
    this.#stopUnlessSkipping(damage);
    this.#countDropped('bad-record', records);
    this.#skips++;
    if (this.#skips <= MOST_LISTED_SKIPS) this.warn(`skipped ${damage.message}`);
    if (this.#skips === MOST_LISTED_SKIPS + 1) this.warn('further bad records are counted, but not listed');
  }

  skipRest(damage: Damage): void {
    this.#stopUnlessSkipping(damage);
    this.#skips++;
    this.task.drop('rest-of-file');
    this.warn(`skipped the rest of the file: ${damage.message}`);
  }

  drop(reason: string, name: RecordName = {}): void {
    this.#countDropped(reason, 1);
    this.dropped.add(name, reason);
  }

  #countDropped(reason: string, records: number): void {
    this.records += records;
    this.task.drop(reason, records);
    this.#others.set(reason, (this.#others.get(reason) ?? 0) + records);
  }

  count(group: string, name: string, amount?: number): void {
    this.task.count(group, name, amount);
    if (group === 'other records') this.#others.set(name, (this.#others.get(name) ?? 0) + 1);
  }

  /** Says why a file gave no document, unless a skip has said so. */
  explainNoDocument(onEmpty?: () => void): void {
    if (this.#skips > 0) return;
    if (onEmpty && this.#others.size === 0) {
      onEmpty();
      return;
    }
    const kinds = [...this.#others].map(([kind, records]) => `${kind}: ${formatCount(records)}`);
    const cause =
      kinds.length > 0 ? `none of its records holds a document (${kinds.join(', ')})` : 'it holds no record';
    this.#stopUnlessSkipping(
      new Damage(`${cause}. Check that it is the right file, or pass over it with on-error: skip`),
    );
    this.warn(cause);
  }

  warn(message: string): void {
    this.task.warn(`${this.source.location}: ${message}`);
  }

  #stopUnlessSkipping(damage: Damage): void {
    if (this.task.params['on-error'] === 'stop') throw new DataError(`${this.source.location}: ${damage.message}`);
  }
}

/** One part of a dump may well hold no article. */
function isWholeFile({ part }: Source): boolean {
  return !(part instanceof Object && 'start' in part);
}

/**
 * Emits what a reader yields, in shards of about `SHARD_BYTES`, and at least one. Returns the fields beyond `schema`.
 * A file that gives no document is a fault, except that `onEmpty` may accept one that has no record at all.
 */
export async function emitDocuments(
  source: Source,
  task: Task<OnError>,
  read: (tally: Tally) => AsyncIterable<SourceDocument | SourcePage>,
  schema: Schema = documents,
  onEmpty?: () => void,
): Promise<Field[]> {
  const dropped = new DroppedRecords(task);
  const tally = new SourceTally(source, task, dropped);
  let idPrefix: string | undefined;
  const textRoom = Math.round(Math.min(MOST_TEXT_ROOM, USUAL_COMPRESSION * (source.size ?? MOST_TEXT_ROOM)));
  let shard = new ShardBuilder(schema, textRoom);
  let hasDocument = false;
  const schemas: Field[][] = [];
  async function emitShard(): Promise<void> {
    const batch = shard.toBatch();
    schemas.push(describeFields(batch));
    task.count('values left out', 'too-many-columns', shard.others.leftOut);
    if (shard.others.leftOut > 0)
      tally.warn(`only its first ${MOST_COLUMNS} columns are kept. Choose some with "columns"`);
    shard = new ShardBuilder(schema, textRoom);
    await task.emit(batch);
  }
  try {
    for await (const document of read(tally)) {
      if (shard.isFull) await emitShard();
      hasDocument = true;
      tally.records++;
      if (!document.id) idPrefix ??= (await SourceFile.of(source, task).hashForIds()).slice(0, ID_HASH_DIGITS);
      shard.add(document.id ? document : { ...document, id: `${idPrefix}-${tally.records}` });
    }
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    tally.skipRest(error);
  }
  if (!hasDocument && isWholeFile(source)) tally.explainNoDocument(onEmpty);
  dropped.flush();
  await emitShard();
  return joinFields(schemas).slice(schema.fields.length);
}
