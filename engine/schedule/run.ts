import { dirname } from 'node:path';
import { DataError } from '../../lib/messages/errors.js';
import { shownPath } from '../../lib/messages/paths.js';
import type { Executor } from '../executors/executor.js';
import { lockPathOf } from '../lock/file.js';
import { Lock } from '../lock/lock.js';
import type { Pipeline, StageNode } from '../pipeline/pipeline.js';
import { recipeNameOf } from '../pipeline/recipes.js';
import { Fingerprints } from '../store/fingerprints.js';
import { Format1Results } from '../store/format-1.js';
import { filePlace, History, type PipelinePlace, recipePlace } from '../store/history.js';
import { announce } from '../store/live-runs.js';
import { checkOverlaps } from '../store/ownership/overlap.js';
import type { Store } from '../store/store.js';
import { removeUnstored } from '../store/unstored.js';
import type { RunEvent } from './events.js';
import { Failures } from './failures.js';
import { Keeping } from './keeping.js';
import type { MadeTask } from './made.js';
import { RunRecorder } from './recorder.js';
import { Resolver } from './resolver.js';
import { Scheduler } from './scheduler.js';
import { StageRun, type StageServices } from './stage-run.js';
import { isLeftOutOfTrial } from './trial.js';
import { Upgrades } from './upgrades.js';

export interface RunOptions {
  readonly store: Store;
  /** The stages wanted, with all that they need. By default, every stage. */
  readonly targets?: readonly StageNode[];
  /** Those that the user named, whose rows a disk budget never frees. */
  readonly named?: readonly StageNode[];
  /** The most bytes that the stages' objects should take. */
  readonly disk?: number;
  /** The stages to run again although they are cached. */
  readonly forced?: readonly StageNode[];
  /** Without one the run is a plan: it finds what is cached, and runs nothing. */
  readonly executor?: Executor;
  readonly keepGoing?: boolean;
  readonly overwrite?: boolean;
  /**
   * Whether to look up every task, and remember which one made each shard, even for a stage whose manifest is cached.
   */
  readonly keepsTasks?: boolean;
  readonly onEvent?: (event: RunEvent) => void;
}

export function placeOf(store: Store, file: string): PipelinePlace {
  const recipe = recipeNameOf(file);
  return recipe ? recipePlace(recipe) : filePlace(store, file);
}

/** One pass over a pipeline. Branches that do not need one another go side by side. */
export class Run {
  /** In the pipeline's order. */
  readonly stages = new Map<string, StageRun>();
  readonly scheduler: Scheduler;
  readonly failures: Failures;
  readonly history: History;
  readonly resolver: Resolver;
  readonly store: Store;
  /** The manifest that a stage of this name had in a store of format 1. */
  readonly format1: (stage: string) => string | undefined;
  /** What the run did with the shared cache and the disk budget, once it has finished. */
  notes: readonly string[] = [];
  readonly #keeping: Keeping;
  readonly #lock?: Lock;
  #recorder?: RunRecorder;
  #leave?: () => void;

