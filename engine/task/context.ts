import { mkdirSync, rmSync } from 'node:fs';
import type { RecordBatch } from 'apache-arrow';
import { allEnded, sum } from '../../lib/algorithms/collections.js';
import { sha256OfParts } from '../../lib/algorithms/hashing.js';
import { sizeInMemory } from '../../lib/arrow/size.js';
import { concatBatches } from '../../lib/arrow/take.js';
import { decodeParquet, encodeParquet, encodeShard, fromIpc, toIpc } from '../../lib/formats/parquet.js';
import { DataError } from '../../lib/messages/errors.js';
import { withoutSecrets } from '../../lib/messages/secrets.js';
import type { Metrics } from '../../lib/model/training-metrics.js';
import { RELEASE } from '../../lib/system/release.js';
import type { Task } from '../pipeline/stage.js';
import { checkUnchanged } from '../store/fingerprints.js';
import { addCount, type Counts, type StoredFile, type TaskRecord } from '../store/record.js';
import type { Store } from '../store/store.js';
import { Journal } from './journal.js';
import { checkpointKeyOf, describe } from './key.js';
import { type Piece, storePieces } from './pieces.js';
import type { TaskEvent, Work } from './spec.js';
import type { Json, Shard } from './values.js';
import { recordedWarning } from './warnings.js';
import { versionOfCheckpoints } from './work-folder.js';

const PROGRESS_INTERVAL_MS = 200;

export function readBatch(store: Store, shard: Shard): RecordBatch {
  const bytes = store.readShard(shard);
  return shard.format === 'parquet' ? decodeParquet(bytes) : fromIpc(bytes);
}

interface Encoded {
  readonly parts: readonly Uint8Array[];
  readonly size: number;
  readonly hash: string;
}

function hashed(parts: readonly Uint8Array[]): Encoded {
  return { parts, size: sum(parts, ({ length }) => length), hash: sha256OfParts(parts) };
}

export interface TaskServices {
  readonly store: Store;
  readonly run: string;
  readonly signal: AbortSignal;
  readonly report: (event: TaskEvent) => void;
}

/** The `Task` that a phase is given. It collects what the phase makes, then commits the record. */
export class TaskContext implements Task {
  readonly params: unknown;
  readonly signal: AbortSignal;
  readonly keepsRejects: boolean;
  inbox?: RecordBatch;

  readonly #shards: Shard[] = [];
  readonly #sent: Piece[] = [];
  readonly #rejects: Shard[] = [];
  readonly #files = new Map<string, string>();
  readonly #dropped: Counts = {};
  readonly #counts: Record<string, Counts> = {};
  readonly #warnings = new Set<string>();
  readonly #journal?: Journal;
  #recorded?: readonly Shard[];
  #summary?: Json;
  #download?: StoredFile;
  #workFolder?: string;
  #started = performance.now();
  #lastProgress = 0;

  constructor(
    private readonly work: Work & { readonly key: string; readonly storesShards: boolean },
    private readonly services: TaskServices,
    private readonly runFused: (shard: Shard, batch: RecordBatch) => Promise<void>,
  ) {
    this.params = work.params;
    this.signal = services.signal;
    this.keepsRejects = work.stage.keepsRejects;
    // A source task can resume from its journal only if the file's content is known, and so sure to give the same
    // shards.
    const source = 'source' in work.input ? work.input.source : undefined;
    if (source?.stamp || source?.expectedSha256 || source?.listedVersion) {
      this.#journal = new Journal(`${services.store.workPath(work.key)}.journal`);
    }
  }

  async emit(batch: RecordBatch, folder?: string): Promise<void> {
    const { store } = this.services;
    this.#checkColumns(batch);
    const index = this.#shards.length;
    // Most files make one shard, and need no journal.
    const journal = index > 0 ? this.#journal : undefined;
    let shard = journal?.committed(index);
    let storing = Promise.resolve();
    if (!shard || (this.work.storesShards && !store.has(shard))) {
      const encoded = this.#encode(batch, index);
      shard = { ...this.#shardOf(batch, encoded), folder };
      // What came from a changed file must not be remembered under the hash of the file as it was.
      if (journal) this.checkSource();
      journal?.commit(index, shard);
      if (this.work.storesShards) storing = store.putInBackground(shard, encoded.parts);
    }
    this.#shards.push(shard);
    await allEnded([storing, this.#runFusedUntimed(shard, batch)]);
  }

  async #runFusedUntimed(shard: Shard, batch: RecordBatch): Promise<void> {
    const paused = performance.now();
    await this.runFused(shard, batch);
    this.#started += performance.now() - paused;
  }

  checkSource(): void {
    const { input } = this.work;
    if ('source' in input && input.source.stamp) checkUnchanged(input.source.location, input.source.stamp);
  }

  #checkColumns(batch: RecordBatch): void {
    for (const [name, type] of Object.entries(this.work.stage.columns)) {
      const found = batch.schema.fields.find((field) => field.name === name)?.type;
      if (String(found) !== type) {
        throw new DataError(`its output needs a column "${name}" of type ${type}, but has ${found ?? 'none'}`);
      }
    }
  }

  /** A task that is run again for a shard must give the bytes that its record names, whichever writer made them. */
  #encode(batch: RecordBatch, index: number): Encoded {
    const { stage, key } = this.work;
    // A dataset is small, and other bytes for the same sentences would make every stored run on it look out of date.
    if (stage.isDataset) return hashed([encodeParquet(batch, stage.compression)]);
    // A user's stage may have changed a column in place, so that the pages that it was read from no longer hold it.
    const encoded = hashed(encodeShard(batch, stage.compression, { reusesPages: stage.code === undefined }));
    if (index === 0) this.#recorded = this.services.store.readRecord(key)?.shards;
    const recorded = this.#recorded?.[index]?.sha256;
    if (!recorded || recorded === encoded.hash) return encoded;
    const general = hashed([encodeParquet(batch, stage.compression)]);
    return recorded === general.hash ? general : encoded;
  }

