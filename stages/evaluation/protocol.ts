import { z } from 'zod';
import type { Cost } from '../../engine/pipeline/forecast.js';
import { choice } from '../../engine/pipeline/params.js';
import type { Flow, GatherPhase, Outputs } from '../../engine/pipeline/stage.js';
import type { FileRef, Result } from '../../engine/task/values.js';
import { allEnded } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import type { TaskName } from '../../lib/metrics/metrics.js';
import type { ScoresBySplit } from '../../lib/metrics/runs.js';
import type { Hyperparameters } from '../../lib/model/downstream/trainer.js';
import { clip, runtimeParams } from '../model/runtime-params.js';
import { type Diverged, type RunSummary, survey } from './phases.js';

/**
 * The paper's protocol, for `fine-tune` and `train-head`. The first seed tries every learning rate and batch, the dev
 * split picks one cell, and the other seeds repeat that cell. So one more seed costs one run.
 */

function oneOrMore(item: z.ZodType<number>, what: string): z.ZodType<number[]> {
  const list = z.array(item).min(1);
  return z
    .union([item.transform((one) => [one]), list], { error: `expected ${what}, or a list of them` })
    .transform((values) => [...new Set(values)]);
}

export const rates = oneOrMore(z.number().positive(), 'a number above 0');
export const batches = oneOrMore(z.int().min(1), 'a whole number above 0');
export const schedule = choice('constant', 'linear', 'step');

export const commonParams = {
  clip,
  'keep-model': z.boolean().default(true).describe('Whether each run stores its weights, which `predict` needs.'),
  seed: oneOrMore(z.int().min(0).max(0xffffffff), 'a whole number from 0')
    .default([1])
    .describe('One seed, or a list: each is one run, and `score` gives their mean.'),
  'max-tokens': z
    .int()
    .min(16)
    .default(1024)
    .describe('About the most tokens that go through the model at once, which bounds memory. Raise it on a GPU.'),
  ...runtimeParams,
};

export interface Search {
  readonly task: TaskName;
  readonly rates: readonly number[];
  readonly batches: readonly number[];
  readonly seeds: readonly number[];
}

export type Cell = Pick<Hyperparameters, 'learning-rate' | 'batch' | 'seed'>;

/** A task surveys the dataset. Then come a run for each cell of the first seed, and one for each other seed. */
export function searchCost(
  {
    seed,
    'learning-rate': rates,
    batch,
    runtime,
    device,
    precision,
  }: { seed: number[]; 'learning-rate'?: number[]; batch?: number[] } & Cost['runsOn'],
  flopsOf: (runs: number) => number | undefined,
): Cost {
  const runs = (rates?.length ?? 1) * (batch?.length ?? 1) + seed.length - 1;
  return { runs, flops: flopsOf(runs), setupTasks: 1, runsOn: { runtime, device, precision } };
}

/** The first seed's files lie at the top of the folder. The others' CoNLL-U files lie under `seed-N/`. */
function laterFiles(files: Record<string, FileRef>, seed: number): [string, FileRef][] {
  const names = Object.keys(files).filter((name) => name.endsWith('.conllu'));
  return names.map((name) => [`seed-${seed}/${name}`, files[name]]);
}

export async function runProtocol<RunParams>(
  flow: Flow<unknown>,
  phase: GatherPhase<RunParams>,
  { task, rates, batches, seeds: [firstSeed, ...laterSeeds] }: Search,
  paramsOf: (cell: Cell) => RunParams,
): Promise<Result> {
  const { shards } = flow.input;
  const surveyed = await flow.gather<{ task: TaskName }, ScoresBySplit>(survey, shards, { task }, { onThread: true });
  const run = async (cell: Cell): Promise<{ cell: Cell } & Outputs<RunSummary>> => {
    const params = paramsOf(cell);
    const checkpointParams = { ...params, 'keep-model': undefined, runtimeOptions: undefined };
    return { cell, ...(await flow.gather<RunParams, RunSummary>(phase, shards, params, { checkpointParams })) };
  };
  /** The runs that did not diverge, of which there must be `least`. */
  const runAll = async (cells: Cell[], least: number): Promise<Awaited<ReturnType<typeof run>>[]> => {
    const runs = await allEnded(cells.map(run));
    const sound = runs.filter(({ shards }) => shards.length > 0);
    const ruined = runs.find((one) => !sound.includes(one));
    if (!ruined || sound.length >= least) return sound;
    throw new DataError(`with seed ${ruined.cell.seed}, ${(ruined.summaries[0] as unknown as Diverged).divergence}`);
  };

  const ascending = (values: readonly number[]): number[] => values.toSorted((left, right) => left - right);
  const grid = await runAll(
    ascending(rates).flatMap((rate) =>
      ascending(batches).map((batch) => ({ 'learning-rate': rate, batch, seed: firstSeed })),
    ),
    1,
  );
  const chosen = grid.reduce((best, run) => (run.summaries[0].dev > best.summaries[0].dev ? run : best));
  const repeats = await runAll(
    laterSeeds.map((seed) => ({ ...chosen.cell, seed })),
    laterSeeds.length,
  );
  return {
    shards: [chosen, ...repeats].flatMap((run) => run.shards),
    files: {
      ...chosen.files,
      ...Object.fromEntries(repeats.flatMap(({ files, cell }) => laterFiles(files, cell.seed))),
    },
    meta: {
      task,
      baseline: surveyed.summaries[0],
      'learning-rate': chosen.cell['learning-rate'],
      batch: chosen.cell.batch,
      runs: [...grid, ...repeats].map(({ cell, summaries }) => ({ ...cell, ...summaries[0] })),
    },
  };
}
