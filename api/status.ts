import { dirname, resolve } from 'node:path';
import { lostStages } from '../engine/lineage/runs.js';
import { StageLink } from '../engine/pipeline/links.js';
import type { MissingVariable } from '../engine/pipeline/located.js';
import { outputFolder, outputName } from '../engine/pipeline/outputs.js';
import { missingVariablesOf, type Pipeline, type StageNode } from '../engine/pipeline/pipeline.js';
import { recipeNameOf } from '../engine/pipeline/recipes.js';
import type { StageReport } from '../engine/schedule/events.js';
import { planOf, type StagePlan, waitsFor } from '../engine/schedule/plan.js';
import type { RunOptions } from '../engine/schedule/run.js';
import { pipelineAt, type RecordedStage, type RunRecord } from '../engine/store/history.js';
import { readManifest, resultOf, type StoredManifest, shardsIn } from '../engine/store/manifest.js';
import type { Store } from '../engine/store/store.js';
import { totalsOf } from '../engine/store/totals.js';
import { readBatch } from '../engine/task/context.js';
import type { Input, Shard } from '../engine/task/values.js';
import { rowsOf } from '../lib/arrow/cells.js';
import { Attempts, type Failure, type Training } from './attempts.js';
import { findCached } from './open.js';

/** What a report needs to know of a stage. A manifest can give it, as well as a pipeline. */
export interface StageOutline
  extends Pick<StageNode, 'name' | 'group' | 'kind' | 'params' | 'links' | 'origin' | 'pickedOutputs'> {
  readonly stage: { readonly name: string };
  readonly spec: Pick<StageNode['spec'], 'keepsRejects' | 'code'>;
  readonly from: readonly StageOutline[];
  readonly needs: readonly StageOutline[];
}

/** Where a stage stands. It has no `report` if it waits, directly or not, for a required variable. */
export interface StageStatus<Node extends StageOutline = StageOutline> {
  readonly name: string;
  readonly node: Node;
  readonly plan: StagePlan;
  readonly report?: StageReport;
  readonly result?: Input;
  readonly rejects?: readonly Shard[];
  readonly manifest?: StoredManifest;
  /** How its last attempt failed, if it is not done. */
  readonly failure?: Failure;
  /** Its training runs that have begun and not ended. */
  readonly training?: readonly Training[];
}

/** Which run a status describes. */
export interface StatusContext extends Pick<RunRecord, 'set' | 'trial'> {
  /** The run that `--at` picked, or else the newest that had these `--set`s. */
  readonly run?: RunRecord;
  readonly isEarlier?: boolean;
  readonly isLive?: boolean;
  /** What the names of files in manifests are relative to. */
  readonly folder: string;
}

/** What `plan` and `report` show: the wanted stages and all that they need, in order, however far they have come. */
export class PipelineStatus<Node extends StageOutline = StageOutline> {
  readonly stages: readonly StageStatus<Node>[];

  constructor(
    private readonly byName: ReadonlyMap<string, StageStatus<Node>>,
    readonly missingVariables: readonly MissingVariable[],
    readonly store: Store,
    readonly context: StatusContext,
  ) {
    this.stages = [...byName.values()];
  }

  of({ name }: { name: string }): StageStatus<Node> {
    return this.byName.get(name) as StageStatus<Node>;
  }

  /** The shards that a stage takes from those in its `from`, as far as they are done. */
  inputOf({ from, pickedOutputs }: StageOutline): Shard[] {
    return from.flatMap((input, at) => {
      const [shards, output] = [this.of(input).result?.shards ?? [], pickedOutputs[at]];
      return output === undefined ? shards : shards.filter(({ folder }) => folder === outputFolder(output));
    });
  }

  /** All the rows of a stage that has few. There are none until it is done. */
  rows<Row>({ result }: Pick<StageStatus, 'result'>): Row[] {
    const stored = result?.shards.filter((shard) => this.store.has(shard)) ?? [];
    return stored.flatMap((shard) => rowsOf<Row>(readBatch(this.store, shard)));
  }
}

