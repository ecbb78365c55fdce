import { rmSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { groupBy, lazy, sum } from '../../lib/algorithms/collections.js';
import { isRemote } from '../../lib/messages/paths.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { AnyPhase, CallOptions, Flow, Outputs, RunInfo } from '../pipeline/stage.js';
import type { Fingerprints } from '../store/fingerprints.js';
import { FORMAT_1_RELEASE, type StoredFile, type TaskRecord } from '../store/record.js';
import type { Store } from '../store/store.js';
import { addTask, noTotals } from '../store/totals.js';
import { engineStage } from '../task/engine-phases.js';
import { keyOf } from '../task/key.js';
import type { Work } from '../task/spec.js';
import type { FileRef, Input, Shard, Source } from '../task/values.js';
import { shownWarning } from '../task/warnings.js';
import { fileOf, localFile, remoteSource } from './files.js';
import type { Resolver } from './resolver.js';
import type { Scheduler } from './scheduler.js';
import { deliver, partition, type Shuffler } from './shuffle.js';
import { askerFor } from './stage-files.js';
import { type Call, type ScheduledTask, TaskGroup, type TaskOwner, type WorkList } from './tasks.js';
import { firstSources, isCutInTrial } from './trial.js';

/**
 * A stage's shuffle files are removed when it ends, apart from two kinds that stay if they are small. What each input
 * shard sent stays, so that one more input shard costs one more task. The inboxes stay, which hold the rows that
 * `route` delivered to each shard, so that a lost output shard costs one task.
 */
const KEPT_SHARE = 0.5;
const SMALL_FIRST_PASS_BYTES = 1_000_000;
const SMALL_INBOX_BYTES = 256_000_000;

/**
 * By default V8 lets its heap grow to several times the live data. With this many shards in memory, more frequent
 * collections are the lesser cost.
 */
const MANY_SHARDS = 100_000;
const FRUGAL_HEAP = '--heap-growing-percent=15';

export interface FlowServices {
  readonly store: Store;
  readonly scheduler: Scheduler;
  readonly fingerprints: Fingerprints;
  readonly resolver: Resolver;
  readonly trial?: number;
  /** Hears of the shuffle files that a flow has removed, by path. */
  readonly onRemoved: (paths: Iterable<string>) => void;
  /**
   * Whether to look up every task, and remember which one made each shard, even for a stage whose manifest is cached.
   * `trace` and `verify` need that.
   */
  readonly keepsTasks?: boolean;
}

/** A finished task, with the shards that it gave. */
export interface Producer {
  readonly work: Work;
  readonly shards: readonly Shard[];
  readonly rejects: readonly Shard[];
}

interface Completed<Summary> extends Outputs<Summary> {
  readonly allSent: TaskRecord['sent'];
}

/** One pass through a stage's flow: turns its calls into tasks, and adds up what they report. */
export class FlowRun {
  readonly groups: TaskGroup[] = [];
  readonly totals = noTotals();
  readonly rejects: Shard[] = [];
  readonly releases = new Set<string>();
  /** The task behind each output shard. It is filled only if the run has `keepsTasks`. */
  readonly producers: Producer[] = [];
  /** What each URL gave, and the local files that the flow found by itself. */
  readonly filesRead = new Map<string, Partial<StoredFile>>();
  /** Whether one of the stage's own phases streams a URL. */
  downloads = false;
  /** Whether the flow looked at something that is not among its parameters and inputs. */
  isVolatile = false;

  /** Shuffle files that no later run will need, by path. */
  readonly #disposableFiles = new Set<string>();
  /** For the groups that have been searched, the task behind each object. */
  readonly #producerIndex = new Map<TaskGroup, Map<string, number>>();
  #hasRun = false;
  readonly owner: TaskOwner;

  constructor(
    private readonly node: StageNode,
    stage: TaskOwner,
    private readonly services: FlowServices,
    isForced: boolean,
  ) {
    this.owner = {
      name: stage.name,
      resources: stage.resources,
      downloadsAtOnce: node.stage.downloadsAtOnce,
      isForced,
      isPortable: stage.isPortable,
      get needsShards(): boolean {
        return stage.needsShards;
      },
      countRan: () => {
        this.#hasRun = true;
        stage.countRan();
      },
      placement: () => stage.placement(),
      environment: () => stage.environment(),
      // A task that passes its input through unchanged cannot be what makes that input again.
      producerOf: async (object) => (await stage.producerOf(object)) ?? this.#ownProducerOf(object),
    };
  }

  #ownProducerOf(object: string): ScheduledTask | undefined {
    for (const group of this.groups) {
      let index = this.#producerIndex.get(group);
      if (!index) {
        index = new Map();
        for (let at = group.objects.length - 1; at >= 0; at--) index.set(group.objects[at], group.producers[at]);
        if (group.isComplete) this.#producerIndex.set(group, index);
      }
      const task = index.get(object);
      if (task !== undefined) return group.taskAt(task);
    }
    return undefined;
  }

  get doneTasks(): number {
    return sum(this.groups, (group) => group.doneTasks);
  }

  /** Whether any task that runs in a process of its own, as training does, has finished. */
  get hasTrained(): boolean {
    return this.groups.some(({ call, doneTasks }) => call.needsProcess && doneTasks > 0);
  }

  /** The keys of the finished tasks, in an order that does not depend on which call of the flow ended first. */
  *keys(): Generator<string> {
    const filled = this.groups.filter(({ works }) => works.length > 0);
    for (const group of filled.sort((left, right) => (left.keyAt(0) < right.keyAt(0) ? -1 : 1)))
      yield* group.doneKeys();
  }

  async #complete<Summary>(works: WorkList, call: Call): Promise<Completed<Summary>> {
    const { store, scheduler, trial } = this.services;
    const allSent: TaskRecord['sent'] = [];
    const byChannel = lazy(() => groupBy(allSent, (piece) => piece.channel));
    const outputs: Completed<Summary> = {
      shards: [],
      files: {},
      summaries: [],
      allSent,
      sent: (channel = '') => [...(byChannel().get(channel) ?? [])],
    };
    const take = (record: TaskRecord, work: Work): void => {
      this.#tally(record, work);
      for (const shard of record.shards)
        if (outputs.shards.push(shard) === MANY_SHARDS) setFlagsFromString(FRUGAL_HEAP);
      for (const piece of record.sent) {
        allSent.push(piece);
        this.#disposableFiles.add(store.objectPath(piece));
      }
      for (const [file, stored] of Object.entries(record.files))
        outputs.files[file] = store.locate(stored, `${this.node.name}/${file}`);
      outputs.summaries.push(record.summary as Summary);
    };
    const complete = async (round: WorkList): Promise<number> => {
      const group = new TaskGroup(this.owner, call, round);
      this.groups.push(group);
      await scheduler.complete(group, take);
      group.isComplete = true;
      return outputs.shards.length;
    };
    const first = works.length > 0 ? works.at(0) : undefined;
    const isCut = trial && isCutInTrial(this.node) && first?.stage === this.node.spec && 'source' in first.input;
    await (isCut ? firstSources(works, trial, complete) : complete(works));
    return outputs;
  }

  #tally(record: TaskRecord, work: Work): void {
    const { shards, rejects } = record;
    addTask(this.totals, { ...record, warnings: record.warnings.map((warning) => shownWarning(warning, work)) });
    this.releases.add(record.release ?? FORMAT_1_RELEASE);
    for (const shard of rejects) this.rejects.push(shard);
    if (this.services.keepsTasks && shards.length + rejects.length > 0) this.producers.push({ work, shards, rejects });
    if (!('source' in work.input && isRemote(work.input.source.location))) return;
    const { location, expectedSha256 } = work.input.source;
    this.filesRead.set(location, record.download ?? record.files.download ?? { sha256: expectedSha256 });
    this.downloads ||= work.stage.name === this.node.spec.name;
  }

  #run<Item, Summary>(
    run: AnyPhase,
    items: readonly Item[],
    inputOf: (item: Item, index: number) => Work['input'],
    params: unknown,
    { onThread, reusesProcess, isCurrent, keyParams, checkpointParams }: CallOptions<Summary> = {},
  ): Promise<Completed<Summary>> {
    const { stage, spec } = this.node;
    const phase = Object.keys(stage.phases).find((name) => stage.phases[name] === run);
    if (!phase) throw new Error(`the flow of ${stage.name} calls ${run.name}, which is not among its phases`);
    const needsProcess = stage.process !== undefined && !onThread;
    this.isVolatile ||= isCurrent !== undefined;
    const shared = { stage: spec, phase, params, keyParams, checkpointParams };
    const works = { length: items.length, at: (index: number) => ({ ...shared, input: inputOf(items[index], index) }) };
    const call = { needsProcess, reusesProcess, canFuse: !needsProcess, isCurrent: isCurrent as Call['isCurrent'] };
    return this.#complete(works, call);
  }

  readonly #shuffler: Shuffler = {
    scatter: async (groups, params) => {
      const stage = engineStage(this.node.name);
      const works = groups.map((input) => ({ stage, phase: 'scatter', params, input }));
      return groupBy((await this.#complete(works, {})).allSent, (piece) => Number(piece.channel));
    },
    release: (pieces) => this.#remove(new Set(pieces.map((piece) => this.services.store.objectPath(piece)))),
  };

  #downloadOf(source: Source): Work {
    return { stage: engineStage(this.node.name), phase: 'download', params: null, input: { source } };
  }

  #hasDownloaded(source: Source): boolean {
    const { store } = this.services;
    const file = store.readRecord(keyOf(this.#downloadOf(source)))?.files.download;
    return !this.owner.isForced && file !== undefined && store.isAvailable(file);
  }

  async download(source: Source): Promise<FileRef> {
    const { files } = await this.#complete([this.#downloadOf(source)], {});
    return { ...files.download, name: source.location };
  }

  /** A flow opens the file by itself, so a record from the shared cache is not enough. */
  async #onDisk(source: Source): Promise<FileRef> {
    const downloaded = await this.download(source);
    await this.services.scheduler.restore([downloaded], this.owner);
    return downloaded;
  }

  async #file(location: string, headers?: Record<string, string>): Promise<FileRef> {
    if (isRemote(location)) return this.#onDisk(remoteSource(location, headers));
    const file = await localFile(location, this.services.fingerprints);
    this.isVolatile = true;
    this.filesRead.set(location, file);
    return file;
  }

  async #find(
    address: string,
    note: RunInfo['note'],
    beforeDownload?: () => Promise<void>,
  ): Promise<FileRef | undefined> {
    this.isVolatile = true;
    const source = await this.services.resolver.optional(address, askerFor(this.node, note));
    if (!source) return undefined;
    if (!isRemote(address)) {
      this.filesRead.set(address, fileOf(source));
      return fileOf(source);
    }
    if (!this.#hasDownloaded(source)) await beforeDownload?.();
    return this.#onDisk(source);
  }

  flow<Params>(params: Params, input: Input, inputs: readonly Input[], run: RunInfo): Flow<Params> {
    return {
      run,
      params,
      input,
      inputs,
      isTrial: this.services.trial !== undefined,
      source: (phase, sources, params, options) => this.#run(phase, sources, (source) => ({ source }), params, options),
      map: async (phase, shards, params, options) => {
        const inputOf = (group: Shard | readonly Shard[], index: number): Work['input'] => ({
          joined: [group].flat(),
          inbox: options?.inboxes?.[index],
        });
        const outputs = await this.#run(phase, shards, inputOf, params, options);
        if (shards === input.shards || options?.keepsSent)
          this.#keepIfSmall(outputs.allSent, shards.flat(), SMALL_FIRST_PASS_BYTES);
        return outputs;
      },
      exchange: async (phase, sent, params) =>
        this.#run(phase, await partition(sent, this.#shuffler), (group) => group, params),
      route: async (sent, count) => {
        const inboxes = await deliver(sent, count, this.#shuffler);
        this.#keepIfSmall(inboxes.flat(), input.shards, SMALL_INBOX_BYTES);
        return inboxes;
      },
      gather: (phase, shards, params, options) =>
        this.#run(phase, [shards], (gathered) => ({ gathered }), params, options),
      file: (location, headers) => this.#file(location, headers),
      hasDownloaded: (url) => this.#hasDownloaded(remoteSource(url)),
      find: (address, beforeDownload) => this.#find(address, run.note, beforeDownload),
      pin: (name, find) => {
        this.isVolatile = true;
        return this.services.resolver.pin(name, find);
      },
      remote: (url): Source => remoteSource(url),
    };
  }

  #keepIfSmall(pieces: readonly Shard[], input: readonly Shard[], smallBytes: number): void {
    const mostKept = Math.max(smallBytes, KEPT_SHARE * sum(input, (shard) => shard.bytes));
    if (sum(pieces, (piece) => piece.size) > mostKept) return;
    for (const piece of pieces) this.#disposableFiles.delete(this.services.store.objectPath(piece));
  }

  /** Removes the shuffle files of a stage that has finished. */
  removeShuffleFiles(): void {
    this.#remove(this.#disposableFiles);
  }

  #remove(paths: ReadonlySet<string>): void {
    if (!this.#hasRun) return;
    for (const path of paths) rmSync(path, { force: true });
    this.services.onRemoved(paths);
  }
}
