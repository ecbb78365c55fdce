import { z } from 'zod';
import { choice, stage } from '../../engine/pipeline/params.js';
import { defineStage } from '../../engine/pipeline/stage.js';
import { UsageError } from '../../lib/messages/errors.js';
import { asEncoderFiles } from '../../lib/model/downstream/head-files.js';
import { vectorFlops } from '../../lib/model/flops.js';
import { modelFilesOf, WEIGHTS_FILE } from '../../lib/model/folder.js';
import { splitRuntimeOptions } from '../../lib/model/runtimes/options.js';
import { runtimeEnvironment } from '../../lib/model/runtimes/start.js';
import { withFields } from '../corpus/shard-fields.js';
import { EMBEDDING, embedDocuments } from './embed/documents.js';
import { embed } from './embed/words.js';
import { runtimeParams, withRuntimeCheck } from './runtime-params.js';
import { lengthFor, textLength } from './text-model.js';

const params = z.strictObject({
  model: stage('model', 'predictions').describe('A trained, published or fine-tuned model, or `name@step`.'),
  pool: choice('mean', 'first')
    .optional()
    .describe("For documents: the mean of the last layer's states, which is the default, or that of the first token."),
  length: textLength,
  precision: choice('fp32', 'bf16').default('fp32').describe('Of matrix products. Vectors are stored as float32.'),
  ...runtimeParams,
});

export default defineStage({
  name: 'embed',
  version: 1,
  summary: 'Gives a vector to each document, or to each word of a dataset.',
  params: withRuntimeCheck(params),
  input: ['sentences', 'documents'],
  output: (input) => (input === 'documents' ? input : 'word-vectors'),
  keepsRows: true,
  phases: { embed, embedDocuments },
  columns: (_, input) => withFields(input, [EMBEDDING]),
  forecast: ({ model }, context) => ({ shape: context.of(model).shape }),
  cost({ model, runtime, device, precision }, context) {
    const { words } = context.input();
    const { shape } = context.of(model);
    return {
      runs: 1,
      flops: words && shape ? vectorFlops(shape, words) : undefined,
      runsOn: { runtime, device, precision },
    };
  },
  process: runtimeEnvironment,
  async flow(flow) {
    const [runtimeOptions, { model, precision, pool, length }] = splitRuntimeOptions(flow.params);
    const { kind, shards, files, meta } = flow.input;
    if (!model.files[WEIGHTS_FILE])
      throw new UsageError(
        'the stage in "model" has no encoder. Name a train or pretrained stage, or a fine-tune stage with keep-model: true',
      );
    const common = { model: modelFilesOf(model.files), precision, runtimeOptions };
    if (kind === 'documents') {
      const settings = { ...common, output: { pooling: pool ?? 'mean' }, length: lengthFor(model.files, length) };
      return {
        shards: (await flow.map(embedDocuments, shards, settings, { reusesProcess: true })).shards,
        files,
        meta,
      };
    }
    if (pool || length)
      throw new UsageError(`${pool ? 'pool' : 'length'} is for documents, and a dataset gets a vector for each word`);
    return { shards: (await flow.map(embed, shards, common)).shards, files: asEncoderFiles(model.files), meta };
  },
});
