import { digestOf } from '../../engine/task/key.js';
import type { Json } from '../../engine/task/values.js';
import { groupBy } from '../../lib/algorithms/collections.js';
import type { OldTask } from './format-1-results.js';

/**
 * Format 1 remembered each stage only as it last ran, so a model of an earlier `--set` is known by its tasks alone.
 * This describes such a model by the stage that was remembered, with the settings that its tasks show.
 */

/** What format 1 kept of a stage. */
export interface Entry {
  readonly id: string;
  readonly settings: Record<string, Json>;
  /** For each stage in `from`, the digest of its result. */
  readonly inputs: Record<string, string>;
  readonly keys: readonly string[];
}

type Tasks = ReadonlyMap<string, OldTask>;

function dataOf({ description: { params } }: OldTask): string {
  return digestOf({ ...params, settings: null });
}

/**
 * A model that was trained on other data gets an input that matches no stage. It can then be opened, but is never taken
 * for a current result.
 */
function pretrained(entries: readonly Entry[], tasks: Tasks): Entry[] {
  const remembered = entries.filter(({ settings, keys }) => settings.use === 'train' && tasks.has(keys[0]));
  return [...tasks].flatMap(([key, task]) => {
    const isForgotten = task.description.stage === 'train' && !remembered.some(({ keys }) => keys[0] === key);
    if (!isForgotten || remembered.length === 0) return [];
    const sibling = remembered.find(({ keys }) => dataOf(tasks.get(keys[0]) as OldTask) === dataOf(task));
    const { id, settings, inputs } = sibling ?? remembered[0];
    const { use, version, 'keep-rejected': keepsRejects, 'shard-codec': codec } = settings;
    return {
      id,
      settings: {
        ...task.description.params.settings,
        use,
        version,
        'keep-rejected': keepsRejects,
        'shard-codec': codec,
      },
      inputs: sibling ? inputs : { [Object.keys(inputs)[0]]: dataOf(task) },
      keys: [key],
    };
  });
}

/** All that a run of a search was given, but its model and its seed. */
function cellOf({ description }: OldTask): string {
  return digestOf({ ...description, params: { ...description.params, model: null, seed: null } });
}

function seedOf({ description }: OldTask): number | undefined {
  return description.params.seed;
}

/** The remembered search, wherever it was also run in full on another model or with another seed. */
function searches(entry: Entry, tasks: Tasks): Entry[] {
  const own = entry.keys.flatMap((key) => tasks.get(key) ?? []);
  const [firstSeed, ...laterSeeds] = entry.settings.seed as number[];
  const grid = new Set(own.filter((task) => seedOf(task) === firstSeed).map(cellOf));
  const findCached = entry.keys.filter((key) => tasks.get(key)?.description.phase === 'survey');
  const runs = [...tasks].filter(([, task]) => grid.has(cellOf(task)));
  const byModel = groupBy(runs, ([, { description }]) => JSON.stringify(description.params.model));
  return [...byModel.values()].flatMap((ofModel) => {
    const bySeed = groupBy(ofModel, ([, task]) => seedOf(task));
    const files = ofModel[0][1].description.params.model;
    return [...bySeed].flatMap(([seed = 0, cells]) => {
      if (cells.length < grid.size) return [];
      const repeatsAll = seed === firstSeed && laterSeeds.every((later) => bySeed.get(later)?.length === 1);
      const seeds = repeatsAll ? [seed, ...laterSeeds] : [seed];
      const keys = seeds.flatMap((one) => bySeed.get(one) ?? []).map(([key]) => key);
      const model: Record<string, Json> = files ? { model: { kind: 'model', shards: [], files } } : {};
      return { ...entry, settings: { ...entry.settings, ...model, seed: seeds }, keys: [...findCached, ...keys] };
    });
  });
}

/** Each variant has the id of the remembered stage that it varies. `tasks` holds those of the stages that train. */
export function forgottenVariants(entries: readonly Entry[], tasks: Tasks): Entry[] {
  const searched = entries.filter(({ settings }) => settings.use === 'fine-tune' || settings.use === 'train-head');
  const remembered = new Set(entries.flatMap(({ keys }) => keys));
  return [...pretrained(entries, tasks), ...searched.flatMap((entry) => searches(entry, tasks))].filter(
    ({ keys }) => !keys.every((key) => remembered.has(key)),
  );
}
