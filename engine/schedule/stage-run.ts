import { allEnded } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import { isCorpus } from '../../schemas/kinds.js';
import { resultHashOf } from '../lock/describe.js';
import type { Lock } from '../lock/lock.js';
import { pickOutput } from '../pipeline/outputs.js';
import type { StageNode } from '../pipeline/pipeline.js';
import type { Flow, MapPhase, RunInfo } from '../pipeline/stage.js';
import { readIndex, writeIndex } from '../store/documents.js';
import {
  type Definition,
  findManifest,
  type Manifest,
  resultOf,
  type StoredManifest,
  shardsIn,
} from '../store/manifest.js';
import { addResult, droppedRows, noTotals, totalsOf } from '../store/totals.js';
import type { Placement, Resources } from '../task/spec.js';
import type { Input, Result, Shard } from '../task/values.js';
import { type Edge, edgesOf } from './definition.js';
import type { RunEvent, StageReport } from './events.js';
import { type Failures, Stale, type Staleness } from './failures.js';
import { FlowRun, type FlowServices, type Producer } from './flow.js';
import { placementFor } from './fusion.js';
import { joinInputs, pickPart } from './inputs.js';
import { isIntermediate, staysFreed } from './intermediate.js';
import type { Keeping } from './keeping.js';
import { fetchFlowFiles, storeResult } from './local-files.js';
import { cachedManifest, newManifest, resultKeyOf, stageKeyOf, type Upstream, withCurrentInputs } from './manifests.js';
import { runInfoOf } from './run-info.js';
import { StageParams } from './stage-params.js';
import { earlierResultOf, interruptedTraining, isCurrent, resumesMessage, standsMessage } from './standing.js';
import type { ScheduledTask, TaskOwner } from './tasks.js';
import { isCutInTrial } from './trial.js';
import type { Upgrades } from './upgrades.js';

export interface StageServices extends FlowServices {
  readonly failures: Failures;
  readonly upgrades: Upgrades;
  readonly keeping: Keeping;
  readonly lock?: Lock;
  /** The stages that the user asked for by name. It is not set for a command that only opens results. */
  readonly named?: readonly StageNode[];
  /** What the names of files in manifests are relative to. */
  readonly projectFolder: string;
  readonly info: Omit<RunInfo, 'stage' | 'from' | 'note' | 'provenance' | 'resultOf'>;
  readonly emit: (event: RunEvent) => void;
  /** Records that an unfinished training run reads these results of an earlier release, so that `gc` keeps them. */
  hold(manifests: readonly string[]): void;
  runOf(name: string): StageRun;
}

async function mapEveryShard({ map, input, params }: Flow<unknown>, phase: MapPhase<unknown>): Promise<Result> {
  const { shards } = await map(phase, input.shards, params);
  return { ...input, shards };
}

/** One stage in one run. It ends with a manifest: one that the store had, or the one that its flow makes. */
export class StageRun implements TaskOwner {
  readonly name: string;
  readonly resources?: Resources;
  readonly params: StageParams;
  readonly edges: readonly Edge[];
  /** The stages of this run that need this one. */
  readonly dependants: StageRun[] = [];
  /** What a stage writes outside the store is of no use to another machine. */
  readonly isPortable: boolean;
  isStored = true;
  /** Whether a disk budget may free its shards, or did in the run that this one goes on from. */
  isFreeable = false;
  manifest?: StoredManifest;
  /** The corrections of later versions that its result lacks, or that its unfinished training will. */
  missingCorrections: readonly string[] = [];
  /** Whether its result is an earlier release's, kept in spite of those corrections. */
  stands = false;
  /** Whether it was forced, and gave what it had given before. */
  isUnchanged = false;
  /** The manifests of earlier results that its unfinished training reads. */
  held: readonly string[] = [];
  /** Set when a plan finds that it has tasks to run. */
  staleness?: Staleness;
  /** The current pass through the stage's flow. It is dropped, to free memory, once no stage below needs it. */
  flow?: FlowRun;

  readonly #info: RunInfo;
  #ran = 0;
  #result?: Input;
  #objects?: Set<string>;
  #replay?: Promise<unknown>;
  #definition?: Promise<Definition>;
  #environment?: Promise<Record<string, string>>;
  #ended?: Promise<void>;
  #hasEnded = false;

