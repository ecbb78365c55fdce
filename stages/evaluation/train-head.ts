import type { RecordBatch } from 'apache-arrow';
import { z } from 'zod';
import { choice } from '../../engine/pipeline/params.js';
import { defineStage, type Task } from '../../engine/pipeline/stage.js';
import type { HeadHyperparameters } from '../../lib/model/downstream/frozen.js';
import { headFlops } from '../../lib/model/flops.js';
import { splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment } from '../../lib/model/runtimes/start.js';
import { withRuntimeCheck } from '../model/runtime-params.js';
import { headDefaults } from './defaults.js';
import { type RunParams, runCell, survey } from './phases.js';
import { batches, commonParams, rates, runProtocol, schedule, searchCost } from './protocol.js';

const count = z.int().min(1);

const params = z.strictObject({
  task: choice('upos', 'parse', 'ner')
    .default('upos')
    .describe('Parts of speech; dependency trees, learned together with parts of speech; or named entities.'),
  hidden: count
    .max(4096)
    .optional()
    .describe('Units of each LSTM, and width of the word embeddings: 512, or 256 for ner.'),
  layers: count
    .max(16)
    .optional()
    .describe('BiLSTM layers below those of the tagger and the parser: 2. For ner: 1 in all.'),
  dropout: z.number().min(0).lt(1).default(0.5).describe('The rate around each layer.'),
  epochs: count.optional().describe('Passes over the train split, of which dev picks one: 60, or 10 for ner.'),
  'learning-rate': rates.default([1e-3]).describe('One rate, or a list to search.'),
  batch: batches.optional().describe('Sentences for each update, on average, or a list to search: 32, or 8 for ner.'),
  schedule: schedule
    .optional()
    .describe('`step` ends at a tenth of the rate; `constant` is the default for ner; `linear` warms up and decays.'),
  ...commonParams,
});

type HeadParams = RunParams & HeadHyperparameters;

async function train(batches: Iterable<RecordBatch>, task: Task<HeadParams>): Promise<RecordBatch | undefined> {
  const { trainHead } = await import('../../lib/model/downstream/frozen.js');
  return runCell(task, (runtime) => trainHead(runtime, batches, task.params, task));
}

export default defineStage({
  name: 'train-head',
  version: 3,
  corrections: { 2: 'a run that diverged could pass for a result', 3: 'its weights were not kept' },
  summary: 'Trains a BiLSTM tagger, parser or entity tagger on frozen word vectors, and predicts dev and test.',
  params: withRuntimeCheck(params),
  input: 'word-vectors',
  output: 'predictions',
  trains: true,
  phases: { survey, train },
  cost(params, context) {
    const { words, shape } = context.input();
    const head = { ...headDefaults(params.task), ...params };
    return searchCost(params, (runs) =>
      words && shape ? headFlops(head, shape.hidden, runs * words * head.epochs) : undefined,
    );
  },
  process: runtimeEnvironment,
  async flow(flow) {
    const [runtimeOptions, settings] = splitRuntimeOptions({ ...headDefaults(flow.params.task), ...flow.params });
    const { batch, seed, 'learning-rate': rates, ...rest } = settings;
    const search = { task: rest.task, rates, batches: batch, seeds: seed };
    const result = await runProtocol<HeadParams>(flow, train, search, (cell) => ({ ...rest, ...cell, runtimeOptions }));
    // The input's files are the encoder, without which the head cannot read a new sentence.
    return { ...result, files: { ...(rest['keep-model'] && flow.input.files), ...result.files } };
  },
});