  #shardOf(batch: RecordBatch, { size, hash }: Encoded, isReject = false): Shard {
    return {
      format: 'parquet',
      sha256: hash,
      size,
      rows: batch.numRows,
      // Stages cut and draw shards by this size, which a user's other columns must not change.
      bytes: sizeInMemory(batch, isReject ? undefined : Object.keys(this.work.stage.columns)),
    };
  }

  send(batch: RecordBatch, channel = ''): void {
    this.#sent.push({ channel, rows: batch.numRows, bytes: toIpc(batch) });
  }

  file(name: string): string {
    const path = this.services.store.temporaryPath();
    this.#files.set(name, path);
    return path;
  }

  summarise(summary: Json): void {
    this.#summary = summary;
  }

  read(shard: Shard): RecordBatch {
    return readBatch(this.services.store, shard);
  }

  pathOf(shard: Shard): string {
    return this.services.store.objectPath(shard);
  }

  downloaded(file: StoredFile): void {
    this.#download = file;
  }

  readJoined(shards: readonly Shard[]): RecordBatch {
    return concatBatches(shards.map((shard) => this.read(shard)));
  }

  workFolder(): string {
    if (this.#workFolder) return this.#workFolder;
    const { stage, checkpointParams } = this.work;
    const folder = this.services.store.workPath(checkpointKeyOf(this.work));
    mkdirSync(folder, { recursive: true });
    const version = checkpointParams === undefined ? stage.version : versionOfCheckpoints(folder, stage.version);
    if (version < stage.version) {
      const lack = `its first steps lack version ${stage.version}. To take that, run it with --force`;
      this.warn(`it went on from a checkpoint of version ${version} of ${stage.name}, so ${lack}`);
    }
    this.#workFolder = folder;
    return folder;
  }

  drop(reason: string, rows = 1): void {
    addCount(this.#dropped, reason, rows);
  }

  count(group: string, name: string, amount = 1): void {
    if (amount === 0) return;
    this.#counts[group] ??= {};
    addCount(this.#counts[group], name, amount);
  }

  reject(rejects: RecordBatch): void {
    const encoded = hashed(encodeShard(rejects, this.work.stage.compression));
    const shard = this.#shardOf(rejects, encoded, true);
    this.services.store.putBytes(shard, encoded.parts);
    this.#rejects.push(shard);
  }

  warn(message: string): void {
    this.#warnings.add(withoutSecrets(recordedWarning(message, this.work)));
  }

  note(message: string): void {
    this.services.report({ type: 'note', stage: this.work.stage.label, message });
  }

  progress(done: number, total: number, detail?: string): void {
    if (performance.now() - this.#lastProgress < PROGRESS_INTERVAL_MS) return;
    this.#lastProgress = performance.now();
    this.services.report({ type: 'progress', stage: this.work.stage.label, done, total, detail });
  }

  metrics(metrics: Metrics): void {
    this.services.report({ type: 'metrics', stage: this.work.stage.label, ...metrics });
  }

  commit(trains?: boolean): void {
    const { store, run } = this.services;
    const record: TaskRecord = {
      description: describe(this.work),
      shards: this.#shards,
      sent: storePieces(store, this.#sent),
      rejects: this.#rejects,
      files: Object.fromEntries([...this.#files].map(([name, path]) => [name, store.putFile(path)])),
      summary: this.#summary,
      dropped: this.#dropped,
      counts: this.#counts,
      warnings: [...this.#warnings],
      seconds: Math.round(performance.now() - this.#started) / 1000,
      download: this.#download,
      run,
      release: RELEASE,
      trains,
    };
    store.writeJson(store.recordPath(this.work.key), record);
    this.#journal?.remove();
    if (this.#workFolder) rmSync(this.#workFolder, { recursive: true, force: true });
  }
}