  constructor(
    readonly node: StageNode,
    readonly isForced: boolean,
    readonly services: StageServices,
  ) {
    this.name = node.name;
    this.resources = node.options.resources;
    this.edges = edgesOf(node);
    this.isPortable = node.destinations.length === 0;
    this.#info = runInfoOf(this);
    this.params = new StageParams(node, services, this.#info, (source) => (this.flow as FlowRun).download(source));
    this.flow = new FlowRun(node, this, services, isForced);
  }

  get needsShards(): boolean {
    return this.isStored && !this.isFreeable;
  }

  need(name: string): StageRun {
    return this.services.runOf(name);
  }

  get needs(): StageRun[] {
    return this.node.needs.map(({ name }) => this.need(name));
  }

  /** The stages of this run that have this one in their `from`. */
  get consumers(): StageRun[] {
    return this.dependants.filter(({ node }) => node.from.includes(this.node));
  }

  /** The stage's result. The list of shards is read from the manifest only on demand, since a crawl's is long. */
  get result(): Input | undefined {
    if (this.manifest) this.#result ??= resultOf(this.services.store, this.manifest, this.name);
    return this.#result;
  }

  get input(): Input {
    return joinInputs(this.#inputsFrom((name) => this.need(name).result));
  }

  /** What it takes of each finished stage in `from`. */
  #inputsFrom(resultOfStage: (name: string) => Input | undefined): Input[] {
    const isTrial = this.services.trial !== undefined;
    return this.edges.slice(0, this.node.from.length).flatMap(({ name, folder }) => {
      const result = resultOfStage(name);
      if (!result || folder === undefined) return result ?? [];
      return this.need(name).node.stage.outputs ? pickOutput(result, folder, name, isTrial) : pickPart(result, folder);
    });
  }

  get rejects(): readonly Shard[] {
    return this.manifest ? [...shardsIn(this.services.store, this.manifest.rejects)] : [];
  }

  get producers(): readonly Producer[] {
    return this.flow?.producers ?? [];
  }

  get report(): StageReport {
    const totals = this.manifest ? totalsOf(this.manifest) : (this.flow?.totals ?? noTotals());
    const done = this.manifest ? totals.tasks : (this.flow?.doneTasks ?? 0);
    const warnings = this.stands ? [...totals.warnings, standsMessage(this)] : totals.warnings;
    return { ...totals, warnings, ran: this.#ran, cached: Math.max(0, done - this.#ran) };
  }

  countRan(): void {
    this.#ran++;
  }

  /** Once it is known, so is whether the stage is stored or freeable. */
  definition(): Promise<Definition> {
    const { node, services, params } = this;
    this.#definition ??= params.values().then(async (values) => {
      this.isStored = node.options.store ?? node.stage.store?.(values) ?? true;
      this.isFreeable = services.keeping.hasBudget && isIntermediate(this);
      const definition = await params.definition();
      if (!services.info.isPlan) services.upgrades.noteImports(definition);
      return definition;
    });
    return this.#definition;
  }

  /** The definition, or undefined if one of the stage's files has yet to be downloaded or cannot be read. */
  definitionIfKnown(): Promise<Definition | undefined> {
    return this.definition().catch(() => undefined);
  }

  environment(): Promise<Record<string, string>> {
    this.#environment ??= this.node.stage.process?.(this.#info.note, this.node.params as never) ?? Promise.resolve({});
    return this.#environment;
  }

  placement(): Promise<Placement> {
    return placementFor(this);
  }

  /** The task that made an object which this stage reads. Its own tasks are searched by its `flow`. */
  async producerOf(object: string): Promise<ScheduledTask | undefined> {
    const need = this.needs.find((one) => one.#outputs(object));
    return need && !need.stands ? (await need.#replayFlow()).owner.producerOf(object) : undefined;
  }

  #outputs(object: string): boolean {
    const { shards = [], files = {} } = this.result ?? {};
    this.#objects ??= new Set([...shards, ...Object.values(files)].map((item) => this.services.store.objectOf(item)));
    return this.#objects.has(object);
  }

  /** A manifest does not say which task made which shard. Going through the cached flow again does. */
  async #replayFlow(): Promise<FlowRun> {
    if (!this.flow) {
      this.flow = new FlowRun(this.node, this, this.services, false);
      this.#replay = this.#runOrBlameAbsence(this.flow, this.#upstream as Upstream);
    }
    const { flow } = this;
    await this.#replay;
    return flow;
  }

  /** Never throws: a failure goes to the run's failures, and leaves `manifest` unset. */
  ended(): Promise<void> {
    this.#ended ??= this.#run()
      .catch((error) => {
        if (error instanceof Stale) this.staleness = error.staleness;
        else this.services.failures.add(this.name, error);
      })
      .finally(() => {
        this.#hasEnded = true;
        for (const need of this.needs) need.#freeMemory();
      });
    return this.#ended;
  }

  #freeMemory(): void {
    if (this.services.keepsTasks || !this.manifest || !this.dependants.every((stage) => stage.#hasEnded)) return;
    this.#result = undefined;
    this.#objects = undefined;
    this.flow = undefined;
  }

  /** The manifests of the stages that this one needs, or undefined until all of them have finished. */
  get #upstream(): Upstream | undefined {
    const finished = this.needs.flatMap(({ name, manifest }) => (manifest ? [[name, manifest] as const] : []));
    return finished.length === this.needs.length ? new Map(finished) : undefined;
  }