export async function statusOfPipeline(
  pipeline: Pipeline,
  options: Omit<RunOptions, 'executor'>,
): Promise<PipelineStatus<StageNode>> {
  const nodes = pipeline.upTo(options.targets ?? pipeline.select([]));
  const targets = new Set(pipeline.withAllVariables(nodes));
  const run = await findCached(pipeline, { ...options, targets: [...targets] });
  const plans = await planOf(run);
  const attempts = new Attempts(options.store, run.history, pipeline.request);
  const statusOf = (node: StageNode): StageStatus<StageNode> => {
    const { name } = node;
    const plan = plans.get(name);
    if (plan) {
      const stage = run.stage(name);
      const training = attempts.trainingIn(stage.staleness?.workFolders ?? []);
      const failure = stage.manifest ? undefined : attempts.failureOf(name, training);
      return {
        ...{ name, node, plan, training, failure, report: stage.report, manifest: stage.manifest },
        get result(): Input | undefined {
          return stage.result;
        },
        get rejects(): readonly Shard[] {
          return stage.rejects;
        },
      };
    }
    const variables = new Set(missingVariablesOf(node).map(({ variable }) => `the variable ${variable}`));
    const unfinished = node.needs.map((need) => need.name).filter((need) => plans.get(need)?.state !== 'cached');
    return {
      name,
      node,
      plan: { state: 'waiting', run: 0, cached: 0, why: [waitsFor([...variables, ...unfinished])] },
    };
  };
  const missingVariables = new Map(nodes.flatMap(missingVariablesOf).map((missing) => [missing.variable, missing]));
  // A trial leaves some stages out.
  const shown = nodes.filter((node) => !targets.has(node) || plans.has(node.name));
  const [{ file, set, trial, workingFolder }, [last]] = [pipeline.request, attempts.runs];
  const folder = recipeNameOf(file) ? workingFolder : dirname(file);
  return new PipelineStatus(
    new Map(shown.map((node) => [node.name, statusOf(node)])),
    [...missingVariables.values()],
    options.store,
    { set, trial, folder, run: last, isLive: last && attempts.isLive(last) },
  );
}

/** The wanted stages of an earlier run, and those that they read. */
export function statusOfRun(store: Store, run: RunRecord, wanted: readonly RecordedStage[]): PipelineStatus {
  const recorded = new Map(run.stages.map((stage) => [stage.name, stage]));
  const lost = lostStages(store, run);
  const statuses = new Map<string, StageStatus>();
  const folder = dirname(resolve(pipelineAt(store, run.pipeline)));
  const seen = new Set<string>();
  const visit = ({ name, group, manifest: id }: RecordedStage): StageOutline | undefined => {
    if (seen.has(name)) return statuses.get(name)?.node;
    seen.add(name);
    const manifest = readManifest(store, id);
    const { definition, kind, totals } = manifest;
    const inputs = manifest.inputs.flatMap((input) => {
      // A store of format 1 did not keep the names of the stages among the parameters.
      const stage = recorded.get(input.name) ?? run.stages.find((one) => one.manifest === input.manifest);
      const node = stage && visit(stage);
      return node ? { ...input, node } : [];
    });
    const from = inputs.filter(({ parameter }) => parameter === 'from');
    const linked = inputs.filter(({ parameter }) => parameter !== 'from');
    const origin = { place: name, folder, prefix: '' };
    const partOf = (input: (typeof inputs)[number]): string | undefined =>
      Object.entries((input.manifest && readManifest(store, input.manifest).parts) || {}).find(
        ([, folder]) => folder === input.folder,
      )?.[0];
    const node = {
      ...{ name, group, kind, origin, stage: { name: definition.use }, spec: definition },
      params: { ...definition.settings, ...Object.fromEntries(linked.map(({ parameter, name }) => [parameter, name])) },
      links: linked.map((input) => new StageLink(origin, input.node.name, [input.node.kind], partOf(input))),
      from: from.map(({ node }) => node),
      pickedOutputs: from.map((input) => input.folder && outputName(input.folder)),
      needs: [...new Set(inputs.map(({ node }) => node))],
    };
    const report = { ...totalsOf(manifest), ran: 0, cached: totals.tasks };
    const why = ['its rows or files are no longer in the store'];
    statuses.set(
      name,
      lost.includes(name)
        ? { name, node, report, plan: { state: 'stale', run: 0, cached: 0, why } }
        : {
            ...{ name, node, report, manifest, plan: { state: 'cached', run: 0, cached: totals.tasks, why: [] } },
            result: resultOf(store, manifest, name),
            rejects: [...shardsIn(store, manifest.rejects)],
          },
    );
    return node;
  };
  for (const stage of wanted) visit(stage);
  return new PipelineStatus(statuses, [], store, { set: run.set, trial: run.trial, folder, run, isEarlier: true });
}
