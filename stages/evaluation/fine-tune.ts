import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice, stage } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import { rowsOf } from '../../lib/arrow/cells.js';
import type { DatasetRow } from '../../lib/formats/datasets/sentence.js';
import { TASKS } from '../../lib/metrics/metrics.js';
import { readConfig } from '../../lib/model/config-file.js';
import { tuningFlops } from '../../lib/model/flops.js';
import { CONFIG_FILE, type ModelFiles, modelFilesOf } from '../../lib/model/folder.js';
import { splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment } from '../../lib/model/runtimes/start.js';
import { withRuntimeCheck } from '../model/runtime-params.js';
import { checkLength } from '../model/text-model.js';
import { tuningDefaults, tuningRate } from './defaults.js';
import { type RunParams, runCell, survey } from './phases.js';
import { batches, commonParams, rates, runProtocol, schedule, searchCost } from './protocol.js';

const params = z.strictObject({
  model: stage('model').describe('A trained or published model, or `name@step`.'),
  task: choice(...TASKS)
    .default('upos')
    .describe('Parts of speech, dependency trees, named entities, inference, or the class of a text.'),
  epochs: z
    .int()
    .min(1)
    .optional()
    .describe('Passes over the train split, of which dev picks one: 30, 10 for nli, or 5 for classify.'),
  'learning-rate': rates
    .optional()
    .describe(
      'One rate, or a list to search. From tiny to large: 1e-3, 5e-4, 5e-5, 2e-5; for nli 2e-4, 1e-4, then 1e-5; for classify 5e-4, 2e-4, 3e-5, 1e-5.',
    ),
  'head-learning-rate': z
    .union([z.number().positive(), choice('same')], { error: 'expected a number above 0, or "same"' })
    .optional()
    .describe(
      "The new layers' rate: at least 1e-3. `same` is the paper's choice, and the default for nli and classify.",
    ),
  batch: batches.optional().describe('Sentences for each update, on average, or a list to search: 16, or 32 for nli.'),
  schedule: schedule
    .optional()
    .describe(
      '`constant` as in the paper; `linear`, the default for nli and classify, warms up and decays; `step` ends at a tenth.',
    ),
  length: z
    .int()
    .min(3)
    .optional()
    .describe("For classify, the most tokens that are read of a text: 512, or the model's limit if that is less."),
  precision: choice('fp32', 'bf16')
    .default('fp32')
    .describe('Of matrix products. bf16 pays only on hardware that has it.'),
  ...commonParams,
});

type TuneParams = RunParams & { readonly model: ModelFiles };

const HEAD_RATE = 1e-3;

async function tune(batches: Iterable<RecordBatch>, task: Task<TuneParams>): Promise<RecordBatch | undefined> {
  const { fineTune } = await import('../../lib/model/downstream/fine-tuning.js');
  const sentences = Array.from(batches, (batch) => rowsOf<DatasetRow>(batch)).flat();
  return runCell(task, (runtime) => fineTune(runtime, task.params.model, sentences, task.params, task));
}

export default defineStage({
  name: 'fine-tune',
  version: 2,
  corrections: { 2: 'a run that diverged could pass for a result' },
  summary: 'Tunes a whole model on a task, and predicts the dev and test splits.',
  params: withRuntimeCheck(
    params.refine(({ task, length }) => task === 'classify' || length === undefined, {
      path: ['length'],
      error: 'it applies only to task: classify',
    }),
  ),
  input: 'sentences',
  output: 'predictions',
  trains: true,
  phases: { survey, tune },
  cost(params, context) {
    const { words } = context.input();
    const { shape } = context.of(params.model);
    const { epochs = tuningDefaults(params.task).epochs } = params;
    return searchCost(params, (runs) => (words && shape ? tuningFlops(shape, runs * words * epochs) : undefined));
  },
  process: runtimeEnvironment,
  flow(flow) {
    const [runtimeOptions, settings] = splitRuntimeOptions({ ...tuningDefaults(flow.params.task), ...flow.params });
    const { model, batch, seed, 'learning-rate': given, 'head-learning-rate': headRate, ...rest } = settings;
    checkLength(model.files, rest.length);
    const { hidden } = readConfig(model.files[CONFIG_FILE]).config;
    const classes = flow.input.meta.classes as string[] | undefined;
    const rates = given ?? [tuningRate(rest.task, hidden)];
    return runProtocol<TuneParams>(flow, tune, { task: rest.task, rates, batches: batch, seeds: seed }, (cell) => {
      const rate = cell['learning-rate'];
      const ofHead = headRate === 'same' ? rate : (headRate ?? Math.max(rate, HEAD_RATE));
      return {
        ...rest,
        ...cell,
        classes,
        'head-learning-rate': ofHead,
        model: modelFilesOf(model.files),
        runtimeOptions,
      };
    });
  },
});