  async #run(): Promise<void> {
    const { store, failures, emit } = this.services;
    await allEnded(this.needs.map((need) => need.ended()));
    if (failures.has(this.name)) return;
    const upstream = this.#upstream;
    const key = upstream && (await stageKeyOf(this, upstream));
    const last = key ? findManifest(store, readIndex(store, key)) : undefined;
    this.missingCorrections = [...new Set(this.needs.flatMap((need) => need.missingCorrections))];
    this.isFreeable ||= last?.isFreeable === true && staysFreed(this);
    const cached = key ? await cachedManifest(this, key, last) : undefined;
    const manifest =
      upstream && cached
        ? await this.#reuse(cached, upstream)
        : ((await this.#standingResult(upstream)) ?? (await this.#makeResult(upstream)));
    if (!manifest) return;
    const drift = this.services.lock?.checkResult(this, manifest);
    if (drift) this.#info.note(drift);
    const currentKey = this.stands || this.held.length > 0 ? undefined : key;
    const sharedKey = currentKey && manifest.isVolatile ? resultKeyOf(currentKey, resultHashOf(manifest)) : currentKey;
    for (const one of new Set([currentKey, sharedKey])) if (one) writeIndex(store, one, manifest.id);
    this.isUnchanged = this.isForced && manifest.digest === last?.digest;
    this.manifest = manifest;
    if (!this.#info.isPlan) this.services.keeping.addStage(this, manifest, sharedKey);
    emit({ type: 'finished', stage: this.name, report: this.report });
  }

  #reuse(manifest: Manifest, upstream: Upstream): Promise<StoredManifest> {
    this.flow = undefined;
    return withCurrentInputs(this, manifest, upstream);
  }

  /** A model or a download from an earlier release, which is kept although today's code would give another. */
  async #standingResult(upstream?: Upstream): Promise<StoredManifest | undefined> {
    const { manifest, missingCorrections = [] } = (await earlierResultOf(this)) ?? {};
    if (manifest && upstream && isCurrent(this, manifest, upstream))
      return this.node.stage.trains ? this.#reuse(manifest, upstream) : undefined;
    if (missingCorrections.length === 0) return undefined;
    this.stands = true;
    this.missingCorrections = missingCorrections;
    return manifest;
  }

  async #makeResult(today?: Upstream): Promise<StoredManifest | undefined> {
    const { info, hold } = this.services;
    const { upstream = today, earlier = [] } = (await interruptedTraining(this)) ?? {};
    if (!upstream) return undefined;
    if (earlier.length > 0) {
      this.held = earlier.map(({ manifest }) => manifest.id);
      this.missingCorrections = [
        ...new Set([...this.missingCorrections, ...earlier.flatMap(({ missingCorrections }) => missingCorrections)]),
      ];
      hold(this.held);
      if (!info.isPlan) this.#info.note(resumesMessage(this));
    }
    const flow = this.flow as FlowRun;
    const result = await this.#runOrBlameAbsence(flow, upstream);
    await storeResult(this, flow, result, upstream);
    flow.removeShuffleFiles();
    this.#result = result;
    return newManifest(this, flow, result, upstream);
  }

  /** A flow may open its files itself, so a locked file that is not there is the likely cause of its failure. */
  #runOrBlameAbsence(flow: FlowRun, upstream: Upstream): Promise<Input> {
    return this.runFlow(flow, upstream).catch(async (error) => {
      throw error instanceof Stale ? error : ((await this.params.absence()) ?? error);
    });
  }

  async runFlow(run: FlowRun, upstream: Upstream): Promise<Input> {
    const { node } = this;
    const results = new Map(
      [...upstream].map(([name, manifest]) => {
        const need = this.need(name);
        return [name, manifest === need.manifest ? need.result : resultOf(this.services.store, manifest, name)];
      }),
    );
    await this.definition();
    const params = await this.params.values(results);
    const inputs = this.#inputsFrom((name) => results.get(name));
    const input = joinInputs(inputs);
    await fetchFlowFiles(this, run, params, inputs);
    const flow = run.flow(params, input, inputs, this.#info);
    const made = await (node.stage.flow?.(flow) ?? mapEveryShard(flow, node.stage.phases.map as MapPhase<unknown>));
    const { shards = [], files = {}, meta = {} } = made;
    const trial = isCutInTrial(node) ? this.services.trial : undefined;
    const result = { kind: node.kind, shards: trial ? shards.slice(0, trial) : shards, files, meta };
    addResult(run.totals, result, inputs.length > 0 ? input : undefined);
    const { rowsIn, rows } = run.totals;
    const dropped = droppedRows(run.totals);
    const keepsRows = node.stage.keepsRows ?? (isCorpus(input.kind) && isCorpus(result.kind));
    if (keepsRows && rowsIn !== rows + dropped) {
      throw new DataError(
        `${rowsIn} rows came in, but ${rows} went out and ${dropped} were dropped. ` +
          'Count each dropped row with task.drop(reason), or set keepsRows to false.',
      );
    }
    return result;
  }
}
