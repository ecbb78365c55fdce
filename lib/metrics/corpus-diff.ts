import { hash } from 'node:crypto';
import type { RecordBatch } from 'apache-arrow';
import { memoised } from '../algorithms/collections.js';
import { Spill } from '../algorithms/spill.js';
import { rowOf, textColumn } from '../arrow/columns.js';

/**
 * Compares two corpora, in any order, by a hash join through the disk. The first pass cancels documents that have the
 * same id and text on both sides. The second pairs what is left by id. Each holds one entry for each distinct key of
 * one partition, so memory follows neither the corpus nor the number of documents that share an id.
 */

const PARTITION_RECORDS = 200_000;

/** A document's record: hashes of its id and text, then its side, batch, row and bytes. These are their offsets. */
const [TEXT_HASH, SIDE, BATCH, ROW, BYTES, RECORD_BYTES] = [12, 20, 21, 25, 29, 33];

export interface Place {
  readonly batch: number;
  readonly row: number;
}

export interface Difference {
  documents: number;
  /** Of their text, in the first corpus and in the second. */
  readonly bytes: [number, number];
  /** Those with the least hashes, which is a fair draw. Each has its place in the corpora that hold it. */
  readonly examples: { readonly key: string; readonly places: readonly (Place | undefined)[] }[];
}

export interface CorpusDiff {
  same: number;
  readonly only: readonly [Difference, Difference];
  readonly changed: Difference;
}

export interface DiffOptions {
  /** Of both corpora together. It decides the number of partitions. */
  readonly rows: number;
  readonly examples: number;
  readonly newFolder: () => string;
  readonly partitionRecords?: number;
  readonly bufferBytes?: number;
}

function addRecords(batch: RecordBatch, side: number, index: number, spill: Spill): void {
  const [ids, texts] = [textColumn(batch, 'id'), textColumn(batch, 'text')];
  const record = Buffer.alloc(RECORD_BYTES);
  record[SIDE] = side;
  record.writeUInt32LE(index, BATCH);
  for (let row = 0; row < batch.numRows; row++) {
    const text = rowOf(texts, row);
    record.write(hash('sha256', rowOf(ids, row) as Buffer, 'binary'), 0, TEXT_HASH, 'latin1');
    record.write(hash('sha256', text as Buffer, 'binary'), TEXT_HASH, SIDE - TEXT_HASH, 'latin1');
    record.writeUInt32LE(row, ROW);
    record.writeUInt32LE(text.length, BYTES);
    spill.add(record.readUInt32LE(0) ^ record.readUInt32LE(TEXT_HASH), record);
  }
}

/** Returns how many pairs of equal documents a partition has, and hands the other records on. */
function cancelEqual(records: Iterable<Buffer>, unmatched: Spill): number {
  const waiting = new Map<string, { record: string; copies: number }>();
  let pairs = 0;
  for (const record of records) {
    const key = record.toString('latin1', 0, SIDE);
    const earlier = waiting.get(key);
    if (!earlier) waiting.set(key, { record: record.toString('latin1'), copies: 1 });
    else if (earlier.record.charCodeAt(SIDE) === record[SIDE]) earlier.copies++;
    else {
      pairs++;
      if (--earlier.copies === 0) waiting.delete(key);
    }
  }
  for (const { record, copies } of waiting.values()) {
    const bytes = Buffer.from(record, 'latin1');
    for (let copy = 0; copy < copies; copy++) unmatched.add(bytes.readUInt32LE(0), bytes);
  }
  return pairs;
}

/** The documents of one id on one side. The place is that of the first. */
type Namesakes = Place & { documents: number; bytes: number };

function pairById(records: Iterable<Buffer>, diff: CorpusDiff, mostExamples: number): void {
  const byId = new Map<string, (Namesakes | undefined)[]>();
  for (const record of records) {
    const sides = memoised(byId, record.toString('latin1', 0, TEXT_HASH), () => [undefined, undefined]);
    const own = sides[record[SIDE]] ?? {
      batch: record.readUInt32LE(BATCH),
      row: record.readUInt32LE(ROW),
      documents: 0,
      bytes: 0,
    };
    own.documents++;
    own.bytes += record.readUInt32LE(BYTES);
    sides[record[SIDE]] = own;
  }
  const count = (into: Difference, key: string, documents: number, sides: (Namesakes | undefined)[]): void => {
    if (documents === 0) return;
    into.documents += documents;
    // Documents that share an id cannot be told apart, so each counts for their mean size.
    for (const [side, own] of sides.entries())
      if (own) into.bytes[side] += Math.round((own.bytes * documents) / own.documents);
    const { examples } = into;
    if (examples.length === mostExamples && !(key < (examples.at(-1)?.key ?? ''))) return;
    examples.push({ key, places: sides });
    examples.sort((left, right) => (left.key < right.key ? -1 : 1)).splice(mostExamples);
  };
  for (const [key, [first, second]] of byId) {
    const paired = Math.min(first?.documents ?? 0, second?.documents ?? 0);
    count(diff.changed, key, paired, [first, second]);
    count(diff.only[0], key, (first?.documents ?? 0) - paired, [first, undefined]);
    count(diff.only[1], key, (second?.documents ?? 0) - paired, [undefined, second]);
  }
}

export function diffCorpora(corpora: readonly Iterable<RecordBatch>[], options: DiffOptions): CorpusDiff {
  const { rows, examples, newFolder, partitionRecords = PARTITION_RECORDS, bufferBytes } = options;
  const partitions = Math.max(1, Math.ceil(rows / partitionRecords));
  using all = new Spill(partitions, RECORD_BYTES, newFolder, bufferBytes);
  using unmatched = new Spill(partitions, RECORD_BYTES, newFolder, bufferBytes);
  for (const [side, batches] of corpora.entries()) {
    let index = 0;
    for (const batch of batches) addRecords(batch, side, index++, all);
  }
  const none = (): Difference => ({ documents: 0, bytes: [0, 0], examples: [] });
  const diff: CorpusDiff = { same: 0, only: [none(), none()], changed: none() };
  for (let partition = 0; partition < partitions; partition++) diff.same += cancelEqual(all.take(partition), unmatched);
  for (let partition = 0; partition < partitions; partition++) pairById(unmatched.take(partition), diff, examples);
  return diff;
}
