import { Field, Float64 } from 'apache-arrow';
import { z } from 'zod';
import { StageLink } from '../../engine/pipeline/links.js';
import { choice, stageOrFile } from '../../engine/pipeline/params.js';
import { defineStage, type Flow, type MapPhase, type Outputs } from '../../engine/pipeline/stage.js';
import type { Input } from '../../engine/task/values.js';
import { readFastTextLabels } from '../../lib/formats/fasttext.js';
import { UsageError } from '../../lib/messages/errors.js';
import { modelFilesOf } from '../../lib/model/folder.js';
import { splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment } from '../../lib/model/runtimes/start.js';
import { DOCUMENT_COLUMNS } from '../../schemas/corpus.js';
import { runtimeParams, withRuntimeCheck } from '../model/runtime-params.js';
import { lengthFor, textLength } from '../model/text-model.js';
import { type EncoderParams, encode, outputsOf } from './classify/encoder.js';
import { map as withFastText } from './classify/fasttext.js';
import { findLabel } from './classify/labels.js';
import { withFields } from './shard-fields.js';

const params = z.strictObject({
  model: stageOrFile('model', 'predictions').describe(
    'A fine-tune or pretrained stage, or the file of a fastText classifier, .bin or .ftz.',
  ),
  label: z
    .union([z.string().min(1), z.number().transform(String), z.boolean().transform(String)], {
      error: 'expected the name of a label',
    })
    .optional()
    .describe('The label whose probability is wanted. A model with one output needs none, and gives that output.'),
  column: z
    .string()
    .min(1)
    .refine((name) => !DOCUMENT_COLUMNS.includes(name), { error: 'expected another name than id, url or text' })
    .default('score')
    .describe('The column that gets the probability.'),
  length: textLength,
  precision: choice('fp32', 'bf16').default('fp32').describe("Of an encoder's matrix products."),
  ...runtimeParams,
});
type Params = z.infer<typeof params>;

const map = withFastText as MapPhase<Params>;

function withEncoder(flow: Flow<Params>, model: Input): Promise<Outputs> {
  const [runtimeOptions, { label, column, length, precision }] = splitRuntimeOptions(flow.params);
  const { labels, activation } = outputsOf(model);
  const settings: EncoderParams = {
    model: modelFilesOf(model.files),
    output: { classes: labels.length },
    activation,
    label: findLabel(label, labels, 'the model'),
    column,
    length: lengthFor(model.files, length),
    precision,
    runtimeOptions,
  };
  return flow.map(encode, flow.input.shards, settings, { reusesProcess: true });
}

export default defineStage<Params>({
  name: 'classify',
  version: 1,
  summary: "Adds a column with the probability of one of a classifier's labels. It drops nothing.",
  params: withRuntimeCheck(params),
  input: 'documents',
  output: 'documents',
  phases: { map, encode },
  fuses: 'map',
  readsOnce: true,
  columns: ({ column }, input) => withFields(input, [new Field(column, new Float64(), true)]),
  check({ model, label, length }) {
    if (!model || !('path' in model)) return;
    if (length) throw new UsageError('length is for an encoder, and fastText reads the whole text');
    findLabel(label, readFastTextLabels(model.path, model.name), model.name);
  },
  cost: ({ model, runtime, device, precision }) =>
    model instanceof StageLink ? { runs: 1, runsOn: { runtime, device, precision } } : undefined,
  process: runtimeEnvironment,
  async flow(flow) {
    const { model } = flow.params;
    const { shards, files, meta } = flow.input;
    const scored =
      'shards' in model ? withEncoder(flow, model) : flow.map(map, shards, flow.params, { onThread: true });
    return { shards: (await scored).shards, files, meta };
  },
});
