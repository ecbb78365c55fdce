import type { RecordBatch } from 'apache-arrow';
import type { Task } from '../../../engine/pipeline/stage.js';
import type { FileRef, Shard } from '../../../engine/task/values.js';
import { sum } from '../../../lib/algorithms/collections.js';
import { batchFromRows } from '../../../lib/arrow/batches.js';
import { sizeOf } from '../../../lib/formats/safetensors.js';
import { DataError } from '../../../lib/messages/errors.js';
import { languageModelShapes } from '../../../lib/model/encoder.js';
import { asTensors, type ModelFiles, writeModel } from '../../../lib/model/folder.js';
import { countPieces, entropyOf, type LazyShard } from '../../../lib/model/pretraining/examples.js';
import { keptFolder, type Settings } from '../../../lib/model/pretraining/settings.js';
import { fromModel, fromScratch } from '../../../lib/model/pretraining/starting-point.js';
import type { RuntimeOptions } from '../../../lib/model/runtimes/options.js';
import { startRuntime } from '../../../lib/model/runtimes/start.js';
import { countParameters, type Weights } from '../../../lib/model/weights.js';
import type { MaskSettings } from '../../../lib/text/masking.js';
import { loadTokenizer } from '../../../lib/text/tokenizer/index.js';
import { trainingLog } from '../../../schemas/training.js';

export interface PretrainParams {
  readonly settings: Settings;
  readonly train: readonly Shard[];
  readonly validation: readonly Shard[];
  readonly tokenizer: FileRef;
  readonly mask: MaskSettings;
  readonly length: number;
  readonly init?: ModelFiles;
  readonly runtimeOptions?: RuntimeOptions;
}

export type Facts = {
  readonly parameters: number;
  readonly 'unigram-entropy': number;
  /** How many times training went over its sequences. */
  readonly passes: number;
  readonly devices?: number;
};

export async function pretrain(_: unknown, task: Task<PretrainParams>): Promise<RecordBatch> {
  const { Trainer } = await import('../../../lib/model/pretraining/trainer.js');
  const { settings, train, validation, tokenizer, mask, length, init, runtimeOptions } = task.params;
  const { vocabulary } = await loadTokenizer(tokenizer);
  const lazily = (shard: Shard): LazyShard & Shard & { path: string } => ({
    ...shard,
    path: task.pathOf(shard),
    read: () => task.read(shard),
  });
  const corpus = { train: train.map(lazily), validation: validation.map(lazily), vocabulary, mask, length };
  if (validation.length === 0) task.warn('there is no validation loss, since pack set no document aside for it');

  const counts = countPieces(corpus);
  if (counts.every((count) => count === 0)) throw new DataError('it has no data: every token is special or unknown');
  const entropy = entropyOf(counts);
  task.note(`the unigram entropy is ${entropy.toFixed(3)}: a loss below it comes from context`);
  const passes = (settings.steps * settings.batch) / sum(train, ({ rows }) => rows);
  if (passes > 1) task.note(`it will go over its text ${passes.toFixed(1)} times`);

  const start = init ? await fromModel(init, tokenizer, length, settings, task) : fromScratch(corpus, counts, settings);
  const { config, declared, initialWeights } = start;
  const shapes = languageModelShapes(declared);
  const trimmed = (weights: Weights): Weights =>
    new Map([...weights].map(([name, values]) => [name, values.subarray(0, sizeOf(shapes[name].shape))]));
  const write = (pathOf: (name: string) => string, weights: Weights): Promise<void> =>
    writeModel(pathOf, {
      config: declared,
      head: 'ForMaskedLM',
      tensors: asTensors(trimmed(weights), shapes),
      tokenizer,
    });
  await using runtime = await startRuntime(runtimeOptions, 'micro-batch');
  const trainer = await Trainer.on(runtime, { config, declared, corpus, settings, initialWeights }, task);
  const { weights, log } = await trainer.train();

  await write((name) => task.file(name), weights);
  for (const step of new Set(settings.keep))
    await write((name) => task.file(`${keptFolder(step)}/${name}`), trainer.kept(step));
  const { ranks } = runtime.hardware;
  task.summarise({
    parameters: countParameters(shapes),
    'unigram-entropy': entropy,
    passes,
    ...(ranks > 1 && { devices: ranks }),
  } satisfies Facts);
  return batchFromRows(trainingLog, log);
}
