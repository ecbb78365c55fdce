import type { FileRef, Json, Shard } from '../task/values.js';

/** Stored forms hold no path, so that a store can be moved. */
export type StoredFile = Pick<FileRef, 'sha256' | 'size'>;

export type Counts = Record<string, number>;

/** What a finished task leaves in the store. */
export interface TaskRecord {
  /** What the key is the hash of. */
  readonly description: Json;
  readonly shards: Shard[];
  readonly sent: (Shard & { readonly channel: string })[];
  readonly rejects: Shard[];
  readonly files: Record<string, StoredFile>;
  readonly summary?: Json;
  readonly dropped: Counts;
  readonly counts: Record<string, Counts>;
  readonly warnings: string[];
  readonly seconds: number;
  /** What its source's URL gave. */
  readonly download?: StoredFile;
  /** The run that made it, and the version of affinage. A record of format 1 has neither. */
  readonly run?: string;
  readonly release?: string;
  readonly trains?: boolean;
}

/** The only version of affinage that wrote stores of format 1. */
export const FORMAT_1_RELEASE = '0.1.0';

/** Adds to a count. Names come from the data, where `constructor` is a word like any other. */
export function addCount(counts: Counts, name: string, amount: number): void {
  if (amount === 0) return;
  if (Object.hasOwn(counts, name)) counts[name] += amount;
  else Object.defineProperty(counts, name, { value: amount, enumerable: true, writable: true });
}

/** Every object that a task made. */
export function outputsOf(record: TaskRecord): (StoredFile | Shard)[] {
  return [...record.shards, ...record.sent, ...record.rejects, ...Object.values(record.files)];
}

/** The objects without which a task does not count as done. Its shuffle files are made again if they are needed. */
export function keptOutputsOf(record: TaskRecord, withShards: boolean): (StoredFile | Shard)[] {
  return [...(withShards ? record.shards : []), ...record.rejects, ...Object.values(record.files)];
}
