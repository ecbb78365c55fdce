import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { seed, stage } from '../engine/params.js';
import { defineStage, type Task } from '../engine/stage.js';
import type { Shard } from '../engine/values.js';
import type { Resampling } from '../lib/metrics/bootstrap.js';
import { predictionsFromBatch } from '../lib/metrics/predictions.js';
import { type ScoresBySplit, scoreTable, type Tallied, tallyRun } from '../lib/metrics/score-table.js';

const other = stage('predictions');

const params = z.strictObject({
  against: z
    .union([other, z.array(other).min(1)], { error: 'expected the name of a stage, or a list of them' })
    .optional()
    .describe('The predictions of another model on the same sentences, to compare with. A list is pooled.'),
  resamples: z.int().min(100).max(1_000_000).default(2000).describe('How many bootstrap resamples to draw.'),
  seed: seed(),
});

interface Scoring extends Resampling {
  readonly against: readonly Shard[];
  readonly baseline: ScoresBySplit;
}

function score(batches: Iterable<RecordBatch>, task: Task<Scoring>): RecordBatch {
  const tallied = (batch: RecordBatch): Tallied[] => tallyRun(predictionsFromBatch(batch));
  const against = task.params.against.map((shard) => tallied(task.read(shard)));
  return scoreTable(Array.from(batches, tallied), against, task.params.baseline, task.params);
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
    const { against = [], ...resampling } = flow.params;
    const { shards } = await flow.gather(score, flow.input.shards, {
      ...resampling,
      against: [against].flat().flatMap(({ shards }) => shards),
      baseline: (flow.input.meta.baseline ?? {}) as ScoresBySplit,
    });
    return { shards, meta: flow.input.meta };
  },
});
