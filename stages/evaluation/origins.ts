import type { StageProvenance } from '../../engine/lineage/provenance.js';
import type { RunInfo } from '../../engine/pipeline/stage.js';
import { digestOf } from '../../engine/task/key.js';
import type { Input, Shard } from '../../engine/task/values.js';
import { sum } from '../../lib/algorithms/collections.js';
import { DataError } from '../../lib/messages/errors.js';
import type { Origin } from '../../lib/metrics/runs.js';
import { WEIGHTS_FILE } from '../../lib/model/folder.js';

/**
 * Finds the pre-trained model behind each run. It reads the manifests above, and not a note that the training stages
 * could leave, because a result that is cached, or that stands from an earlier release, would never get that note.
 */

export interface StoredRun extends Origin {
  readonly shard: Shard;
}

/** The parameters through which a stage takes weights. */
const GIVING_WEIGHTS = ['model', 'init'];

type Link = StageProvenance['inputs'][number];

/** A model stands for its last weights, also where `name@step` picked earlier ones: those had the same luck. */
function lineageOf(stage: StageProvenance, stages: readonly StageProvenance[], run: RunInfo): string[] {
  const above = (link?: Link): StageProvenance | undefined =>
    stages.find(({ manifest }) => manifest === link?.manifest) ?? stages.find(({ name }) => name === link?.name);
  const model = above(stage.inputs.find(({ parameter }) => GIVING_WEIGHTS.includes(parameter)));
  if (model)
    return [...lineageOf(model, stages, run), run.resultOf(model).files[WEIGHTS_FILE]?.sha256 ?? model.manifest];
  const vectors = stage.use === 'train-head' && above(stage.inputs[0]);
  return vectors ? lineageOf(vectors, stages, run) : [];
}

/** The runs of some finished stages. Those whose model is unknown count as one model, which is called `side`. */
export function storedRuns(inputs: readonly Input[], run: RunInfo, side: string): StoredRun[] {
  const stages = run.provenance();
  return inputs.flatMap((input) => {
    // A parameter gives a stage's result, and not its name.
    const [rows, digest] = [sum(input.shards, (shard) => shard.rows), digestOf(input)];
    if (rows === 0) throw new DataError(`an evaluation set in "${side}" is empty, so there is nothing to score`);
    const stage = stages.findLast((one) => one.rows === rows && digestOf(run.resultOf(one)) === digest);
    const { model, vocabulary } = input.meta as { model?: unknown; vocabulary?: string };
    const found = stage ? lineageOf(stage, stages, run) : [];
    const lineage = found.length > 0 ? found : [typeof model === 'string' ? model : side];
    return input.shards.map((shard) => ({
      shard,
      id: `${lineage.at(-1)} ${shard.sha256}`,
      lineage,
      vocabulary,
      stage: stage?.name,
    }));
  });
}

/** For a task's key, which must not change when a stage is renamed. */
export function unnamed(runs: readonly StoredRun[]): StoredRun[] {
  return runs.map((run) => ({ ...run, stage: undefined }));
}
