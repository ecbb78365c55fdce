import { z } from 'zod';
import type { StageProvenance } from '../../../../engine/lineage/provenance.js';
import type { Flow } from '../../../../engine/pipeline/stage.js';
import { allEnded } from '../../../../lib/algorithms/collections.js';
import type { ScoresBySplit } from '../../../../lib/metrics/runs.js';
import { readJson } from '../../../../lib/model/config-file.js';
import { CONFIG_FILE, textLengthOf } from '../../../../lib/model/folder.js';
import type { LogRow } from '../../../../lib/model/pretraining/trainer.js';
import { type Ancestor, ancestryOf, languagesOf } from './ancestry.js';
import { readLog, type Score, scoreRun } from './phases.js';

/** Gathers what a model's card says. */

/** The fields that every architecture has. */
const configSchema = z.object({
  model_type: z.string(),
  architectures: z.array(z.string()).min(1),
  num_hidden_layers: z.int(),
  hidden_size: z.int(),
  vocab_size: z.int(),
  id2label: z.record(z.string(), z.string()).optional(),
});

export interface Pretraining extends Ancestor {
  /** Absent if nothing had been logged by the kept step. */
  readonly logged: LogRow | null;
}

/** The run of a search whose weights were kept. */
export interface Tuning {
  readonly task: string;
  readonly dataset: string;
  readonly settings: Readonly<Record<'learning-rate' | 'batch' | 'seed' | 'epoch', number>>;
  readonly scores: readonly (Score & { readonly baseline?: number })[];
}

export interface ModelFacts {
  readonly config: z.infer<typeof configSchema>;
  /** The most tokens that it reads of a text. */
  readonly length: number;
  readonly stages: readonly StageProvenance[];
  readonly languages: readonly string[];
  /** The `pretrained` stage that the weights began with. */
  readonly published?: StageProvenance;
  /** From the first. */
  readonly pretraining: readonly Pretraining[];
  readonly tuning?: Tuning;
}

async function pretrainingOf({ gather, run }: Flow<unknown>, ancestor: Ancestor): Promise<Pretraining> {
  const { shards } = run.resultOf(ancestor.stage);
  const { summaries } = await gather<{ step?: number }, LogRow | null>(readLog, shards, { step: ancestor.step });
  return { ...ancestor, logged: summaries[0] };
}

/** The weights are the first seed's, and so is the first shard. */
async function tuningOf({ input, map }: Flow<unknown>, stage: StageProvenance): Promise<Tuning | undefined> {
  type Meta = Tuning['settings'] & { task: string; baseline?: ScoresBySplit; runs?: Tuning['settings'][] };
  const { task, baseline, runs, ...chosen } = input.meta as unknown as Meta;
  const settings = runs?.find((run) => run['learning-rate'] === chosen['learning-rate'] && run.batch === chosen.batch);
  if (!settings) return undefined;
  const { summaries } = await map<object, Score[]>(scoreRun, input.shards.slice(0, 1), {});
  const baselines = (baseline ?? {}) as Record<string, Record<string, number> | undefined>;
  const scores = summaries[0].map((score) => ({ ...score, baseline: baselines[score.split]?.[score.metric] }));
  const datasets = stage.inputs.filter(({ parameter }) => parameter === 'from').map(({ name }) => name);
  return { task, dataset: datasets.join(', '), settings, scores };
}

export async function factsOf(flow: Flow<unknown>): Promise<ModelFacts> {
  const [from] = flow.run.from;
  const stages = flow.run.provenance();
  const ancestry = ancestryOf(stages, from);
  const trained = ancestry.filter(({ stage }) => stage.use === 'train').reverse();
  return {
    config: readJson(flow.input.files[CONFIG_FILE], configSchema),
    length: textLengthOf(flow.input.files),
    stages,
    languages: languagesOf(stages, from),
    published: ancestry.find(({ stage }) => stage.use === 'pretrained')?.stage,
    pretraining: await allEnded(trained.map((ancestor) => pretrainingOf(flow, ancestor))),
    tuning: from.kind === 'predictions' ? await tuningOf(flow, ancestry[0].stage) : undefined,
  };
}