  constructor(
    readonly pipeline: Pipeline,
    private readonly options: RunOptions,
  ) {
    const executor = this.#executor;
    const { store, keepGoing = false, keepsTasks, targets, named, forced = [], disk, onEvent } = options;
    const { file, trial, workingFolder, isLocked } = pipeline.request;
    const lock = isLocked ? new Lock(lockPathOf(pipeline.request)) : undefined;
    this.#lock = lock;
    const emit = (event: RunEvent): void => {
      if (event.type === 'finished') this.#record(this.stage(event.stage));
      onEvent?.(event);
    };
    const format1 = new Format1Results(store);
    this.format1 = (stage) => (trial ? undefined : format1.manifestOf(file, stage));
    this.store = store;
    this.failures = new Failures(keepGoing, () => void executor?.saveWork());
    this.#keeping = new Keeping(store, disk, this.failures, (name) => this.stage(name));
    const onMade = store.shared || disk ? (tasks: MadeTask[]): void => this.#keeping.addTasks(tasks) : undefined;
    const untilRoom = (): Promise<void> => this.#keeping.untilRoom();
    this.scheduler = new Scheduler({ store, executor, failures: this.failures, emit, isLocked, onMade, untilRoom });
    this.history = History.of(store, placeOf(store, file));
    const fingerprints = new Fingerprints(store);
    const projectFolder = recipeNameOf(file) ? workingFolder : dirname(file);
    this.resolver = new Resolver({ store, fingerprints, projectFolder, isPlan: !executor, replayed: lock?.file });
    const services: StageServices = {
      ...{ store, trial, keepsTasks, named, lock, emit },
      keeping: this.#keeping,
      scheduler: this.scheduler,
      failures: this.failures,
      fingerprints,
      resolver: this.resolver,
      upgrades: new Upgrades(store, this.history, this.format1),
      projectFolder,
      info: { pipeline: file, store: store.root, overwrites: options.overwrite ?? false, isPlan: !executor },
      onRemoved: (paths) => this.#keeping.forget(paths),
      hold: (manifests) => this.#recorder?.hold(manifests),
      runOf: (name) => this.stage(name),
    };
    for (const node of targets ? pipeline.upTo(targets) : pipeline.nodes.values()) {
      if (trial && isLeftOutOfTrial(node)) continue;
      const stage = new StageRun(node, forced.includes(node), services);
      for (const need of node.needs) this.stage(need.name).dependants.push(stage);
      this.stages.set(node.name, stage);
    }
  }

  /** On a store that is read-only, a run can only find what is cached. */
  get #executor(): Executor | undefined {
    return this.options.store.isReadOnly ? undefined : this.options.executor;
  }

  stage(name: string): StageRun {
    return this.stages.get(name) as StageRun;
  }

  #record({ name, node, manifest, report }: StageRun): void {
    if (manifest) this.#recorder?.add({ name, group: node.group, manifest: manifest.id }, report.ran > 0);
  }

  /** Throws if the pipeline's files are wrong. Otherwise returns the failures, once all that could run has ended. */
  async finish(): Promise<readonly unknown[]> {
    const [{ store }, executor] = [this.options, this.#executor];
    const { request } = this.pipeline;
    const stages = [...this.stages.values()];
    if (executor)
      await checkOverlaps(
        this.pipeline,
        stages.map(({ node }) => node),
        store,
      );
    for (const stage of stages) await stage.params.check();
    if (executor) {
      this.#leave = announce(store);
      this.#recorder = new RunRecorder(this.history, store.runId, placeOf(store, request.file), request);
    }
    await this.#checkLock(stages);
    await Promise.all(stages.map((stage) => stage.ended()));
    this.notes = await this.#keeping.finish();
    if (executor && stages.every(({ manifest }) => manifest)) {
      removeUnstored(
        store,
        stages.flatMap(({ manifest, report }) => (report.ran > 0 && manifest) || []),
      );
      this.#recorder?.end('done');
    }
    const stale = this.options.executor && stages.find(({ staleness }) => staleness);
    if (stale) this.failures.add(stale.name, new DataError(`it has to run, but ${shownPath(store.root)} is read-only`));
    await this.stop();
    return this.failures.errors;
  }

  /** It may download a model, to learn its hash, so the run must have been announced. */
  async #checkLock(stages: readonly StageRun[]): Promise<void> {
    for (const stage of this.#lock ? stages : [])
      await this.#lock?.checkDefinition(stage).catch((error) => this.failures.add(stage.name, error));
    if (this.failures.errors.length > 0) this.failures.halt();
  }

  /** Ends the run now. With `saveWork`, long tasks first write their checkpoints. */
  async stop(saveWork = false): Promise<void> {
    this.failures.halt();
    if (this.#keeping.isPublishing) this.store.shared?.remote.close();
    this.#recorder?.end(this.failures.errors.length > 0 ? 'failed' : 'unfinished', this.failures.byStage);
    if (saveWork) await this.options.executor?.saveWork();
    await this.options.executor?.stop();
    this.#leave?.();
    this.store.removeTemporaries();
  }
}
