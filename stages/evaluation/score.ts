import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, seed, stage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { Shard } from '../../engine/task/values.js';
import { METRICS } from '../../lib/metrics/metrics.js';
import { predictionsFromBatch } from '../../lib/metrics/predictions.js';
import { type ScoresBySplit, type Scoring, scoreTable, type Tallied, tallyRun } from '../../lib/metrics/score-table.js';

const other = stage('predictions');

const params = z.strictObject({
  against: z
    .union([other.transform((one) => [one]), z.array(other).min(1)], {
      error: 'expected the name of a stage, or a list of them',
    })
    .optional()
    .describe('The predictions of another model on the same sentences, to compare with. A list is pooled.'),
  metric: choice(...METRICS)
    .optional()
    .describe('The only one to give. By default, all.'),
  average: z
    .boolean()
    .default(false)
    .describe('Whether `from` may hold several datasets, to give the mean of their scores.'),
  resamples: z.int().min(100).max(1_000_000).default(2000).describe('How many bootstrap resamples to draw.'),
  seed: seed(),
});

interface ScoreParams extends Scoring {
  readonly against: readonly Shard[];
}

function score(batches: Iterable<RecordBatch>, task: Task<ScoreParams>): RecordBatch {
  const tallied = (batch: RecordBatch): Tallied[] => tallyRun(predictionsFromBatch(batch));
  const against = task.params.against.map((shard) => tallied(task.read(shard)));
  return scoreTable(Array.from(batches, tallied), against, task.params);
}

export default defineStage({
  name: 'score',
  version: 1,
  summary: 'Scores predictions: the mean over runs, an interval, a baseline, and the difference from another model.',
  params,
  input: 'predictions',
  output: 'scores',
  phases: { score },
  async flow(flow) {
    const { against = [], ...scoring } = flow.params;
    // The runs on one dataset all have its baseline.
    const baselines = new Map(flow.inputs.map(({ meta }) => [JSON.stringify(meta.baseline), meta.baseline ?? {}]));
    const { shards } = await flow.gather(score, flow.input.shards, {
      ...scoring,
      against: against.flatMap(({ shards }) => shards),
      baselines: [...baselines.values()] as ScoresBySplit[],
    });
    return { shards, meta: flow.input.meta };
  },
});
