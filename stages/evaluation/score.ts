import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, seed, stage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { FIXED } from '../../lib/metrics/design.js';
import { METRICS } from '../../lib/metrics/metrics.js';
import { type Run, runsIn, type ScoresBySplit } from '../../lib/metrics/runs.js';
import { type Scoring, scoreTable } from '../../lib/metrics/score-table.js';
import { type StoredRun, storedRuns, unnamed } from './origins.js';

const other = stage('predictions');

const params = z.strictObject({
  against: z
    .union([other.transform((one) => [one]), z.array(other).min(1)], {
      error: 'expected the name of a stage, or a list of them',
    })
    .optional()
    .describe('The predictions of other models on the same sentences, to compare with. It may be a list.'),
  margin: z
    .number()
    .min(0)
    .optional()
    .describe('A difference below this counts as `same`: 0.5 points, or 0.01 of loss.'),
  fixed: choice(...FIXED)
    .optional()
    .describe(
      'Says that the question is about these very pre-trained models, or these very runs, and not about other seeds.',
    ),
  metric: choice(...METRICS)
    .optional()
    .describe('The only one to give. By default, all.'),
  average: z
    .boolean()
    .default(false)
    .describe('Whether `from` may hold several datasets, to give the mean of their scores.'),
  resamples: z
    .int()
    .min(100)
    .max(1_000_000)
    .default(2000)
    .describe('How many bootstrap resamples to draw, for `low` and `high`.'),
  seed: seed(),
});

interface ScoreParams extends Scoring {
  readonly from: readonly StoredRun[];
  readonly against: readonly StoredRun[];
}

function score(_: unknown, task: Task<ScoreParams>): RecordBatch {
  const read = (stored: readonly StoredRun[]): Run[] => stored.flatMap((run) => runsIn(task.read(run.shard), run));
  return scoreTable(read(task.params.from), read(task.params.against), task.params);
}

export default defineStage({
  name: 'score',
  version: 2,
  corrections: { 2: 'runs of one pre-trained model passed for independent evidence, so intervals were too narrow' },
  summary:
    'Scores predictions: the mean over runs, an interval, a baseline, and a verdict on the difference from other models.',
  params,
  input: 'predictions',
  output: 'scores',
  phases: { score },
  async flow(flow) {
    const { against = [], ...scoring } = flow.params;
    // The runs on one dataset all have its baseline.
    const baselines = new Map(flow.inputs.map(({ meta }) => [JSON.stringify(meta.baseline), meta.baseline ?? {}]));
    const given = {
      ...scoring,
      from: storedRuns(flow.inputs, flow.run, 'from'),
      against: storedRuns(against, flow.run, 'against'),
      baselines: [...baselines.values()] as ScoresBySplit[],
    };
    const keyParams = { ...given, from: unnamed(given.from), against: unnamed(given.against) };
    const { shards } = await flow.gather(score, flow.input.shards, given, { keyParams });
    return { shards, meta: flow.input.meta };
  },
});
