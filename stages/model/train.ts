import { z } from 'zod';
import type { ForecastContext } from '../../engine/pipeline/forecast.js';
import { choice, seed, stage } from '../../engine/pipeline/params.js';
import { defineStage } from '../../engine/pipeline/stage.js';
import type { Result } from '../../engine/task/values.js';
import { DataError, UsageError } from '../../lib/messages/errors.js';
import { ARCHITECTURES, shapeOf } from '../../lib/model/architectures/sizes.js';
import { pretrainingFlops, type Shape } from '../../lib/model/flops.js';
import { modelFilesOf } from '../../lib/model/folder.js';
import { keptFolder, type Settings, withDefaults } from '../../lib/model/pretraining/settings.js';
import { type RuntimeOptions, splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment } from '../../lib/model/runtimes/start.js';
import { clip, runtimeParams, withRuntimeCheck } from './runtime-params.js';
import { type Facts, type PretrainParams, pretrain } from './train/phases.js';

/** Stands in for the size of a vocabulary that comes from a file. */
const USUAL_PIECES = 32_000;
const MOST_DEVICES = 64;
const CHECKPOINT_SECONDS = 300;
/** The parameters that do not affect the weights, so a checkpoint stays valid when they change. */
const NOT_IN_CHECKPOINT_KEY = ['checkpoint-seconds', 'log-every', 'validation-sequences', 'keep', 'micro-batch'];

const count = z.int().min(1);
const step = z.int().min(0).max(0x7fffffff);

const params = z
  .strictObject({
    architecture: choice(...ARCHITECTURES)
      .optional()
      .describe('The default is roberta, or that of init. A small modernbert learns far sooner.'),
    size: choice('tiny', 'small', 'base', 'large')
      .optional()
      .describe(
        'Layers × width: 2 × 128, 4 × 256, 12 × 768 or 24 × 1024, with 22 and 28 layers for the last two in modernbert. The default is small, or the shape of init.',
      ),
    window: z
      .int()
      .min(2)
      .optional()
      .describe("In modernbert's local layers, a token sees half as many on each side: 8, or 128 for base and large."),
    init: stage('model').optional().describe('A trained or published model, or `name@step`, to go on from.'),
    steps: step
      .optional()
      .describe('Updates to make: 2,000, or 100,000 for base and large. 0 gives the model with no pre-training.'),
    batch: count.optional().describe('Sequences for each update: 32, or 8,192 for base and large.'),
    'micro-batch': count
      .optional()
      .describe('The most sequences that go through the model at once, on each device. The default fits its memory.'),
    'learning-rate': z
      .number()
      .positive()
      .optional()
      .describe(
        'The peak rate. From tiny to large: 1e-3, 1e-3, 7e-4, 4e-4; for modernbert 4e-3, 2e-3, 8e-4, 5e-4; 1e-4 with init.',
      ),
    warmup: step.optional().describe('Steps over which the rate rises: 6% of them, or 10% for base and large.'),
    dropout: z
      .number()
      .min(0)
      .lt(1)
      .optional()
      .describe("The rate in pre-training: 0, or 0.1 for roberta's base and large, and with init."),
    start: choice('primed', 'random')
      .optional()
      .describe('primed begins with piece frequencies and sinusoids. base and large default to random.'),
    precision: choice('fp32', 'bf16')
      .default('fp32')
      .describe('Of matrix products. bf16 pays only on hardware that has it.'),
    clip,
    ...runtimeParams,
    devices: count
      .max(MOST_DEVICES)
      .default(1)
      .describe('How many share each batch, on each node. More than 1 needs pytorch.'),
    compile: z
      .boolean()
      .default(false)
      .describe('Whether pytorch compiles the model, which pays in long runs on a GPU.'),
    seed: seed(),
    keep: z
      .union([step.transform((one) => [one]), z.array(step)])
      .default([])
      .describe('Steps whose model is kept too, for use as name@step.'),
    'log-every': count.optional().describe('Steps between validations, each a row of the log: a tenth of the steps.'),
    'validation-sequences': count.default(1024).describe('The most sequences that a validation reads.'),
    'checkpoint-seconds': z
      .number()
      .min(0)
      .default(CHECKPOINT_SECONDS)
      .describe('Time between the checkpoints that an interrupted run resumes from.'),
  })
  .refine(({ init, start }) => init === undefined || start === undefined, {
    path: ['start'],
    error: 'it does not apply with init, which gives every weight',
  })
  .refine(({ init, window }) => init === undefined || window === undefined, {
    path: ['window'],
    error: 'it does not apply with init, which fixes the architecture',
  })
  .refine(({ architecture, window }) => architecture === 'modernbert' || window === undefined, {
    path: ['window'],
    error: 'roberta has no local layers. Set architecture: modernbert, or leave window out',
  })
  .overwrite((given) => withDefaults(given) as typeof given)
  .refine(({ keep, steps = 0 }) => keep.every((kept) => kept <= steps), {
    path: ['keep'],
    error: 'expected steps no later than the last',
  })
  .refine(({ batch = 0, devices }) => batch >= devices, {
    path: ['batch'],
    error: 'expected at least one sequence for each of the devices',
  })
  .refine(({ warmup = 0, steps = 0 }) => steps === 0 || warmup <= steps, {
    path: ['warmup'],
    error: 'expected no more than the steps, or the rate would never reach its peak',
  });

type Params = Settings & RuntimeOptions & { readonly init?: Result };

function shapeFor({ architecture, size, window, init }: Params, context: ForecastContext): Shape | undefined {
  return context.of(init).shape ?? (size && shapeOf({ architecture, size, window }));
}

export default defineStage<Params>({
  name: 'train',
  version: 2,
  corrections: { 2: 'a model declared 512 positions whatever it was trained on, and one that diverged could pass' },
  summary: 'Pre-trains a masked language model, and writes it as a Hugging Face folder.',
  params: withRuntimeCheck(params) as z.ZodType<Params>,
  input: 'masked-sequences',
  output: 'model',
  trains: true,
  spansNodes: ({ runtime }) => runtime === 'pytorch',
  incidental: ['checkpoint-seconds'],
  phases: { pretrain },
  parts: ({ keep }) => Object.fromEntries(keep.map((kept) => [kept, keptFolder(kept)])),
  forecast: (params, context) => ({ shape: shapeFor(params, context) }),
  cost(params, context) {
    const { steps, batch, runtime, device, devices, precision } = params;
    const { length, pieces = USUAL_PIECES } = context.input();
    const shape = shapeFor(params, context);
    const flops = length && shape && pretrainingFlops(shape, pieces, length) * length * steps * batch;
    return { runs: 1, flops, runsOn: { runtime, device, devices, precision } };
  },
  process: runtimeEnvironment,
  async flow(flow) {
    const { shards, files, meta } = flow.input;
    const [train, validation] = ['train', 'validation'].map((folder) =>
      shards.filter((shard) => shard.folder === folder && shard.rows > 0),
    );
    if (shards.some((shard) => shard.folder === undefined && shard.rows > 0)) {
      throw new UsageError('its sequences are not shuffled or split into folders: put a shard stage before it');
    }
    if (train.length === 0) throw new DataError('it has no data: the stages before it left no sequence to train on');
    const { mask, length } = meta;
    const tokenizer = files['tokenizer.json'];
    if (!tokenizer || !mask || !length)
      throw new UsageError('its inputs must have the same tokenizer, length and masks');
    const [runtimeOptions, { init, ...settings }] = splitRuntimeOptions(flow.params);
    const data = { train, validation, tokenizer, mask, length, init: init && modelFilesOf(init.files) };
    const task = { ...data, settings, runtimeOptions } as unknown as PretrainParams;
    const learning = Object.entries(settings).filter(([name]) => !NOT_IN_CHECKPOINT_KEY.includes(name));
    const outputs = await flow.gather<PretrainParams, Facts>(pretrain, [], task, {
      keyParams: { ...task, settings: { ...settings, 'checkpoint-seconds': CHECKPOINT_SECONDS } },
      checkpointParams: { ...data, settings: Object.fromEntries(learning) },
    });
    return { shards: outputs.shards, files: outputs.files, meta: outputs.summaries[0] };
  },
});
